"""The facts about a flow that several rules need, gathered in one walk."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from dsl.action_types import INITIALIZE_VARIABLE, SET_VARIABLE, VARIABLE_WRITERS, ActionType
from dsl.expression.nodes import Call, Literal, Node, children, named_argument
from dsl.located import tree_of
from dsl.model import Action, Flow, member
from dsl.source import Span
from dsl.variable_types import VARIABLE_TYPES

# The keys of an action or a trigger under which strings are evaluated.
_EVALUATED = frozenset({"inputs", "expression", "foreach", "limit", "trackedProperties", "conditions", "splitOn"})
_POWER_AUTOMATE_TRIGGERS = ("button", "powerapp", "powerappv2", "powerpages", "skills", "virtualagent")


class Expression(NamedTuple):
    action: Action
    key: str  # of the action, such as "inputs"
    text: str
    tree: Node


class Use:
    """One call of a function."""

    def __init__(self, action: Action, key: str, call: Call) -> None:
        self.action = action
        self.key = key
        self.call = call

    @property
    def name(self) -> str | None:
        return named_argument(self.call)

    @property
    def name_span(self) -> Span:
        return self.call.arguments[0].span


class Variable:
    def __init__(self, name: str, type: str, declaration: dict[str, Any], action: Action) -> None:
        self.name = name
        self.type = type  # in lower case
        self.declaration = declaration
        self.action = action


class Assignment(NamedTuple):
    """An action giving a variable a whole new value."""

    variable: Variable
    holder: Any  # the object that has the `value`
    action: Action


class Survey:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.triggers_and_actions = (*flow.triggers, *flow.actions)
        self.expressions: list[Expression] = []
        self.calls: defaultdict[str, list[Use]] = defaultdict(list)  # by the function's name in lower case
        self.blocks = [flow.body, *(block for action in flow.actions for block in action.blocks)]
        self.by_key = {action.key: action for action in reversed(flow.actions)}
        self._by_type: defaultdict[ActionType, list[Action]] = defaultdict(list)
        for action in flow.actions:
            self._by_type[action.type].append(action)
        for action in self.triggers_and_actions:
            for key, value in action.definition.items():
                if key in _EVALUATED:
                    self._read(value, action, key)

    def of_type(self, *types: ActionType) -> list[Action]:
        return [action for kind in types for action in self._by_type.get(kind, ())]

    def uses(self, *functions: str) -> list[Use]:
        return [use for function in functions for use in self.calls.get(function, ())]

    @cached_property
    def is_power_automate(self) -> bool:
        """A bare definition gives itself away by what only that designer writes."""
        flow = self.flow
        has_its_trigger = str(flow.start.setting("kind")).lower() in _POWER_AUTOMATE_TRIGGERS
        has_its_calls = any(action.type.connector == "operation" for action in self.triggers_and_actions)
        return flow.is_power_automate or "$authentication" in flow.parameters or has_its_trigger or has_its_calls

    @property
    def is_standard(self) -> bool:
        return self.flow.app_settings is not None

    @property
    def has_preview_schema(self) -> bool:
        """The schema of 2015 had no `runAfter`: an action waited for whatever it read."""
        return "2015-08-01-preview" in str(self.flow.definition.get("$schema"))

    @cached_property
    def declarations(self) -> list[Variable]:
        return [variable for action in self.of_type(INITIALIZE_VARIABLE) for variable in _declared_by(action)]

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {variable.name.lower(): variable for variable in reversed(self.declarations)}

    @cached_property
    def writes(self) -> list[tuple[Action, str]]:
        """Each action that changes a variable, with that variable's name."""
        named = ((action, action.setting("inputs", "name")) for action in self.of_type(*VARIABLE_WRITERS))
        return [(action, name) for action, name in named if isinstance(name, str)]

    @cached_property
    def assignments(self) -> list[Assignment]:
        """Those of variables that are declared with a known type."""
        found = [Assignment(variable, variable.declaration, variable.action) for variable in self.declarations]
        for action, name in self.writes:
            if action.type is SET_VARIABLE and name.lower() in self.variables:
                found.append(Assignment(self.variables[name.lower()], action.setting("inputs"), action))
        return [each for each in found if each.variable.type in VARIABLE_TYPES]

    @cached_property
    def earlier(self) -> dict[Action, int]:
        """For each action that can start, the siblings that it waits for, however indirectly, as a set of bits."""
        earlier: dict[Action, int] = {}
        for block in self.blocks:
            for action in block.order.sorted:
                earlier[action] = 0
                for predecessor in action.needs:
                    earlier[action] |= earlier[predecessor] | self._bits[predecessor]
        return earlier

    @cached_property
    def off_the_success_path(self) -> set[Action]:
        """The actions that run only after something has failed."""
        skipped: set[Action] = set()
        for block in self.blocks:
            for action in block.order.sorted:
                needs = action.needs.items()
                is_met = all(("Skipped" if earlier in skipped else "Succeeded") in wanted for earlier, wanted in needs)
                if block.owner in skipped or not is_met:
                    skipped.add(action)
        return skipped

    @cached_property
    def _bits(self) -> dict[Action, int]:
        return {action: 1 << position for block in self.blocks for position, action in enumerate(block.actions)}

    def finishes_before(self, first: Action, second: Action) -> bool:
        """Whether `first` is, or lies in, something that `second` or a block around it waits for."""
        if first.parent is second.parent:  # as most are
            return self._waits_for(second, first)
        around_first = {outer.parent: outer for outer in (first, *first.enclosing())}
        for outer in (second, *second.enclosing()):
            if sibling := around_first.get(outer.parent):
                return self._waits_for(outer, sibling)
        return False

    def _waits_for(self, action: Action, sibling: Action) -> bool:
        # An action in a cycle has no order, and has been reported for that.
        return bool(self.earlier.get(action, -1) & self._bits[sibling])

    def _read(self, value: Any, action: Action, key: str) -> None:
        if isinstance(value, str):
            if "@" in value:
                self._read_tree(Expression(action, key, value, tree_of(value, action.span)))
        elif isinstance(value, dict):
            for name, item in value.items():
                if "@" in name:
                    self._read(name, action, key)
                self._read(item, action, key)
        elif isinstance(value, list):
            for item in value:
                self._read(item, action, key)

    def _read_tree(self, expression: Expression) -> None:
        self.expressions.append(expression)
        action, key, _, tree = expression
        pending = [tree]
        for node in pending:
            if type(node) is Call:
                self.calls[node.name.lower()].append(Use(action, key, node))
                pending += node.arguments
            elif type(node) is not Literal:
                pending += children(node)


def _declared_by(action: Action) -> Iterator[Variable]:
    entries = action.setting("inputs", "variables")
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(name := member(entry, "name"), str):
            yield Variable(name, str(member(entry, "type") or "").lower(), entry, action)
