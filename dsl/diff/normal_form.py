"""A part of a definition with all that is only spelling made uniform, so that what is left is meaning.

`dsl.equivalence` knows the spellings that a `.ff.ts` file cannot keep apart. This adds those that it can: the
designer's metadata, defaults that are written out, the two ways to write a condition, and `a/b` keys against nested
objects. A null is dropped only among settings. In data it is a value: sent to Dataverse, it clears a column.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

from dsl.action_types import COMPOSE, COUNTERS, IF, UNTIL
from dsl.clientdata import BUILT_IN_PARAMETERS, DEFAULT_AUTHENTICATION
from dsl.conditions import condition_tree
from dsl.equivalence import essentials, meaning_of_tree
from dsl.expression.nodes import (
    Call,
    Invalid,
    Literal,
    Node,
    ObjectOf,
    map_children,
    named_argument,
    walk,
)
from dsl.expression.printer import format_value
from dsl.functions import find_function
from dsl.located import plain, tree_of
from dsl.model import Action, Flow, member

Names: TypeAlias = Mapping[str, str]  # from an action's key to the name that stands for it in a comparison

_UNTIL_LIMITS = {"count": "60", "timeout": "PT1H"}
_COMPARED_ELSEWHERE = ("triggers", "parameters")
_NOT_MEANING = ("$schema", "contentVersion", "metadata")
_DATA_INPUTS = ("value", "content", "from", "select")
_NAME_A_LOOP = ("items", "iterationindexes")


def settings_of(action: Action) -> dict[str, Any]:
    """An action or a trigger, without the actions inside it and without its runAfter."""
    settings = essentials(action.definition, with_actions=False) | unread_branches(action)
    settings.pop("metadata", None)
    settings.pop("runAfter", None)
    if action.type in (IF, UNTIL) and "expression" in settings:
        settings["expression"] = _condition(settings["expression"])
    if action.type is UNTIL and isinstance(limit := settings.get("limit"), dict):
        settings["limit"] = {key: value for key, value in limit.items() if str(value) != _UNTIL_LIMITS.get(key)}
    if action.type is not COMPOSE and isinstance(settings.get("inputs"), dict):
        settings["inputs"] = _inputs(action, settings["inputs"])
    if isinstance(settings.get("kind"), str):
        settings["kind"] = settings["kind"].lower()
    return {key: value for key, value in settings.items() if value != {} or (key, action.type) == ("inputs", COMPOSE)}


def unread_branches(action: Action) -> dict[str, Any]:
    """Branches that its type does not have, such as the cases of a misspelt Switch. They count as settings."""
    read = {"cases" if block.role == "case" else block.role for block in action.blocks}
    unread = [key for key in ("actions", "else", "default", "cases") if key not in read]
    return {key: plain(action.definition[key]) for key in unread if action.definition.get(key)}


def parameters_of(flow: Flow) -> dict[str, dict[str, Any]]:
    """Each declaration, by its name as written."""
    found = {}
    for name, written in flow.parameters.items():
        declared = plain(written) if isinstance(written, dict) else {"defaultValue": plain(written)}
        if name in BUILT_IN_PARAMETERS and not declared.get("defaultValue"):
            continue
        declared["type"] = str(declared.get("type", "")).lower()
        # Of its metadata, only the environment variable that fills it counts.
        schema_name = member(declared.pop("metadata", None), "schemaName")
        declared["metadata"] = {"schemaName": schema_name} if schema_name else {}
        found[name] = {key: value for key, value in declared.items() if value is not None}
    return found


def other_fields_of(flow: Flow) -> dict[str, Any]:
    """What a definition holds besides actions, triggers and parameters."""
    fields = essentials(flow.definition, with_actions=False)
    return {key: value for key, value in fields.items() if value and key not in (*_COMPARED_ELSEWHERE, *_NOT_MEANING)}


def flat_parameters(parameters: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """A connector's parameters as the designer writes them: `{"item": {"Title": 1}}` is `{"item/Title": 1}`."""
    flat: dict[str, Any] = {}
    for key, value in parameters.items():
        path = joined_key(prefix, key)
        if isinstance(value, dict) and value and not any("/" in inner for inner in value):
            flat |= flat_parameters(value, f"{path}/")
        else:
            flat[path] = value
    return flat


def joined_key(prefix: str, key: str) -> str:
    """An @ is doubled only at the start of a key: `{"item": {"@@odata.id": 1}}` is `{"item/@odata.id": 1}`."""
    return prefix + key[1:] if prefix and key.startswith("@@") else prefix + key


def meaning(value: Any, names: Names) -> Hashable:
    """Equal for two values exactly if they mean the same, each with the actions that it reads called by `names`."""
    if isinstance(value, dict):
        return frozenset((key, meaning(item, names)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(meaning(item, names) for item in value)
    return meaning_of_tree(with_names(tree_of(value), names))


def with_names(node: Node, names: Names) -> Node:
    """A copy in which each action is called by its entry in `names`, or else by its key."""
    renamed = map_children(node, lambda child: with_names(child, names))
    if isinstance(renamed, Call) and (key := action_read_by(renamed)):
        renamed.arguments[0] = Literal(names.get(key, key), renamed.arguments[0].span)
    return renamed


def action_read_by(call: Call) -> str | None:
    """The key of the action that a call names, such as the `a` of `body('A')`."""
    function = find_function(call.name)
    names_an_action = (function and function.reads == "action") or call.name.lower() in _NAME_A_LOOP
    name = named_argument(call) if names_an_action else None
    return name.lower() if name else None


def _condition(written: Any) -> Any:
    tree = condition_tree(written)
    # The expression language cannot spell these, and printing them with functions would hide how they were written.
    has_no_spelling = any(isinstance(node, Invalid | ObjectOf) for node in walk(tree))
    return written if has_no_spelling else format_value(tree)


def _inputs(action: Action, written: dict[str, Any]) -> dict[str, Any]:
    inputs = {key: value for key, value in written.items() if value is not None or key in _DATA_INPUTS}
    if action.type.connector and meaning(inputs.get("authentication"), {}) == meaning(DEFAULT_AUTHENTICATION, {}):
        del inputs["authentication"]
    if action.type in COUNTERS and meaning(inputs.get("value"), {}) == meaning(1, {}):
        del inputs["value"]
    if isinstance(method := inputs.get("method"), str) and method.isalpha():
        inputs["method"] = method.upper()
    if action.type.connector == "operation":
        parameters = inputs.get("parameters") or {}
        inputs["parameters"] = flat_parameters(parameters) if isinstance(parameters, dict) else parameters
        if isinstance(host := inputs.get("host"), dict) and "connectionReferenceName" in host:
            host.setdefault("connectionName", host["connectionReferenceName"])
            if host["connectionName"] == host["connectionReferenceName"]:
                del host["connectionReferenceName"]
    return inputs
