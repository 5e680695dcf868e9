"""A copy of a flow with one part of an action set, added or removed. Actions that come or go are wired in or out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

from dsl.located import plain
from dsl.model import Action, Flow, name_key, object_at
from flow_base.errors import FlowscopeError
from flow_base.suggest import did_you_mean, listing

Operation: TypeAlias = Literal["set", "add", "remove"]

_ON_SUCCESS = frozenset({"succeeded"})


def with_part(flow: Flow, name: str, operation: Operation, path: Sequence[str | int], value: Any = None) -> Flow:
    """`set` replaces or creates, `add` inserts into a list or creates, and `remove` deletes. No path is the action."""
    copy = _copy(flow)
    action = find_action(copy, name)
    if path:
        _change(action.definition, operation, list(path), value, action.name)
    elif operation == "remove":
        _remove(action, copy)
    elif operation == "set":
        replacement = {"runAfter": action.definition["runAfter"]} if "runAfter" in action.definition else {}
        _siblings(action, copy)[action.name] = replacement | _as_action(value)
    else:
        raise FlowscopeError(f"{action.name} is already there.", "Give a path to add a part to it, or another name.")
    return _copy(copy)


def with_new_action(flow: Flow, name: str, definition: Any, *, after: str | None, before: str | None) -> Flow:
    """Put the action into the chain, directly after or before another one."""
    if (after is None) == (before is None):
        hint = "Give either after or before, with an action's name. To fill an empty block, set a path in it."
        raise FlowscopeError(f"It is not clear where {name} goes.", hint)
    copy = _copy(flow)
    neighbour = find_action(copy, after or before or "")
    if neighbour in copy.triggers:
        raise FlowscopeError(f"{neighbour.name} is the trigger.", "Give before, with the first action's name.")
    name = name.replace(" ", "_")
    if after is None:
        run_after = neighbour.definition.get("runAfter") or {}
        neighbour.definition["runAfter"] = {name: ["Succeeded"]}
    else:
        run_after = {neighbour.name: ["Succeeded"]}
        for follower in neighbour.parent.actions:
            if follower.run_after.get(neighbour.key) == _ON_SUCCESS:  # a handler of its failure stays with it
                _wait_instead(follower, neighbour, {name: ["Succeeded"]})
    siblings = _siblings(neighbour, copy)
    entries = list(siblings.items())
    position = list(siblings).index(neighbour.name) + (after is not None)
    entries.insert(position, (name, {"runAfter": run_after} | _as_action(definition)))
    siblings.clear()
    siblings.update(entries)
    return _copy(copy)


def action_or_trigger(flow: Flow, name: str) -> Action | None:
    keys = (name.lower(), name_key(name))
    return flow.action(name) or next((trigger for trigger in flow.triggers if trigger.key in keys), None)


def find_action(flow: Flow, name: str) -> Action:
    if action := action_or_trigger(flow, name):
        return action
    names = [each.name for each in (*flow.triggers, *flow.actions)]
    raise FlowscopeError(
        f"{flow.name} has no action named {name}.", did_you_mean(name, names) or f"It has {listing(names)}."
    )


def _copy(flow: Flow) -> Flow:
    return replace(flow, definition=plain(flow.definition))


def _siblings(action: Action, flow: Flow) -> dict[str, Any]:
    if action in flow.triggers:
        return object_at(flow.definition, "triggers")
    return object_at(action.parent.definition, "actions")


def _as_action(value: Any) -> dict[str, Any]:
    if not (isinstance(value, dict) and "type" in value):
        hint = 'Give a path to change a part, or a value like {"type": "Compose", "inputs": 1}.'
        raise FlowscopeError("A whole action is an object with a type.", hint)
    return value


def _remove(action: Action, flow: Flow) -> None:
    if action in flow.triggers:
        raise FlowscopeError(f"{action.name} is the trigger, which a flow needs.", "Set it to another one instead.")
    for follower in action.parent.actions:
        statuses = follower.run_after.get(action.key)
        if statuses is not None and "succeeded" not in statuses:
            problem = f"{follower.name} runs only when {action.name} does not succeed, and would then always run."
            raise FlowscopeError(problem, f"First remove {follower.name}, or set its runAfter.")
        if statuses:
            _wait_instead(follower, action, action.definition.get("runAfter") or {})
    del _siblings(action, flow)[action.name]


def _wait_instead(follower: Action, earlier: Action, others: dict[str, Any]) -> None:
    waits = {name: each for name, each in follower.definition["runAfter"].items() if name.lower() != earlier.key}
    follower.definition["runAfter"] = others | waits


def _change(holder: Any, operation: Operation, path: list[str | int], value: Any, place: str) -> None:
    """`place` is the way so far, for messages."""
    step, *rest = path
    if isinstance(holder, list) and isinstance(step, int):
        is_insertion = operation == "add" and not rest
        if not -len(holder) <= step < len(holder) + is_insertion:
            raise FlowscopeError(f"{place} has no item {step}.", f"Its length is {len(holder)}; count from 0.")
        if is_insertion:
            holder.insert(step, value)
            return
    elif isinstance(holder, dict) and isinstance(step, str):
        step = step if step in holder else next((key for key in holder if key.lower() == step.lower()), step)
        if step not in holder and (operation == "remove" or (rest and did_you_mean(step, holder))):
            hint = did_you_mean(step, holder) or f"It has {listing(holder)}."
            raise FlowscopeError(f"{place} has no {step}.", hint)
        if step in holder and operation == "add" and not rest:
            raise FlowscopeError(f"{place} already has {step}.", "Use set to replace it, or an index to add to a list.")
        holder.setdefault(step, {})
    else:
        kind = "a list" if isinstance(holder, list) else "an object" if isinstance(holder, dict) else "one value"
        raise FlowscopeError(f"{place} is {kind}, which has no part {step}.", "Set it whole, with a shorter path.")
    container: Any = holder
    if rest:
        inner_place = f"{place}[{step}]" if isinstance(step, int) else f"{place}.{step}"
        _change(container[step], operation, rest, value, inner_place)
    elif operation == "remove":
        del container[step]
    else:
        container[step] = value
