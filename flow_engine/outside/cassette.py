"""The cassette file: calls and their replies, in the order made, shared by every process that names it.

The file is only ever replaced whole. While a run lasts, its calls go to a log beside the file, and saving folds the log
in and removes it. What a cassette holds is therefore the file and then the log, so a killed run loses nothing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

from pydantic import Field, ValidationError

from dsl.model import Flow
from flow_base import limits
from flow_base.errors import FlowscopeError
from flow_base.files import locked, remove_drafts, write_atomically
from flow_base.jsonc import dump_json
from flow_base.state import damaged, read_versioned, state_folder
from flow_base.strings import digest
from flow_engine.outside.call_log import CallLog, Changes
from flow_engine.outside.stored_calls import VERSION, StoredCall, StoredModel

_UNDATED = "#"  # begins the name of a call that has no `sent`, as in version 1
_LOCK_SECONDS = 60  # saving the largest cassette takes a few


class _StoredCassette(StoredModel):
    parameters: dict[str, dict[str, Any]] = Field(default_factory=dict)
    calls: list[StoredCall]


class Cassette:
    def __init__(self, path: Path, flow_name: str) -> None:
        self.path = path
        self.flow_name = flow_name
        # By flow, the values that Dataverse gave. The calls were made with them, so a replay needs them too.
        self.parameters: dict[str, dict[str, Any]] = {}
        self.calls: dict[str, StoredCall] = {}  # by `sent`
        self._target = Path(os.path.realpath(path))
        self._log = CallLog(self._target)
        self._logged: set[str] = set()  # the calls that are in the log alone
        self._known: set[str] = set()
        self._calls_of_others: list[StoredCall] = []
        self._file_state: tuple[int, ...] | None = None  # of the file as it was read; empty if there was none
        self._thread_lock = Lock()

    @classmethod
    def in_state_folder(cls, flow: Flow) -> Cassette:
        where = os.path.normcase(flow.file.resolve()) if flow.file else flow.source.name
        # One file may hold several flows; a lone flow keeps its cassette when it is renamed.
        which = flow.name if len(flow.neighbours) > 1 else ""
        return cls(state_folder("cassettes") / f"{digest(where + which)}.json", flow.name)

    @property
    def has_log(self) -> bool:
        return os.path.exists(self._log.path)  # noqa: PTH110, since Path.exists may raise

    def open(self) -> dict[str, StoredCall]:
        """All that it holds now. Replaying needs no right to write, so this can do without the lock."""
        with ExitStack() as stack:
            if self.has_log:
                with suppress(FlowscopeError):
                    stack.enter_context(locked(self._lock_file, _LOCK_SECONDS))
            try:
                self._catch_up()
            except FlowscopeError:
                _refuse_other_kind(self.path)
                raise
        self._calls_of_others.clear()
        return {name: self.calls[name] for name in self._in_order()}

    @contextmanager
    def held(self) -> Iterator[None]:
        """Lock out other threads and processes, and read what they have stored. Hold this for every change."""
        with self._thread_lock, locked(self._lock_file, _LOCK_SECONDS):
            self._catch_up()
            yield

    def refresh(self) -> None:
        """Take in what others have stored, if that can be done."""
        with suppress(FlowscopeError), self.held():
            pass

    def take_calls_of_others(self) -> list[StoredCall]:
        """The calls that other processes have made since this was last asked."""
        others, self._calls_of_others = self._calls_of_others, []
        return others

    def note(self, changes: Changes, *, durably: bool = False) -> None:
        """Put these on disk now."""
        if not self._file_state:  # a log without its cassette is ignored, so that deleting one deletes its calls
            self._write()
        self._log.append(changes, durably=durably)
        self._known.update(changes)
        self._apply(changes)

    def save(self, changes: Changes, without: Collection[str] = ()) -> int:
        """Make the file whole, and remove the log. Returns how many calls had to be dropped."""
        self._known.update(changes)
        self._apply({**dict.fromkeys(without), **changes})
        return self._write()

    @cached_property
    def _lock_file(self) -> Path:
        return state_folder("locks") / f"{digest(os.path.normcase(self._target))}.lock"

    def _catch_up(self) -> None:
        state = _state_of(self._target)
        if state != self._file_state:
            self.calls = self._read() if state else {}
            self._file_state = state
            self._logged.clear()
            self._log.rewind()
            self._note_calls_of_others(self.calls)
        if state and (changes := self._log.read_on()):
            self._apply(changes)
            self._note_calls_of_others(sorted(changes))

    def _note_calls_of_others(self, names: Collection[str]) -> None:
        for name in names:
            if name not in self._known and name in self.calls and not name.startswith(_UNDATED):
                self._known.add(name)
                self._calls_of_others.append(self.calls[name])

    def _apply(self, changes: Changes) -> None:
        for name, call in changes.items():
            if call is None:
                self.calls.pop(name, None)
                continue
            if name not in self.calls:
                self._logged.add(name)
            self.calls[name] = call

    def _in_order(self) -> list[str]:
        """A read is logged when it is answered, which need not be the order in which calls were sent."""
        return sorted(self.calls, key=lambda name: name if name in self._logged else "")

    def _read(self) -> dict[str, StoredCall]:
        try:
            stored = _StoredCassette.model_validate(read_versioned(self.path, "cassette", VERSION))
        except ValidationError as error:
            first = error.errors()[0]
            raise damaged(self.path, "cassette", f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        for flow, values in stored.parameters.items():
            self.parameters.setdefault(flow, values)
        calls: dict[str, StoredCall] = {}
        for position, call in enumerate(stored.calls):
            is_named = call.sent and call.sent not in calls  # a line that was copied by hand has another's time
            calls[call.sent if is_named else f"{_UNDATED}{position}"] = call
        return calls

    def _write(self) -> int:
        self._file_state = None  # if this fails, what is on disk must be read again
        lines = self._lines_that_fit()
        dropped = len(self.calls) - len(lines)
        self.calls = {name: self.calls[name] for name in lines}
        version = max((call.version for call in self.calls.values()), default=1)
        parameters = {"parameters": self.parameters} if self.parameters else {}
        head = dump_json({"version": version, "flow": self.flow_name, **parameters}).removesuffix("}")
        body = b",\n".join(lines.values())  # a call a line, so that a change reads well in a diff
        content = b'%s, "calls": [\n%s\n]}\n' % (head.encode(errors="backslashreplace"), body)
        remove_drafts(self._target)
        if not _state_of(self._target):
            self._log.remove()  # that of a cassette that was deleted
        write_atomically(self.path, content, private=True)
        self._log.remove()
        self._logged.clear()
        self._file_state = _state_of(self._target)
        return dropped

    def _lines_that_fit(self) -> dict[str, bytes]:
        """The newest calls are kept, and always the writes of unknown outcome."""
        lines: dict[str, bytes] = {}
        room = limits.CASSETTE_BYTES
        for name in reversed(self._in_order()):
            line = self.calls[name].line()
            fits = len(line) + 2 <= room and len(lines) < limits.CASSETTE_CALLS
            if fits or self.calls[name].reply is None:
                lines[name] = line
                room -= len(line) + 2
        return dict(reversed(lines.items()))


def _refuse_other_kind(path: Path) -> None:
    """A flow or a payload that was named by a slip is not a damaged cassette, and must not be called one."""
    from flow_base.overwriting import CASSETTE, Existing, check_overwrite

    def is_or_was_one(file: Existing) -> bool:
        has_our_first_line = re.search(r'(?m)^\{"version": \d', file.text)  # a merge may have put others above it
        return CASSETTE.matches(file) or bool(has_our_first_line)

    check_overwrite(path, CASSETTE._replace(matches=is_or_was_one), "the cassette")


def _state_of(path: Path) -> tuple[int, ...]:
    """What changes whenever the file is replaced. An empty file is no cassette yet."""
    try:
        status = path.stat()
    except OSError:
        return ()
    is_empty = status.st_size == 0 and path.is_file()
    return () if is_empty else (status.st_ino, status.st_mtime_ns, status.st_size)
