"""Reading and writing a saved run's file, which docs/saved-run-format.md describes.

The file has three tables: `flows`, `runs` (the root first) and `contents`. Runs point into all three by position, so
that equal flows and equal contents are stored once. Values are written as they are given: masking is the job of
whoever makes the `SavedRun`.

A replay starts by reading one, so the checks are written out here and not left to pydantic, which is slow to import.
"""

from __future__ import annotations

import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from dsl.exports.saved_run_format import FORMAT, VERSION, check_format, damaged, parse_saved_run
from flow_base import limits
from flow_base.errors import LimitError
from flow_base.files import write_atomically
from flow_base.jsonc import check_nesting, dump_json
from flow_base.overwriting import FileKind
from flow_base.text import read_text
from flow_engine.journal.records import ABSENT
from flow_engine.outside.saved_run import Execution, Loops, Retry, SavedFlow, SavedRun, Withheld, read_time, write_time
from flow_engine.values import Value

SUFFIX = ".run.json"
SAVED_RUN = FileKind("a saved run", lambda file: f'"{FORMAT}"' in file.text[:200])  # a torn one too
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


def is_saved_run(path: Path) -> bool:
    """Told from the name or the first bytes, so that a torn file is still reported as a saved run."""
    if path.name.lower().endswith(SUFFIX):
        return True
    with suppress(OSError, ValueError):
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                return f'"{FORMAT}"'.encode() in file.read(400).replace(b"\0", b"")  # UTF-16 too
    return False


def read_saved_run(path: Path) -> SavedRun:
    """A file that was edited and is still well formed opens, with `edited` set and a warning."""
    stored = parse_saved_run(read_text(path), str(path))
    check_format(stored, str(path))
    try:
        run = _Reader(stored).root()
    except _MalformedError as error:
        raise damaged(str(path), str(error)) from None
    run.edited = stored.get("checksum") != _checksum(stored["flows"], stored["runs"], stored["contents"])
    if run.edited:
        run.warnings.append(f"{path} was edited after it was saved, so it may not show what really happened.")
    return run


def write_saved_run(path: Path, run: SavedRun) -> None:
    """Write all of the file, for its owner alone, or leave what was there."""
    data = _Writer(run).text().encode("utf-8", "backslashreplace")
    if len(data) > limits.FILE_BYTES:
        problem = f"{path}: the run is larger than {limits.FILE_BYTES // limits.MEBIBYTE} MiB, so it was not saved"
        raise LimitError(problem, "Save a run with less data.")
    write_atomically(path, data, private=True)


def _checksum(*tables: list[Any]) -> str:
    """Of the values and not of the text, so that other line ends or indentation are no edit."""
    return sha256(dump_json(tables, ensure_ascii=True, separators=(",", ":")).encode()).hexdigest()


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, [], {})}


def _outcome(ending: SavedRun | Execution | Retry) -> dict[str, Any]:
    started, ended = (None if time is None else write_time(time) for time in (ending.started, ending.ended))
    return _given(code=ending.code, error=ending.error, startTime=started, endTime=ended)


class _Table:
    """Values in the order of their first use, each once."""

    def __init__(self) -> None:
        self.values: list[Value] = []
        self.positions: dict[str, int] = {}  # by JSON text
        self._seen: dict[int, tuple[Value, int]] = {}  # by identity: a run shares one value among many executions

    def add(self, value: Value) -> int:
        if id(value) not in self._seen:
            position = self.positions.setdefault(dump_json(value), len(self.values))
            if position == len(self.values):
                self.values.append(value)
            self._seen[id(value)] = value, position
        return self._seen[id(value)][1]


