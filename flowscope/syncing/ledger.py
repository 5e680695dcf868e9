"""What this machine remembers of a flow in the cloud: which version each file came from, and copies to go back to."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dsl.located import plain
from flow_base import limits
from flow_base.files import locked, write_atomically
from flow_base.state import damaged, home, read_versioned, state_folder
from flow_base.strings import digest
from flowscope.syncing.live_flows import LiveFlow

VERSION = 1
_WHAT = "record of pulls"


def fingerprint(live: LiveFlow) -> str:
    """Of the definition alone, since a push keeps all else. It is stored, so it must never change."""
    return digest(json.dumps(plain(live.flow.definition), sort_keys=True))


class Ledger:
    """One flow of one environment. Each file has its own entry: pulling a second copy must not vouch for the first."""

    def __init__(self, live: LiveFlow) -> None:
        self._about = {"version": VERSION, "environment": live.origin, "workflowId": live.id}
        self._parts = ("flows", digest(f"{live.origin} {live.id}"))
        self._path = home().joinpath(*self._parts, "pulled.json")

    def check(self) -> None:
        """Fail now if the record cannot be read, and not after the write that it is to note."""
        self._read()

    def base_of(self, file: Path) -> str | None:
        """The fingerprint when the file was last pulled or pushed. One that was moved or compiled gets the latest."""
        stored = self._read()
        base: str | None = stored["files"].get(_key(file), stored["latest"])
        return base

    def note(self, file: Path, live: LiveFlow) -> None:
        with locked(state_folder(*self._parts) / "pulled.lock"):
            latest = fingerprint(live)
            files = self._read()["files"] | {_key(file): latest}
            stored = self._about | {"latest": latest, "files": files}
            write_atomically(self._path, json.dumps(stored, indent=2) + "\n", private=True)

    def keep(self, content: str | bytes, before: str, suffix: str) -> Path:
        """Save what a `pull` or a `push` is about to replace, and drop the oldest such copies."""
        folder = state_folder(*self._parts, f"before-{before}")
        path = folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}{suffix}"
        write_atomically(path, content, private=True)
        for old in sorted(set(folder.glob("[0-9]*")) - {path}, reverse=True)[limits.FLOW_BACKUPS - 1 :]:
            with suppress(OSError):
                old.unlink()
        return path

    def _read(self) -> dict[str, Any]:
        if not self._path.exists():
            return {"latest": None, "files": {}}
        stored = read_versioned(self._path, _WHAT, VERSION)
        if not (isinstance(stored.get("latest"), str) and isinstance(stored.get("files"), dict)):
            raise damaged(self._path, _WHAT)
        return stored


def _key(file: Path) -> str:
    return os.path.normcase(os.path.realpath(file))
