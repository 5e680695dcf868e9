"""Steering into a branch: from a decision as one run made it, to changes of the inputs that may make it go otherwise.

These are guesses. Each is run, and kept only if it reaches something new.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from dsl.action_types import FOREACH, IF, QUERY, SWITCH, UNTIL
from dsl.expression.nodes import Call, Literal, Node, Select
from dsl.made_up import FILLER
from dsl.model import member
from dsl.samples.demands import ORDERINGS
from flow_base.jsonc import dump_json
from flow_base.strings import cut
from flow_engine.explore.changes import (
    Change,
    Changes,
    How,
    Inputs,
    Place,
    Sureness,
    another,
    json_in,
    name_of,
    parts_of,
    value_at,
)
from flow_engine.explore.phrases import spell, with_rows
from flow_engine.explore.provenance import Provenance
from flow_engine.explore.subject import Subject
from flow_engine.expressions.evaluation import evaluate, evaluate_or_none
from flow_engine.journal.errors import ActionError
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import Record
from flow_engine.values import Value

_MOST_WAYS = 6
_MOST_ROWS = 200
_TESTS = frozenset({"not", "and", "or", "equals", "empty", "contains", "startswith", "endswith", *ORDERINGS})
_EXTREME_TIMES = ("2000-01-01T00:00:00Z", "2099-01-01T00:00:00Z")
Ways = Iterator[Changes]


def outcomes_of(record: Record) -> range:
    """An If's or a Switch's blocks. For the others, 0 is the usual way and 1 the other.

    So a loop and a Filter array have items at 0 and none at 1, and an Until ends at 0 and gives up at 1.
    """
    action = record.action
    if action.type in (IF, SWITCH):
        return range(len(action.blocks))
    return range(2 if action.type in (FOREACH, QUERY, UNTIL) else 0)


def ways_to(subject: Subject, inputs: Inputs, record: Record, outcome: int) -> list[Changes]:
    ways: list[Changes] = []
    with suppress(ActionError):  # an operand that the run never evaluated may fail
        ways += islice(filter(None, _ways_to(subject, inputs, record, outcome)), _MOST_WAYS)
    return ways


def _ways_to(subject: Subject, inputs: Inputs, record: Record, outcome: int) -> Ways:
    action, moment = record.action, Moment.before(record)
    if action.type is UNTIL and record.inner:
        moment = Moment(record.inner[-1], record.done, record, record.ended)
    if action.type is QUERY:
        if not (type(rows := member(record.inputs, "from")) is list and rows):
            return
        moment = moment.at_row(0, rows[0])
    solver = _Solver(subject, inputs, moment)
    if action.type is FOREACH:
        yield from solver.resize(action.tree("foreach"), 1 - outcome)
    elif action.type is not SWITCH:
        condition = action.tree("inputs", "where") if action.type is QUERY else action.tree("expression")
        yield from solver.decide(condition, outcome == 0)
    elif (block := action.blocks[outcome]).role == "case":
        yield from solver.give(action.tree("expression"), evaluate(action.tree("cases", block.name, "case"), moment))
    else:
        cases = [evaluate(action.tree("cases", each.name, "case"), moment) for each in action.blocks[:-1]]
        yield from solver.avoid(action.tree("expression"), cases)


class _Solver:
    def __init__(self, subject: Subject, inputs: Inputs, moment: Moment) -> None:
        self._subject = subject
        self._guarantees = subject.guarantees
        self._inputs = inputs
        self._moment = moment

    def decide(self, node: Node, wanted: bool) -> Ways:
        name = node.name.lower() if isinstance(node, Call) else ""
        operands = node.arguments if isinstance(node, Call) else []
        if name not in _TESTS:
            yield from self.give(node, wanted)
        elif not operands:
            return
        elif name == "not":
            yield from self.decide(operands[0], not wanted)
        elif name in ("and", "or"):
            yield from self._combine(operands, wanted, all_must=wanted == (name == "and"))
        elif name == "empty":
            yield from self.resize(operands[0], 0 if wanted else 1)
        elif len(operands) == 2:
            yield from self._compare(name, operands[0], operands[1], wanted)

    def _combine(self, operands: list[Node], wanted: bool, *, all_must: bool) -> Ways:
        options = [list(islice(self.decide(each, wanted), 3)) for each in operands if self._value(each) is not wanted]
        for rank in range(3):
            if not all_must:
                yield from (ways[rank] for ways in options if rank < len(ways))
            elif all(options) and any(rank < len(ways) for ways in options):
                yield tuple(chain.from_iterable(ways[min(rank, len(ways) - 1)] for ways in options))

    def _compare(self, name: str, left: Node, right: Node, wanted: bool) -> Ways:
        if name in ("contains", "startswith", "endswith"):
            yield from self._contain(left, right, wanted)
            return
        for free, fixed in ((left, right), (right, left)):
            other = self._value(fixed)
            if isinstance(free, Literal):
                continue
            if name == "equals":
                yield from self.give(free, other) if wanted else self.avoid(free, [other])
                continue
            for near in _values_to_order_against(other):
                operands = (near, other) if free is left else (other, near)
                if ORDERINGS[name](*operands) == wanted:
                    yield from self.give(free, near)
            if type(other) in (int, float):  # it may be an age, counted from a time
                times = (place for place in self._places(free) if _is_time(value_at(self._inputs, place)))
                yield from (self._set(place, time) for place in times for time in _EXTREME_TIMES)

    def _contain(self, whole: Node, part: Node, wanted: bool) -> Ways:
        held, piece = self._value(whole), self._value(part)
        if not wanted:
            yield from self.give(whole, type(held)() if type(held) in (list, dict) else "other")
            yield from self.avoid(part, [piece])
        elif type(held) is dict:
            yield from self.give(whole, {**held, str(piece): FILLER})
        else:
            yield from self.give(whole, [*held, piece] if type(held) is list else piece)
            if held:
                yield from self.give(part, held[0] if type(held) is list else held)

    def give(self, node: Node, value: Value) -> Ways:
        name = node.name.lower() if isinstance(node, Call) else ""
        if isinstance(node, Call) and node.arguments:
            if name == "length" and type(value) is int:
                yield from self.resize(node.arguments[0], value)
                return
            if name in _TESTS and type(value) is bool:
                yield from self.decide(node, value)
                return
            if name in ("isint", "isfloat"):
                yield from self.give(node.arguments[0], "1" if value else FILLER)
                return
            if name == "if":
                yield from self.decide(node.arguments[0], not self._value(node.arguments[0]))
        current = self._value(node)
        for place in self._places(node):
            is_converted = type(value_at(self._inputs, place)) is str and type(current) in (int, float, bool)
            yield self._set(place, dump_json(value) if is_converted and type(value) is not str else value)
        yield from self._unskip(node)

    def avoid(self, node: Node, taken: list[Value]) -> Ways:
        current = self._value(node)
        if type(current) is bool:
            yield from self.give(node, not current)
        elif type(current) in (int, float):
            highest = max((each for each in taken if type(each) in (int, float)), default=0)
            yield from self.give(node, highest + 1)
            if 0 not in taken:
                yield from self.give(node, 0)
        else:
            for place in self._places(node):
                held = value_at(self._inputs, place)
                allowed = self._guarantees.allowed_values(place)
                others = [each for each in allowed or (another(held), "other") if each not in (*taken, held)]
                if others:
                    yield self._set(place, others[0], None if allowed else "has any other value")
            yield from self._unskip(node)

    def resize(self, node: Node, size: int) -> Ways:
        for place in self._places(node) if 0 <= size <= _MOST_ROWS else ():
            held = value_at(self._inputs, place)
            if type(held) is list:
                rows = (held or value_at(self._subject.start, place) or [{}])[:1] * size
                sureness = self._guarantees.of_rows(place)
                how = How.STEERED if size else How.NO_ROWS
                yield (Change(how, place, rows, with_rows(place, size, self._guarantees), sureness),)
            elif size == 0:
                yield self._set(place, "" if type(held) is str else None)
            else:
                yield self._set(place, "x" * size if size > 1 or held else FILLER)
        yield from self._unskip(node)

    def _unskip(self, node: Node) -> Ways:
        """A variable may lack its value because the branch that sets it was not taken."""
        for skipped in Provenance(node, self._moment).skipped[:1]:
            decider = skipped.decider
            around = [outer.parent for outer in (skipped.action, *skipped.action.enclosing())]
            if decider.step < self._moment.step and decider.action.type in (IF, SWITCH):
                for outcome, block in enumerate(decider.action.blocks):
                    if block in around:
                        yield from ways_to(self._subject, self._inputs, decider, outcome)

    def _places(self, node: Node) -> Iterator[Place]:
        """Where the value came from. Inside JSON text the trail ends, so there the value itself is looked for."""
        current = self._value(node)
        key = str(node.key.value).lower() if isinstance(node, Select) and isinstance(node.key, Literal) else ""
        for place in Provenance(node, self._moment).places:
            held = value_at(self._inputs, place)
            if held == current or (type(held) not in (dict, list) and json_in(held) is None):
                yield place
                continue
            alike = [inner for inner, part in islice(parts_of(held, place), _MOST_ROWS) if part == current]
            yield from sorted(alike, key=lambda inner: name_of(inner).lower() != key)[:2] or [place]
        parameters = self._moment.frame.instance.parameters
        read = sorted(self._subject.reads.of([self._moment.record.action]).parameters)
        if not isinstance(node, Literal):
            for name in read:
                if not name.startswith("$") and str(member(parameters, name)).lower() == str(current).lower():
                    yield "parameters", name

    def _set(self, place: Place, value: Value, said: str | None = None) -> Changes:
        """That the flow tests for a value suggests that it occurs, unless its source rules that out."""
        sureness = Sureness.LIKELY if place[0] == "parameters" else Sureness.SURE
        if place[0] != "parameters" and value in (None, ""):
            leeway = self._guarantees.of_member(place, value_at(self._inputs, place))
            forms = [each for each in (leeway.missing, leeway.null, leeway.empty) if each is not None]
            sureness = max(*forms, Sureness.LIKELY) if forms else Sureness.DOUBTFUL
        if place[2:] == ("statusCode",) and value != 200:  # failing the call is the believable way to get there
            sureness = Sureness.DOUBTFUL
        said = said or f"is {cut(dump_json(value), 40)}"
        return (Change(How.STEERED, place, value, f"{spell(place, self._guarantees)} {said}", sureness),)

    def _value(self, node: Node) -> Value:
        return evaluate_or_none(node, self._moment)


def _values_to_order_against(value: Value) -> tuple[Value, ...]:
    """Text that a flow orders is most often a time."""
    if type(value) in (int, float):
        return value, value + 1, value - 1
    return _EXTREME_TIMES if type(value) is str else ()


def _is_time(value: Value) -> bool:
    return type(value) is str and value[4:5] == "-" and value[:4].isdecimal()
