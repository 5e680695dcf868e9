"""Two runs side by side: where they first differ, which actions end differently, and which calls differ.

The runs may be of two versions of a flow. Executions are matched by their keys, and an action that was skipped counts
as one that did not run. Real values are compared, but the report shows them only through both runs' redactors.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import filterfalse, islice
from typing import NamedTuple

from dsl.action_types import IF, RESPONSE, SCOPE, UNTIL, WORKFLOW
from dsl.connectors import connector_of
from dsl.diff.normal_form import flat_parameters
from dsl.expression.printer import format_expression
from flow_base.strings import common_prefix_length, counted
from flow_engine.journal.alignment import Alignment
from flow_engine.journal.details import Items, Matched
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import ABSENT, CANCELLED, SKIPPED, ExecutionKey, Frame, Journal, Record
from flow_engine.outside.replay.shapes import mismatches
from flow_engine.results.explain.failures import describe_failure, describe_operands, shown_value, tests_in
from flow_engine.results.places import Json, iteration_of
from flow_engine.results.redactor import Redactor, shown_part, shows_expression
from flow_engine.values import Value

_NOT_RUN = "not run"
_NOT_SENT = ("retryPolicy", "schema")
_MOST_VALUES = 8
_MOST_TESTS = 4
_LONGEST_VALUE = 160
_GUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")


def compare_runs(before: Journal, after: Journal, renames: Mapping[str, str] | None = None) -> Json:
    """`{identical, status, firstDifference, outcomes, calls}`, as docs/diff.md describes them.

    `renames` gives the later name of each action of the root flow that has been renamed.
    """
    report = _Comparison(before, after, renames or {}).report()
    return Redactor.of(before).report(Redactor.of(after).report(report))


class _Pair(NamedTuple):
    """One execution in both runs. A side is None where it did not run."""

    before: Record | None
    after: Record | None

    @property
    def either(self) -> Record:
        record = self.after or self.before
        assert record
        return record


class _Difference(NamedTuple):
    path: str
    before: Value
    after: Value


class _Redrawn:
    """What guid() gave in each run, and rand() in a renamed action: draws follow from an action's name."""

    def __init__(self, pairs: Iterable[_Pair]) -> None:
        self._guids: dict[str, str] = {}
        self._numbers: set[tuple[int, int]] = set()
        for before, after in pairs:
            if before and after and before.draws and after.draws:
                for old, new in zip(before.draws.values(), after.draws.values(), strict=False):
                    self._guids.update(zip(_GUID.findall(str(old)), _GUID.findall(str(new)), strict=False))
                    if type(old) is type(new) is int and before.key != after.key:
                        self._numbers.add((old, new))

    def explains(self, difference: _Difference) -> bool:
        _, before, after = difference
        if self._guids and isinstance(before, str):
            return bool(after == _GUID.sub(lambda found: self._guids.get(found[0], found[0]), before))
        return type(before) is type(after) is int and (before, after) in self._numbers


