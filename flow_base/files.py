"""Writing files so that a crash or a second process never leaves half of one."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Lock

from flow_base.busy_files import retry_while_busy
from flow_base.errors import FlowscopeError
from flow_base.state import home

_DRAFT = r"(\..+\.)[0-9a-f]{8}\.tmp"
_DEVICE_NAME = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?"
_STALE_SECONDS = 600  # no writer that is alive keeps a draft so long

_turns: dict[Path, Lock] = {}


def write_atomically(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace the file with all of `content`, or leave it as it was. A private file is for its owner alone."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    draft = target.parent / f"{_draft_prefix(target)}{os.urandom(4).hex()}.tmp"
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(data)
            return
        target.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
        usual_mode = target.stat().st_mode & 0o777 if target.exists() else 0o666
        mode = 0o600 if private else usual_mode
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        retry_while_busy(lambda: draft.replace(target))
        _sweep_stale_drafts(target)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_drafts(path: Path) -> None:
    """Clear what a killed writer left beside the file. Only for a caller that holds the file's lock."""
    target = Path(os.path.realpath(path))
    for draft, prefix in _drafts_in(target.parent):
        if prefix == _draft_prefix(target):
            with suppress(OSError):
                draft.unlink()


def _sweep_stale_drafts(target: Path) -> None:
    """In the state folder every draft is ours. Elsewhere only this file's surely are."""
    for draft, prefix in _drafts_first_seen_in(target.parent):
        if prefix == _draft_prefix(target) or target.is_relative_to(os.path.realpath(home())):
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > _STALE_SECONDS:
                    draft.unlink()


def _drafts_in(folder: Path) -> list[tuple[Path, str]]:
    """Each with the prefix that names its file."""
    try:
        return [(entry, found[1]) for entry in folder.iterdir() if (found := re.fullmatch(_DRAFT, entry.name))]
    except OSError:
        return []


_drafts_first_seen_in = cache(_drafts_in)  # a run may save thousands of files in one folder


def _draft_prefix(target: Path) -> str:
    return f".{target.name[:60]}."


@contextmanager
def locked(path: Path, timeout: float = 10) -> Iterator[None]:
    """Hold the lock file `path`, against other processes and threads. The system frees it if we die."""
    deadline = time.monotonic() + timeout
    with ExitStack() as held:
        # Our own threads queue, because polling the file would starve the one that holds it. The queue has no
        # deadline, so ask for a lock that is kept for long, such as a session's, with a timeout of 0.
        turn = _turns.setdefault(path, Lock())
        if not turn.acquire(blocking=timeout > 0):
            raise _held_by_another(path)
        held.callback(turn.release)
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise unwritable(path, error) from None
        held.callback(os.close, descriptor)
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise _held_by_another(path)
            time.sleep(0.005)
        yield


def _held_by_another(path: Path) -> FlowscopeError:
    return FlowscopeError(f"{path}: another flowscope process holds this lock", "Try again in a moment.")


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def is_device_name(name: str) -> bool:
    """Whether Windows takes a file of this name, such as `nul.txt`, for a device."""
    return re.fullmatch(_DEVICE_NAME, name) is not None


def unwritable(path: Path, error: OSError) -> FlowscopeError:
    if in_the_way := next((parent for parent in path.parents if os.path.isfile(parent)), None):  # noqa: PTH113
        return FlowscopeError(f"{path}: cannot be written: {in_the_way} is a file, not a folder", "Give another path.")
    return FlowscopeError(f"{path}: cannot be written: {error.strerror}", "Check the folder's rights and free space.")
