"""Changes that a client makes to a run. Each is kept, so that it can be made again when the run is repeated."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass

from dsl.action_types import INITIALIZE_VARIABLE
from dsl.expression.nodes import Call, Node, Select, named_argument
from dsl.model import Action
from dsl.variable_types import fits
from flow_base.errors import FlowscopeError
from flow_engine.expressions.evaluation import evaluate
from flow_engine.expressions.references import outputs_of
from flow_engine.interpreter.run import Run
from flow_engine.journal.errors import ActionError
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import AnsweredBy, Record
from flow_engine.values import Value, describe, find_key, type_name

_SETTABLE = "A variable or an action's outputs can be changed, whole or in part: total, or Get_item.body.id."


@dataclass(frozen=True)
class SetVariable:
    name: str
    value: Value

    def apply(self, run: Run, at: Record) -> None:
        variable = at.frame.instance.variables[self.name.lower()]
        declared = variable.versions[-1].type
        variable.set(self.value, declared if fits(self.value, declared) else type_name(self.value), at.step)


@dataclass(frozen=True)
class SetOutputs:
    action: Action
    outputs: Value

    def apply(self, run: Run, at: Record) -> None:
        record = Moment.before(at).find(self.action)
        assert isinstance(record, Record)
        amended = copy(record)
        amended.outputs, amended.done, amended.amends = self.outputs, at.step, record
        amended.answered_by, amended.volatile = AnsweredBy.DEBUGGER, False
        record.frame.results[self.action] = amended


@dataclass(frozen=True)
class JumpOver:
    actions: frozenset[Action]

    def apply(self, run: Run, at: Record) -> None:
        run.bypassed |= self.actions

    def lands_on(self, record: Record) -> bool:
        """Variables are still initialised on the way, or nothing after could use them."""
        return record.action not in self.actions and record.action.type is not INITIALIZE_VARIABLE


Edit = SetVariable | SetOutputs | JumpOver


def assignment(target: Node, value: Value, moment: Moment, check_types: bool) -> Edit:
    """The edit that makes the expression `target` give `value`."""
    try:
        whole, path = _split(target, moment)
        function, name = (whole.name.lower(), named_argument(whole)) if isinstance(whole, Call) else ("", None)
        if name is not None and function == "variables":
            return _set_variable(name, path, value, moment, check_types)
        if name is not None and function in ("outputs", "body"):
            return _set_outputs(moment.action(name), ["body", *path] if function == "body" else path, value, moment)
    except ActionError as error:
        raise FlowscopeError(error.message, _SETTABLE) from None
    raise FlowscopeError("That cannot be changed.", _SETTABLE)


def _split(node: Node, moment: Moment) -> tuple[Node, list[Value]]:
    """What a row of selections starts from, and their keys."""
    path: list[Value] = []
    while isinstance(node, Select):
        key, container = evaluate(node.key, moment), evaluate(node.target, moment)
        is_slash_path = type(key) is str and type(container) is dict and find_key(container, key) is None
        path[:0] = key.split("/") if is_slash_path else [key]
        node = node.target
    return node, path


def _set_variable(name: str, path: list[Value], value: Value, moment: Moment, check_types: bool) -> Edit:
    variable, version = moment.variable(name)
    value = _with_part(variable.value_of(version), path, value)
    if check_types and not fits(value, version.type):
        problem = f"The variable '{variable.name}' is of type {version.type}, and cannot take {describe(value)}."
        raise FlowscopeError(problem, f"Give a value of type {version.type}.")
    return SetVariable(variable.name, float(value) if version.type == "float" and type(value) is int else value)


def _set_outputs(action: Action, path: list[Value], value: Value, moment: Moment) -> Edit:
    record = moment.find(action)
    if not isinstance(record, Record) or action.blocks:
        hint = "Go to a step after it, inside its loop if it has one. To stand in for it before it runs, mock it."
        raise FlowscopeError(f"{action.name} has no outputs of its own at this step.", hint)
    return SetOutputs(action, _with_part(outputs_of(record), path, value))


def _with_part(whole: Value, path: list[Value], part: Value) -> Value:
    if not path:
        return part
    key, *rest = path
    if type(key) is int and type(whole) is list and 0 <= key < len(whole):
        return [*whole[:key], _with_part(whole[key], rest, part), *whole[key + 1 :]]
    if type(key) is str and (whole is None or type(whole) is dict):
        members = whole or {}
        key = find_key(members, key) or key
        return {**members, key: _with_part(members.get(key), rest, part)}
    raise FlowscopeError(f"There is no {key!r} in {describe(whole)} to change.", _SETTABLE)


def jump(origin: Record, target: Action) -> JumpOver | None:
    """The edit that jumps ahead to a later action of this block, or of one around it in the same iteration."""
    passed: list[Action] = []
    for action in (origin.action, *origin.action.enclosing()):
        if action is not origin.action and action.type.is_loop:
            break
        order = action.parent.order.sorted
        later = order[order.index(action) :]
        if action is not origin.action:  # a block around the origin has begun already
            later.remove(action)
        if target in later:
            passed += later[: later.index(target)]
            return JumpOver(frozenset(each for each in passed if each.type is not INITIALIZE_VARIABLE))
        passed += later
    return None
