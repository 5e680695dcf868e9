"""Connector calls as the cloud spells them. A `.ff.ts` file may say `ListRows` and `top` for `ListRecords` and `$top`.

Only what leaves for the cloud is respelt. A run keeps the author's names, since its cassettes match on them.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from dsl.connectors.binding import BoundCall, connector_calls, newer_version, other_names
from dsl.located import Members, Text, span_of
from dsl.model import Flow


def with_cloud_names(flow: Flow) -> Flow:
    """The flow itself if nothing changes. An export is never changed: its names are the designer's."""
    if not flow.source.name.lower().endswith((".ts", ".ir.json")):
        return flow
    respelt: dict[int, Any] = {}  # by the identity of the inputs that they replace
    for action, connector, call in connector_calls(flow):
        inputs = action.definition.get("inputs")
        is_own_operation = call and action.type.connector == "operation" and call.connector == connector
        if call and is_own_operation and isinstance(inputs, dict) and (changed := _inputs(inputs, call)) != inputs:
            respelt[id(inputs)] = changed
    return replace(flow, definition=_replacing(flow.definition, respelt)) if respelt else flow


def _replacing(value: Any, replacements: dict[int, Any]) -> Any:
    if id(value) in replacements or not isinstance(value, dict):
        return replacements.get(id(value), value)
    return Members(((key, _replacing(item, replacements)) for key, item in value.items()), span_of(value))


def _inputs(inputs: dict[str, Any], call: BoundCall) -> dict[str, Any]:
    host, parameters = inputs.get("host"), inputs.get("parameters")
    written = host.get("operationId") if isinstance(host, dict) else None
    if not (isinstance(host, dict) and isinstance(written, str) and (name := _operation_id(written, call))):
        return inputs
    changed = Members(inputs, span_of(inputs))
    changed["host"] = {**host, "operationId": Text(name, span_of(written))}
    if isinstance(parameters, dict):
        changed["parameters"] = Members(_parameters(parameters, call), span_of(parameters))
    return changed


def _operation_id(written: str, call: BoundCall) -> str | None:
    """None for a name such as `GetEventsCalendarView`, which may be an older operation with other parameters."""
    entry = call.operation
    same_id = next((name for name in (entry.name, *entry.other_ids) if name.lower() == written.lower()), None)
    if same_id is None and written not in entry.aliases and newer_version(call.connector, written):
        return None
    return same_id or entry.name


def _parameters(given: dict[str, Any], call: BoundCall) -> dict[str, Any]:
    declared = [name.removesuffix("/*") for name, _ in call.operation.parameters]
    new_keys: dict[str, str | None] = {}  # None drops a second name for a parameter that is given already
    undeclared = [key for key in given if not any(_lies_in(key, name) for name in declared)]
    for name in declared:
        is_given = any(_lies_in(key, name) or _lies_in(name, key) for key in given)
        synonyms = call.table.synonyms.get(name, "").split()
        for other in synonyms if is_given else other_names(name, call.table):
            keys = [key for key in undeclared if _lies_in(key, other) and key not in new_keys]
            if other.lower() == "body":  # what lies under body/ is other parameters, not parts of this one
                keys = [key for key in keys if "/" not in key]
            new_keys |= {key: None if is_given else name + key[len(other) :] for key in keys}
            is_given = is_given or bool(keys)
    in_cloud_case = {name.lower(): name for name in declared}
    renamed = {}
    for key, value in given.items():
        if (new_key := new_keys.get(key, in_cloud_case.get(key.lower(), key))) is not None:
            renamed[key if new_key == key else Text(new_key, span_of(key))] = value
    return renamed


def _lies_in(key: str, path: str) -> bool:
    """Whether the key is that path or lies under it, ignoring case."""
    return f"{key.lower()}/".startswith(f"{path.lower()}/")
