"""Finding the flows in one JSON document. Its shape says which container it is, whatever the file is called."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from dsl.exports.reader import Document, read_document
from dsl.located import plain
from dsl.model import Flow, member, object_at
from dsl.source import Source
from flow_base.errors import FlowscopeError
from flow_base.jsonc import parse_json

_FILE_NAME = re.compile(
    r"(?P<name>.+?)(?:-(?P<id>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))?"
    r"(?:\.(?:ir|workflow|definition|logicapp))?(?:\.\w+)?",
    re.IGNORECASE | re.DOTALL,
)
_NAMED_BY_THEIR_FOLDER = ("workflow.json", "definition.json")
_YES_AND_NO = {"yes": True, "true": True, "no": False, "false": False}


def flows_in_document(document: Document, settings: dict[str, Any] | None = None) -> list[Flow]:
    root, source = document.value, document.source
    name, workflow_id = _identity(document)
    if isinstance(member(root, "nodes"), list):
        from dsl.exports.ir import flow_in_ir

        flows = [flow_in_ir(document, name, settings or {})]
    elif isinstance(member(root, "resources"), list | dict):
        from dsl.exports.arm import flows_in_template

        flows = flows_in_template(document, name)
    else:
        flows = [flow for entry in entries_of(root) for flow in _flows_in_entry(entry, source, name, workflow_id)]
    for flow in flows:
        flow.diagnostics += [each for each in document.diagnostics if len(flows) == 1 or flow.span.covers(each.span)]
    return flows


def _identity(document: Document) -> tuple[str, str | None]:
    """A flow's name and id, as far as its file's name tells them."""
    *folders, file_name = document.source.name.replace("\\", "/").split("/")
    if document.file:
        folders = [document.file.parent.name]
    if file_name.lower() in _NAMED_BY_THEIR_FOLDER and folders and folders[-1]:
        return folders[-1], None
    match = _FILE_NAME.fullmatch(file_name)
    if match is None:
        return "flow", None
    return match["name"], match["id"].lower() if match["id"] else None


def entries_of(root: Any) -> list[Any]:
    """A management API answers with one flow, or with a list of them under `value`."""
    listed = root if isinstance(root, list) else member(root, "value")
    return listed if isinstance(listed, list) else [root]


def _flows_in_entry(entry: Any, source: Source, name: str, workflow_id: str | None) -> Iterator[Flow]:
    if clientdata := _clientdata(entry):
        name, workflow_id = text_at(entry, "name") or name, text_at(entry, "workflowid")
        inner = read_document(Source(f"{source.name}/{name}.json", clientdata), reformat=True)
        source, entry = inner.source, inner.value
    holder = member(entry, "properties") if member(entry, "properties", "definition") else entry
    definition = member(holder, "definition") or entry
    if not is_definition(definition):
        return
    resource_name, resource_id = text_at(entry, "name"), text_at(entry, "id")
    if resource_id and "/flows/" in resource_id:  # Power Automate's resources are named by their GUID
        resource_id = resource_name
    is_bare = definition is entry  # then its `parameters` are declarations, not values
    values = {} if is_bare else {**values_in(entry, "$connections"), **parameter_values(holder)}
    kind = text_at(entry, "kind") or ""
    is_standard = holder is entry and (bool(kind) or "appsetting(" in source.text)
    has_references = isinstance(member(holder, "connectionReferences"), dict)
    yield Flow(
        text_at(holder, "displayName") or resource_name or name,
        source,
        definition,
        workflow_id=workflow_id or resource_id,
        schema_version=text_at(entry, "schemaVersion") or Flow.schema_version,
        connection_references=_connection_references(holder),
        parameter_values=values,
        app_settings={} if is_standard else None,
        is_power_automate=has_references and "Microsoft.Logic/" not in (text_at(entry, "type") or ""),
        stateless=kind.lower() == "stateless",
    )


def _clientdata(entry: Any) -> str | None:
    """A row of Dataverse's workflow table holds the flow as text, and so does that column copied with its quotes."""
    if isinstance(entry, str) and entry.startswith('{"properties"'):
        return entry
    return text_at(entry, "clientdata")


def is_definition(value: Any) -> bool:
    has_parts = isinstance(value, dict) and any(isinstance(value.get(key), dict) for key in ("triggers", "actions"))
    return has_parts or (text_at(value, "$schema") or "").endswith("workflowdefinition.json#")


def text_at(value: Any, *path: str) -> str | None:
    found = member(value, *path)
    return str(found) if isinstance(found, str) else None


def parameter_values(holder: Any) -> dict[str, Any]:
    parameters = object_at(holder, "parameters")
    return values_in(parameters, *parameters)


def values_in(parameters: dict[str, Any], *names: str) -> dict[str, Any]:
    """Unwrap the named members, which are written `{"value": …}`."""
    given = ((name, parameters.get(name)) for name in names)
    return {str(name): plain(entry["value"]) for name, entry in given if isinstance(entry, dict) and "value" in entry}


def typed_setting(value: Any, declaration: Any) -> Any:
    """Settings are stored as text, whatever the type of the parameter that they fill."""
    kind = (text_at(declaration, "type") or "string").lower()
    if not isinstance(value, str) or kind.endswith("string"):
        return value
    if kind.startswith("bool"):
        return _YES_AND_NO.get(value.lower(), value)
    try:
        return parse_json(value, "a setting")
    except FlowscopeError:
        return value


def _connection_references(holder: Any) -> dict[str, Any]:
    """Packages have an older shape, which is turned into that of clientdata."""
    references = dict(object_at(holder, "connectionReferences"))
    for name, reference in references.items():
        if api := text_at(reference, "id"):
            references[name] = {
                "runtimeSource": (text_at(reference, "source") or "embedded").lower(),
                "connection": {"name": text_at(reference, "connectionName") or name},
                "api": {"name": api.rpartition("/")[2]},
            }
    return references
