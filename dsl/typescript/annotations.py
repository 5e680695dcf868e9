"""Applying a statement's tags to its action."""

from __future__ import annotations

from typing import Any

from dsl.action_types import action_type
from dsl.located import Members, Text, span_of
from dsl.typescript.context import Context
from dsl.typescript.tags import Tags

LONGEST_DESCRIPTION = 256
WHOLE_DESCRIPTION = "flowforgerDescription"
# tag -> the action's key
COPIED = {
    "runtimeConfig": "runtimeConfiguration",
    "operationOptions": "operationOptions",
    "trackedProperties": "trackedProperties",
    "metadata": "metadata",
}
_NAMING = {"action", "type"}  # the commonest tags, which leave the action's keys alone


def annotate(action: Members, tags: Tags, context: Context) -> None:
    if tags.values.keys() <= _NAMING:
        return
    type_name = str(action.get("type"))
    action.update({key: tags.get(tag) for tag, key in COPIED.items() if tag in tags.values})
    inputs = action.get("inputs")
    calls_out = isinstance(inputs, dict) and not action_type(type_name).is_local
    for tag, holder in (("retryPolicy", inputs), ("limit", action)):
        if tag not in tags.values or (tag, type_name) == ("limit", "Until"):
            continue
        if calls_out and holder is not None and isinstance(tags.get(tag), dict):
            holder[tag] = tags.get(tag)
        else:
            problem = f"@{tag} has no effect on this {type_name} action"
            context.warn("ignored-code", problem, tags.spans[tag], "Put it, as a JSON object, on an outside call.")
    if tags.get("paramsOmitted") and isinstance(inputs, dict) and inputs.get("parameters") == {}:
        del inputs["parameters"]
    if tags.get("typeCase", "").lower() == type_name.lower():
        action["type"] = tags.get("typeCase", "")
    if description := tags.get("description"):
        action["description"] = Text(description[:LONGEST_DESCRIPTION], span_of(description))
        if len(description) > LONGEST_DESCRIPTION:
            action["metadata"] = {**tags.get("metadata", {}), WHOLE_DESCRIPTION: description}
    apply_patch(action, tags.get("patch", {}))


def apply_patch(target: dict[str, Any], patch: dict[str, Any]) -> None:
    """Merge objects key by key, and remove the keys that are null. What has no counterpart is copied whole."""
    for key, value in patch.items():
        if value is None:
            target.pop(key, None)
        elif isinstance(value, dict) and isinstance(inner := target.get(key), dict):
            target[key] = Members(inner, span_of(inner))  # a copy, since a const may share it
            apply_patch(target[key], value)
        else:
            target[key] = value