class _Writer:
    def __init__(self, root: SavedRun) -> None:
        self._flows = _Table()
        self._contents = _Table()
        self._queue = [root]
        self._runs = [self._run(run) for run in self._queue]  # child runs join the queue as they are met

    def text(self) -> str:
        """Definitions are indented, to be read and stepped through. An execution or a content takes one line."""
        flows, contents = self._flows.values, self._contents.values
        check_nesting({"flows": flows, "contents": contents}, "the run")
        checksum = _checksum(flows, self._runs, contents)
        runs = []
        for run in self._runs:
            head = dump_json({name: value for name, value in run.items() if name != "executions"})
            executions = ",\n".join(map(dump_json, run["executions"]))
            runs.append(f'{head[:-1]}, "executions": [\n{executions}\n]}}')
        parts = [
            f'"format": "{FORMAT}", "version": {VERSION}, "checksum": "{checksum}"',
            f'"flows": {dump_json(flows, indent=2)}',
            '"runs": [\n' + ",\n".join(runs) + "\n]",
            '"contents": [\n' + ",\n".join(self._contents.positions) + "\n]",
        ]
        return "{" + ",\n".join(parts) + "}\n"

    def _run(self, run: SavedRun) -> dict[str, Any]:
        flow = run.flow
        about = _given(id=flow.id, workflowId=flow.workflow_id, version=flow.version)
        references = _given(connectionReferences=flow.connection_references)
        parameters = {name: self._content(value) for name, value in run.parameters.items()}
        return {
            "id": run.id,
            "service": run.service,
            "flow": self._flows.add({"name": flow.name, **about, **references, "definition": flow.definition}),
            "status": run.status,
            **_outcome(run),
            **_given(environment=run.environment, trackingId=run.tracking_id, seed=run.seed),
            **_given(warnings=run.warnings, parameters=parameters),
            "trigger": self._execution(run.trigger),
            "executions": [self._execution(execution) for execution in run.executions],
        }

    def _execution(self, execution: Execution) -> dict[str, Any]:
        children = []
        for attempt, child in execution.children.items():
            children.append({"attempt": attempt, "run": len(self._queue)})
            self._queue.append(child)
        return {
            "action": execution.action,
            **_given(loops=[list(loop) for loop in execution.loops]),
            "status": execution.status,
            **_outcome(execution),
            **_given(
                done=execution.done,
                inputs=self._content(execution.inputs),
                outputs=self._content(execution.outputs),
                trackedProperties=execution.tracked,
                count=execution.count,
                mocked=execution.mocked or None,
                retries=[_outcome(retry) for retry in execution.retries],
                children=children,
            ),
        }

    def _content(self, value: Value | Withheld) -> int | dict[str, Any] | None:
        if isinstance(value, Withheld):
            return _given(withheld=value.reason, size=value.size)
        return None if value is ABSENT else self._contents.add(value)


class _MalformedError(Exception):
    """Says which part of the file is wrong, and how."""


class _Part:
    """An object in the file, which knows its place. Unknown members are ignored."""

    __slots__ = ("members", "place")

    def __init__(self, members: Any, place: str) -> None:
        if type(members) is not dict:
            raise _MalformedError(f"{place.removesuffix('.')} must be an object")
        self.members: dict[str, Any] = members
        self.place = place

    def wrong(self, name: str, problem: str) -> _MalformedError:
        return _MalformedError(f"{self.place}{name} {problem}")

    def get(self, name: str, kind: type) -> Any:
        value = self.members.get(name)
        if value is not None and type(value) is not kind:
            raise self.wrong(name, f"must be {_KINDS[kind]}")
        return value

    def need(self, name: str, kind: type) -> Any:
        if (value := self.get(name, kind)) is None:
            raise self.wrong(name, "is missing")
        return value

    def part(self, name: str) -> _Part:
        return _Part(self.members.get(name), f"{self.place}{name}.")

    def parts(self, name: str) -> list[_Part]:
        return [_Part(item, f"{self.place}{name}[{index}].") for index, item in enumerate(self.get(name, list) or ())]

    def entry(self, name: str, table: list[Any]) -> Any:
        position = self.need(name, int)
        if not 0 <= position < len(table):
            raise self.wrong(name, f"points to entry {position}, which is not there")
        return table[position]

    def time(self, name: str) -> int | None:
        text = self.get(name, str)
        try:
            return None if text is None else read_time(text)
        except ValueError:
            raise self.wrong(name, "must be a time like 2031-01-31T09:00:00Z") from None

    def outcome(self) -> dict[str, Any]:
        return {
            "code": self.get("code", str),
            "error": self.members.get("error"),
            "started": self.time("startTime"),
            "ended": self.time("endTime"),
        }