@dataclass
class _Comparison:
    before: Journal
    after: Journal
    renames: Mapping[str, str]

    def __post_init__(self) -> None:
        self._new_keys = {old.lower(): new.lower() for old, new in self.renames.items()}
        self._pairs = self._paired()
        self._redrawn = _Redrawn(self._pairs)

    def report(self) -> Json:
        first = next((found for pair in self._pairs if (found := self._first_difference(pair))), None)
        statuses = {"before": self.before.root.status, "after": self.after.root.status}
        return {
            "identical": first is None and statuses["before"] == statuses["after"],
            "status": statuses,
            "firstDifference": first,
            "outcomes": _once_for_each_action(self._pairs, _outcome, alike_in=("before", "after")),
            "calls": _once_for_each_action(self._pairs, self._call, alike_in=("change",)),
        }

    def _paired(self) -> list[_Pair]:
        """In the order of the earlier run. What only the later run did follows the last execution that both share."""
        alignment = Alignment(self.after)
        pairs = []
        for record in _executions(self.before):
            counterpart = alignment.find(self._key_after(record))
            pairs.append(_Pair(record, counterpart if counterpart and counterpart.status != SKIPPED else None))
        positions = {pair.after: position for position, pair in enumerate(pairs)}
        placed = [(float(position), pair) for position, pair in enumerate(pairs)]
        latest = -1
        for record in _executions(self.after):
            if record in positions:
                latest = positions[record]
            else:
                placed.append((latest + 0.5, _Pair(None, record)))
        return self._until_a_stop([pair for _, pair in sorted(placed, key=lambda entry: entry[0])])

    def _until_a_stop(self, pairs: list[_Pair]) -> list[_Pair]:
        """Nobody knows what a run that was stopped would have done next, so the rest is no difference."""
        while pairs and _was_stopped(self.after) and pairs[-1].after is None:
            pairs.pop()
        while pairs and _was_stopped(self.before) and pairs[-1].before is None:
            pairs.pop()
        return pairs

    def _key_after(self, record: Record) -> ExecutionKey:
        def name(each: Record) -> str:
            key = each.action.key
            return key if each.frame.instance.caller else self._new_keys.get(key, key)

        path = []
        frame = record.frame
        while frame.opener:
            path.append((name(frame.opener), frame.index))
            frame = frame.opener.frame
        return ExecutionKey(tuple(reversed(path)), name(record))

    def _first_difference(self, pair: _Pair) -> Json | None:
        before, after = pair
        if pair.either.action.type is SCOPE:  # all that it does shows in the actions inside it
            return None
        if before is None or after is None:
            return {**_place(pair), "what": "ran", **_statuses(pair)}
        if before.status != after.status and not (before.cause or after.cause):
            return {**_place(pair), "what": "status", **_statuses(pair)}
        if not isinstance(before.detail, Items) and _decision(before) != _decision(after):
            answers = {"before": _shown_decision(before), "after": _shown_decision(after)}
            tests = {"before": _tests(before), "after": _tests(after)}
            return {**_place(pair), "what": "decision", **answers, "tests": tests}
        for side, read in (("inputs", _sent), ("outputs", lambda record: record.outputs)):
            if differences := self._differences(before, after, side, read):
                return {**_place(pair), "what": side, "differences": differences}
        return None

    def _call(self, pair: _Pair) -> Json | None:
        """A Response counts as a call, since it is all that the flow's caller sees."""
        before, after = (record if record and _is_call(record) else None for record in pair)
        if before and after:
            differences = self._differences(before, after, "inputs", _sent)
            return {**_place(pair), "change": "changed", "differences": differences} if differences else None
        if before or after:
            return {**_place(_Pair(before, after)), "change": "removed" if before else "added"}
        return None

    def _differences(self, before: Record, after: Record, side: str, read: Callable[[Record], Value]) -> list[Json]:
        differences = _differences(read(before), read(after), "")
        found = list(islice(filterfalse(self._redrawn.explains, differences), _MOST_VALUES))
        mask = shown_part(before, side, None) or shown_part(after, side, None)
        if found and mask:
            return [{"path": "", "before": mask, "after": mask}]
        return [self._shown(difference) for difference in found]

    def _shown(self, difference: _Difference) -> Json:
        """Each run may know a secret that the other does not, and masking must come before cutting."""
        first, second = Redactor.of(self.before), Redactor.of(self.after)
        path, *values = (first.value(second.value(part)) for part in difference)
        sides = zip(("before", "after"), _from_first_difference(*values), strict=True)
        return {"path": path} | {
            side: first.json_text(value, _LONGEST_VALUE) for side, value in sides if value is not ABSENT
        }


def _was_stopped(journal: Journal) -> bool:
    return journal.root.status == CANCELLED and not journal.root.terminated_by


def _executions(journal: Journal) -> list[Record]:
    """What ran, in the order in which it came to matter: an Until and a child flow give their answer as they end."""

    def moment(record: Record) -> tuple[int, int]:
        answers_last = record.action.type is UNTIL or (record.action.type is WORKFLOW and record.inner)
        return (record.done, -record.step - 1) if answers_last else (record.step, 0)

    return sorted((record for record in _records(journal.root.frame) if record.status != SKIPPED), key=moment)


def _records(frame: Frame) -> Iterator[Record]:
    for record in frame.results.values():
        yield record
        for inner in record.inner or ():
            yield from _records(inner)


def _is_call(record: Record) -> bool:
    kind = record.action.type
    return (not kind.is_local and record.inputs is not ABSENT) or (kind is RESPONSE and not record.failed)


def _sent(record: Record) -> Value:
    """What an action worked on. A connector's inputs are only its parameters, so its operation is added."""
    action = record.action
    if isinstance(record.detail, Items):
        return record.detail.items
    if not isinstance(record.inputs, dict):
        return record.inputs
    if action.type.connector == "operation":
        connector = connector_of(action, record.frame.instance.flow).lower()
        operation = action.setting("inputs", "host", "operationId")
        return {"operation": f"{connector}.{operation}", "parameters": flat_parameters(record.inputs)}
    if action.type.is_call or action.type is RESPONSE:
        sent = {key: value for key, value in record.inputs.items() if key not in _NOT_SENT and value is not None}
        return sent | ({"method": sent["method"].upper()} if isinstance(sent.get("method"), str) else {})
    return record.inputs


