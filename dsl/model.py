"""The one model: a Workflow Definition Language definition, with its actions indexed and placed in their source.

A `Flow` keeps the definition as it was given (see `dsl.located`), so nothing is lost on the way back out. It accepts
whatever has the shape of a flow; the rules are the checker's business.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dsl.action_types import FOREACH, IF, JAVASCRIPT, SCOPE, SWITCH, UNTIL, Kind, action_type
from dsl.conditions import condition_tree
from dsl.diagnostics import CompileError, Diagnostic
from dsl.expression.nodes import Call, Node, member_node, walk
from dsl.located import span_of, tree_of
from dsl.order import Order
from dsl.source import Source, Span
from flow_base import limits

if TYPE_CHECKING:
    from dsl.secure_data import SecureData

_MOST_REPETITIONS = 50


class Action:
    """An action or a trigger: its definition as written, and its place among the others.

    Its `key` is its name in lower case, since the cloud ignores case. `type` is its entry in `dsl.action_types`.
    """

    def __init__(self, name: str, definition: dict[str, Any], node_id: str, parent: Block, around: Span) -> None:
        self.name = str(name)
        self.key = name.lower()
        self.id = node_id
        self.definition = definition
        self.type_name = str(definition.get("type", ""))
        self.type = action_type(self.type_name)
        self.parent = parent
        self.name_span = span_of(name, around)
        self.span = span_of(definition, self.name_span)
        self.blocks: list[Block] = []
        owner = parent.owner
        self.loop: Action | None = owner and (owner if owner.type.is_loop else owner.loop)  # the innermost around it
        self.run_after: dict[str, frozenset[str]] = {
            earlier.lower(): frozenset(str(status).lower() for status in _as_list(statuses))
            for earlier, statuses in _object(definition, "runAfter", self.span).items()
        }
        self.static_result = _static_result(definition)
        self._trees: dict[tuple[str, ...], Node] = {}

    def setting(self, *path: str) -> Any:
        """The part of the definition at `path`, or None. Keys are matched ignoring case."""
        return member(self.definition, *path)

    def has_option(self, option: str) -> bool:
        return option.lower() in str(self.definition.get("operationOptions", "")).lower()

    def tree(self, *path: str) -> Node:
        """The tree of a setting, the same one each time. `"inputs"` is only what is evaluated as the action starts."""
        return self._trees.get(path) or self._trees.setdefault(path, self._read_tree(path))

    def _read_tree(self, path: tuple[str, ...]) -> Node:
        part, deferred = self.setting(*path), self.type.deferred_inputs
        if path == ("expression",) and self.type is not SWITCH:
            return condition_tree(part, self.span)
        if path == ("inputs",) and self.type.connector == "operation":
            return tree_of(member(part, "parameters") or {}, self.span)
        if path == ("inputs",) and isinstance(part, dict) and deferred:
            return tree_of({key: part[key] for key in part if key.lower() not in deferred}, span_of(part, self.span))
        return tree_of(part, self.span)

    def input(self, name: str) -> Node:
        """The very node that gives one of the inputs, or all of them if they are one expression."""
        inputs = self.tree("inputs")
        return member_node(inputs, name) or inputs

    def nodes(self) -> Iterator[Node]:
        """Every part of its inputs, or of what it decides on."""
        for key in ("inputs", "expression", "foreach"):
            yield from walk(self.tree(key) if key == "expression" else tree_of(self.definition.get(key)))

    def calls(self) -> Iterator[Call]:
        """The functions that it calls. A script counts as calling those that give what it depends on."""
        yield from (node for node in self.nodes() if isinstance(node, Call))
        if self.type is JAVASCRIPT:
            from dsl.scripts import dependency_calls

            yield from dependency_calls(self)

    @property
    def needs(self) -> dict[Action, set[str]]:
        """The siblings that it runs after, each with the statuses that let it run."""
        return self.parent.order.needs[self]

    @cached_property
    def concurrency(self) -> int:
        """How many iterations run at once. Only the outermost Foreach can be parallel."""
        repetitions = self.setting("runtimeConfiguration", "concurrency", "repetitions")
        is_nested = any(outer.type is FOREACH for outer in self.enclosing())
        if self.type is not FOREACH or is_nested or self.has_option("Sequential") or type(repetitions) is not int:
            return 1
        return max(1, min(repetitions, _MOST_REPETITIONS))

    def variables_written(self) -> list[str]:
        """The names of the variables that it initialises or changes."""
        if self.type.kind is not Kind.VARIABLE:
            return []
        declared = self.setting("inputs", "variables")
        targets = declared if isinstance(declared, list) else [self.setting("inputs")]
        return [str(member(target, "name")) for target in targets]

    def enclosing(self) -> Iterator[Action]:
        """The blocks around this action, innermost first."""
        outer = self.parent.owner
        while outer:
            yield outer
            outer = outer.parent.owner

    def descendants(self) -> Iterator[Action]:
        for block in self.blocks:
            for action in block.actions:
                yield action
                yield from action.descendants()

    def __repr__(self) -> str:
        return f"<{self.type_name} {self.name}>"


class Block:
    """Sibling actions in the order written. The role is `actions`, `else`, `default`, `case` or `tool`."""

    def __init__(
        self, owner: Action | None, role: str = "actions", name: str = "", definition: dict[str, Any] | None = None
    ) -> None:
        self.owner = owner
        self.role = role
        self.name = name  # of a case or a tool
        self.definition = {} if definition is None else definition
        self.actions: list[Action] = []

    @cached_property
    def order(self) -> Order:
        return Order(self.actions)


class Binding(NamedTuple):
    """What an identifier of a `.ff.ts` file stands for, within the span where it is visible."""

    identifier: str
    meaning: Node
    visible: Span


@dataclass(eq=False, repr=False)
class Flow:
    """One flow, as every front end gives it: a definition, and what its container says about it.

    Nothing changes a flow once it is loaded, so many runs can share one, and all that is worked out about it is kept.
    """

    name: str
    source: Source
    definition: dict[str, Any]
    file: Path | None = None  # what was opened: the source itself, or the zip that holds it
    workflow_id: str | None = None
    schema_version: str = "1.0.0.0"
    connection_references: dict[str, Any] = field(default_factory=dict)  # as in clientdata
    child_flows: dict[str, Any] = field(default_factory=dict)  # name -> {workflowId, dslPath, …}
    parameter_values: dict[str, Any] = field(default_factory=dict)  # from the container; they win over defaults
    app_settings: dict[str, Any] | None = None  # Logic Apps Standard only
    stateless: bool = False  # a Logic Apps Standard workflow of that kind
    neighbours: list[Flow] = field(default_factory=list)  # the flows of the same container
    is_power_automate: bool = False  # its container says so; a bare definition does not
    # The flows that it can call, by id and by name in lower case. None unless a solution or a project was read.
    solution: dict[str, Flow] | None = None
    bindings: list[Binding] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)  # what the front end had to say

    def __post_init__(self) -> None:
        self.span = span_of(self.definition, Span(self.source, 0, 0))
        self.parameters = _object(self.definition, "parameters", self.span)
        self.actions: list[Action] = []  # at every depth, in the order written
        self.body = self._read_block(Block(None, definition=self.definition), self.span, depth=0)
        self.triggers = [
            Action(name, definition, f"trg_{number}", Block(None), self.span)
            for number, (name, definition) in enumerate(_objects(self.definition, "triggers", self.span), 1)
        ]
        self._by_key = {action.key: action for action in reversed(self.actions)}

    @property
    def trigger(self) -> Action | None:
        return self.triggers[0] if self.triggers else None

    @cached_property
    def start(self) -> Action:
        """The trigger that a local run begins with. A flow that has none is run as if by a request."""
        return self.trigger or Action("manual", {"type": "Request"}, "trg_1", Block(None), self.span)

    @cached_property
    def secure_data(self) -> SecureData:
        from dsl.secure_data import SecureData  # it reads the function catalogue, which listing flows does not need

        return SecureData(self)

    @cached_property
    def secure_parameters(self) -> list[str]:
        declared = self.parameters.items()
        return [str(name) for name, about in declared if str(member(about, "type")).lower().startswith("secure")]

    def action(self, name: str) -> Action | None:
        """Find an action ignoring case. The designer shows spaces where the definition has underscores."""
        key = name.lower()
        return self._by_key.get(key) or self._by_key.get(key.replace(" ", "_"))

    def _read_block(self, block: Block, around: Span, depth: int) -> Block:
        if depth > limits.ACTION_NESTING:
            problem = f"actions are nested more than {limits.ACTION_NESTING} levels deep"
            raise CompileError([Diagnostic("too-deep", problem, around, "Move the inner part to a child flow.")])
        for name, definition in _objects(block.definition, "actions", around):
            action = Action(name, definition, f"act_{len(self.actions) + 1}", block, around)
            self.actions.append(action)
            block.actions.append(action)
            action.blocks = [self._read_block(inner, action.span, depth + 1) for inner in _blocks_of(action)]
        return block


def name_key(name: str) -> str:
    """What all spellings of a name share: case does not count, and the designer shows underscores as spaces."""
    return name.lower().replace(" ", "_")


def member(value: Any, *path: str) -> Any:
    """Walk a definition by keys, ignoring their case. None if the way ends."""
    for key in path:
        if not isinstance(value, dict):
            return None
        if key not in value:
            key = _key_like(key, value)
        value = value.get(key)
    return value


def object_at(value: Any, *path: str) -> dict[str, Any]:
    """As `member`, but empty where there is no object."""
    found = member(value, *path)
    return found if isinstance(found, dict) else {}


def _key_like(key: str, members: dict[str, Any]) -> str:
    lowered = key.lower()
    for other in members:
        if other.lower() == lowered:
            return other
    return key


def _static_result(definition: dict[str, Any]) -> str | None:
    """The name of the static result that stands in for an action, if one is enabled."""
    setting = member(definition, "runtimeConfiguration", "staticResult")
    is_enabled = setting and str(member(setting, "staticResultOptions")).lower() == "enabled"
    return str(member(setting, "name")) if is_enabled else None


def _blocks_of(action: Action) -> Iterator[Block]:
    definition, span = action.definition, action.span
    if "actions" in definition or action.type in (SCOPE, IF, FOREACH, UNTIL):
        yield Block(action, definition=definition)
    if action.type is IF:
        yield Block(action, "else", definition=_object(definition, "else", span))
    if action.type is SWITCH:
        yield from (Block(action, "case", str(name), case) for name, case in _objects(definition, "cases", span))
        yield Block(action, "default", definition=_object(definition, "default", span))
    if isinstance(definition.get("tools"), dict):
        yield from (Block(action, "tool", str(name), tool) for name, tool in _objects(definition, "tools", span))


def _object(parent: dict[str, Any], key: str, around: Span) -> dict[str, Any]:
    value = parent.get(key) or {}
    if not isinstance(value, dict):
        raise _not_an_object(next(written for written in parent if written == key), around)
    return value


def _objects(parent: dict[str, Any], key: str, around: Span) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, value in _object(parent, key, around).items():
        if not isinstance(value, dict):
            raise _not_an_object(name, around)
        yield name, value


def _not_an_object(key: str, around: Span) -> CompileError:
    problem = f"{key} must be an object"
    return CompileError([Diagnostic("malformed-definition", problem, span_of(key, around), "Write it as { … }.")])


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
