"""What an expression reads, which tells whether a replay can compute it, and whether it must match the record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from dsl.action_types import SET_VARIABLE, VARIABLE_WRITERS
from dsl.expression.nodes import (
    ArrayOf,
    Call,
    Interpolation,
    Literal,
    Node,
    ObjectOf,
    Select,
    map_children,
    member_node,
    named_argument,
    walk,
)
from dsl.functions import has_trait
from dsl.model import Action
from flow_base.hints import option
from flow_engine.expressions.evaluation import evaluate
from flow_engine.expressions.references import iteration
from flow_engine.journal.errors import ActionError
from flow_engine.journal.moment import Found, Moment
from flow_engine.journal.records import Instance, Record
from flow_engine.journal.secrets import MASK
from flow_engine.values import find_key

_OF_AN_ACTION = frozenset(
    {"actionbody", "actionoutputs", "body", "formdatamultivalues", "formdatavalue", "multipartbody", "outputs"}
)
# They give tracking ids, addresses and the cloud's own wording of errors, which the history does not let us rebuild.
_ONLY_THE_CLOUD_KNOWS = frozenset({"actions", "listcallbackurl", "result", "trigger", "workflow"})
# They give the same for a mask as for the text that it hides, or pass it on.
_KEEP_A_MASK = frozenset({"coalesce", "concat", "createarray", "empty", "if", "json", "string"})


class Gap(NamedTuple):
    """Something that the saved run lacks."""

    what: str
    reason: str
    remedy: str


def expressions_of(action: Action) -> list[Node]:
    """All that its result follows from, the variable that it changes included."""
    kind = action.type
    if action.blocks:
        return [action.tree(kind.decides_on)] if kind.decides_on else []
    nodes = [action.tree("inputs")]
    if kind.per_row:
        nodes.append(action.tree("inputs", kind.per_row))
    if kind in VARIABLE_WRITERS and kind is not SET_VARIABLE:
        nodes.append(Call("variables", [Literal(str(action.setting("inputs", "name")))]))
    return nodes


def part_at(node: Node, path: tuple[str | int, ...]) -> Node:
    """The narrowest expression that gave this part of a value."""
    for key in path:
        if isinstance(node, ArrayOf) and isinstance(key, int) and key < len(node.items):
            node = node.items[key]
        elif isinstance(key, str) and (part := member_node(node, key)):
            node = part
        else:
            break
    return node


class Sources:
    def __init__(self) -> None:
        self.withheld: dict[Record, Gap] = {}  # whose outputs, or whose variable's new value, nobody has
        self.withheld_parameters: dict[tuple[Instance, str], Gap] = {}
        self.disputed: set[Record] = set()  # whose result is not the one that the later records were made from
        self.disputed_variables: set[tuple[Instance, str]] = set()
        self.disputed_parameters: set[str] = set()
        self._calls: dict[Action, list[Call]] = {}

    def may_have_gaps(self, instance: Instance) -> bool:
        """Whether anything is lacking as a flow starts. Looking for gaps at each step would slow every replay."""
        return bool(self.withheld or self.withheld_parameters) or "appsetting" in instance.flow.source.text.lower()

    def gap_for(self, moment: Moment) -> Gap | None:
        """The first thing that the action reads and the saved run lacks."""
        action = moment.record.action
        if action not in self._calls:
            self._calls[action] = [call for node in expressions_of(action) for call in _calls_in(node)]
        return self._gap_in(self._calls[action], moment)

    def around_gaps(self, node: Node, moment: Moment) -> Node:
        """The expression with a mask for each part that reads a gap, so that the rest can still be computed."""
        is_joined = isinstance(node, Call) and node.name.lower() == "concat"
        if is_joined or isinstance(node, ObjectOf | ArrayOf | Interpolation):
            node = map_children(node, lambda child: self.around_gaps(child, moment))
        return Literal(MASK, node.span) if self._gap_in(_calls_in(node), moment) else node

    def _gap_in(self, calls: Iterable[Call], moment: Moment) -> Gap | None:
        instance = moment.frame.instance
        for call in calls:
            function, name = call.name.lower(), named_argument(call) or ""
            if function == "appsetting" and not find_key(instance.flow.app_settings or {}, name):
                hint = f"Run the workflow in its project, with {option('replay')}."
                return Gap(f"the app setting {name}", "unavailable", hint)
            if function == "parameters" and (gap := self.withheld_parameters.get((instance, name.lower()))):
                return gap
            for record in _records_read(call, moment) if self.withheld else ():
                if record in self.withheld:
                    return self.withheld[record]
        return None

    def is_doubtful(self, node: Node, moment: Moment) -> bool:
        """Whether another result than the record's would be no fault of this expression."""
        moment = moment.recalled()
        return any(self._is_doubtful_call(call, moment) for call in _calls_in(node)) or _reads_a_mask(node, moment)

    def _is_doubtful_call(self, call: Call, moment: Moment) -> bool:
        function, name = call.name.lower(), named_argument(call)
        if function in _ONLY_THE_CLOUD_KNOWS or has_trait(function, "volatile"):
            return True
        if function == "variables" and (moment.frame.instance, (name or "").lower()) in self.disputed_variables:
            return True
        if function == "parameters" and (name or "").lower() in self.disputed_parameters:
            return True
        if function in ("item", "items"):
            with suppress(ActionError):
                loop = iteration(moment, name).opener
                assert loop
                return loop in self.disputed or self.is_doubtful(loop.action.tree("foreach"), Moment.before(loop))
        read = _records_read(call, moment)
        return any(not self.disputed.isdisjoint((each, *_blocks_around(each))) for each in read)


def _calls_in(node: Node) -> Iterator[Call]:
    return (each for each in walk(node) if isinstance(each, Call))


def _records_read(call: Call, moment: Moment) -> Iterator[Record]:
    function, name, instance = call.name.lower(), named_argument(call) or "", moment.frame.instance
    if function.startswith("trigger") and function != "trigger":
        yield instance.trigger
    elif function in _OF_AN_ACTION and (action := instance.flow.action(name)):
        yield from _flattened(moment.find(action))
    elif function == "variables" and (variable := instance.variables.get(name.lower())):
        version = variable.version_at(moment.step)
        if version and version.writer:
            yield version.writer


def _blocks_around(record: Record) -> Iterator[Record]:
    """Those that decide whether it runs. A Scope's status is only the sum of what is inside it."""
    return (block for block in record.enclosing() if block.action.type.decides_on)


def _flattened(found: Found | None) -> Iterator[Record]:
    if isinstance(found, list):
        for each in found:
            yield from _flattened(each)
    elif found:
        yield found


def _reads_a_mask(node: Node, moment: Moment) -> bool:
    for part in walk(node):
        with suppress(ActionError):
            value = evaluate(part, moment) if isinstance(part, Call | Select | Literal) else None
            if type(value) is str and MASK in value:
                return True
    return False


def computing_on_a_mask(node: Node, moment: Moment) -> Call | None:
    """The first call whose result would be another if the saved run had kept a credential."""
    for call in _calls_in(node):
        for argument in call.arguments if call.name.lower() not in _KEEP_A_MASK else ():
            with suppress(ActionError):
                value = evaluate(argument, moment.recalled())
                if type(value) is str and MASK in value:
                    return call
    return None