def _decision(record: Record) -> str | None:
    if record.action.type is UNTIL:
        return counted(len(record.inner or ()), "iteration")
    if isinstance(record.detail, Matched):
        block = record.detail.block
        return f"case {block.definition.get('case')}" if block.role == "case" else "default"
    return str(record.detail).lower() if isinstance(record.detail, bool) else None


def _shown_decision(record: Record) -> str:
    decision = _decision(record) or "no decision"
    return str(shown_part(record, "inputs", decision)) if isinstance(record.detail, Matched) else decision


def _tests(record: Record) -> list[Json]:
    """The comparisons of a condition, or a Switch's expression, each with what it gave and what it was given."""
    action = record.action
    if action.type is UNTIL or not action.type.decides_on or not shows_expression(record.frame.instance.flow, action):
        return []
    moment, tree = Moment.before(record), action.tree(action.type.decides_on)
    tests = tests_in(tree) if action.type is IF else [tree]
    return [
        {
            "expression": Redactor.at(record).text(format_expression(test), 2 * _LONGEST_VALUE),
            "value": shown_value(test, moment),
            "operands": describe_operands(test, moment) if action.type is IF else [],
        }
        for test in tests[:_MOST_TESTS]
    ]


def _outcome(pair: _Pair) -> Json | None:
    """An action that fails in one run only. A block that failed for an action inside it would only repeat that one."""
    if _status(pair.before) == _status(pair.after):
        return None
    if not any(record and record.failed and not record.cause for record in pair):
        return None
    return {**_place(pair), **_statuses(pair)}


def _status(record: Record | None) -> str:
    return record.status if record else _NOT_RUN


def _statuses(pair: _Pair) -> Json:
    statuses: Json = {"before": _status(pair.before), "after": _status(pair.after)}
    if failed := next((record for record in reversed(pair) if record and record.failure), None):
        statuses["error"] = describe_failure(failed)["message"]
    return statuses


def _place(pair: _Pair) -> Json:
    record = pair.either
    place: Json = {"action": record.action.name}
    if current := iteration_of(record.frame):
        place["iteration"] = current
    if record.frame.instance.caller:
        place["flow"] = record.frame.instance.flow.name
    place["lines"] = {side: each.action.span.line for side, each in pair._asdict().items() if each}
    return place


def _once_for_each_action(
    pairs: Iterable[_Pair], describe: Callable[[_Pair], Json | None], alike_in: tuple[str, ...]
) -> list[Json]:
    """A loop would repeat a finding, so only the first of its kind is kept, with a count."""
    kept: dict[tuple[Value, ...], Json] = {}
    for entry in filter(None, map(describe, pairs)):
        kind = (entry.get("flow"), entry["action"], *(entry[key] for key in alike_in))
        kept.setdefault(kind, {**entry, "count": 0})["count"] += 1
    return list(kept.values())


def _differences(before: Value, after: Value, path: str) -> Iterator[_Difference]:
    if before is after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            inner = f"{path}.{key}" if path else key
            yield from _differences(before.get(key, ABSENT), after.get(key, ABSENT), inner)
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, items in enumerate(zip(before, after, strict=True)):
            yield from _differences(items[0], items[1], f"{path}[{index}]")
    elif not _may_be_equal(before, after):
        yield _Difference(path, before, after)


def _may_be_equal(before: Value, after: Value) -> bool:
    if isinstance(before, str) or isinstance(after, str):
        # A saved run has lost its secrets, so nothing can be said of the parts that they filled.
        return not mismatches(after, before)
    return bool(before == after) and isinstance(before, bool) == isinstance(after, bool)


def _from_first_difference(before: Value, after: Value) -> tuple[Value, Value]:
    """Long texts are cut at their end, so what they share at their start must go, or they would look alike."""
    if not (isinstance(before, str) and isinstance(after, str)):
        return before, after
    shared = common_prefix_length(before, after)
    if shared < _LONGEST_VALUE // 2:
        return before, after
    start = shared - _LONGEST_VALUE // 4
    return f"…{before[start:]}", f"…{after[start:]}"