class _Reader:
    def __init__(self, stored: dict[str, Any]) -> None:
        self._file = _Part(stored, "")
        if self._file.need("version", int) < 1:
            raise self._file.wrong("version", "must be 1 or more")
        self._contents = self._file.need("contents", list)
        self._flows = [self._flow(part) for part in self._file.parts("flows")]
        self._runs = self._file.parts("runs")
        self._taken: set[_Part] = set()

    def root(self) -> SavedRun:
        if not self._runs:
            raise self._file.wrong("runs", "is empty")
        return self._run(self._runs[0], depth=0)

    def _flow(self, part: _Part) -> SavedFlow:
        return SavedFlow(
            name=part.need("name", str),
            definition=part.need("definition", dict),
            id=part.get("id", str),
            workflow_id=part.get("workflowId", str),
            version=part.get("version", str),
            connection_references=part.get("connectionReferences", dict) or {},
        )

    def _run(self, part: _Part, depth: int) -> SavedRun:
        self._taken.add(part)
        parameters = _Part(part.get("parameters", dict) or {}, f"{part.place}parameters.")
        seed = part.get("seed", str)
        if seed and not re.fullmatch(r"([0-9a-fA-F]{2})+", seed):
            raise part.wrong("seed", "must be hexadecimal")
        part.need("executions", list)
        executions = [self._execution(each, depth) for each in part.parts("executions")]
        if len({execution.key() for execution in executions}) < len(executions):
            raise part.wrong("executions", "holds one execution twice")
        return SavedRun(
            id=part.need("id", str),
            service=part.need("service", str),
            flow=part.entry("flow", self._flows),
            status=part.need("status", str),
            trigger=self._execution(part.part("trigger"), depth),
            executions=executions,
            parameters={name: self._content(parameters, name) for name in parameters.members},
            environment=part.get("environment", str),
            tracking_id=part.get("trackingId", str),
            seed=seed,
            warnings=[str(warning) for warning in part.get("warnings", list) or ()],
            **part.outcome(),
        )

    def _execution(self, part: _Part, depth: int) -> Execution:
        return Execution(
            action=part.need("action", str),
            status=part.need("status", str),
            loops=self._loops(part),
            done=part.get("done", int),
            inputs=self._content(part, "inputs"),
            outputs=self._content(part, "outputs"),
            tracked=part.members.get("trackedProperties"),
            count=part.get("count", int),
            mocked=part.get("mocked", bool) or False,
            retries=[Retry(**retry.outcome()) for retry in part.parts("retries")],
            children={child.need("attempt", int): self._child(child, depth + 1) for child in part.parts("children")},
            **part.outcome(),
        )

    def _loops(self, part: _Part) -> Loops:
        loops = []
        for loop in part.get("loops", list) or ():
            match loop:
                case [str(name), int(index)] if index >= 0:
                    loops.append((name, index))
                case _:
                    raise part.wrong("loops", "must hold pairs of a loop's name and an index")
        return tuple(loops)

    def _child(self, call: _Part, depth: int) -> SavedRun:
        child = call.entry("run", self._runs)
        if child in self._taken:
            raise call.wrong("run", "points to a run that already has its place")
        if depth > limits.CHILD_FLOW_DEPTH:
            raise call.wrong("run", f"is nested more than {limits.CHILD_FLOW_DEPTH} deep")
        return self._run(child, depth)

    def _content(self, part: _Part, name: str) -> Value | Withheld:
        if name not in part.members:
            return ABSENT
        if type(part.members[name]) is dict:
            mark = part.part(name)
            return Withheld(mark.need("withheld", str), mark.get("size", int))
        return part.entry(name, self._contents)
