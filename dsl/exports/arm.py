"""The workflows that an ARM template deploys, with the template's own `[…]` expressions resolved first."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dsl.diagnostics import Diagnostic
from dsl.exports.arm_expressions import Template
from dsl.exports.arm_functions import resource_id
from dsl.exports.documents import is_definition, parameter_values, text_at
from dsl.exports.reader import Document
from dsl.model import Flow, member, object_at
from dsl.source import Source
from flow_base.jsonc import read_json
from flow_base.suggest import listing

_WORKFLOW = "Microsoft.Logic/workflows"


def flows_in_template(document: Document, file_name: str) -> list[Flow]:
    template = Template(document.value, _values_from_parameter_file(document.file))
    found = list(_workflows(document.value, template))
    fallback_name = file_name if len(found) == 1 else ""
    flows = [_flow(resource, scope, document.source, fallback_name) for resource, scope in found]
    return [flow for flow in flows if flow]


def _values_from_parameter_file(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    files = [path.with_name(f"{path.stem}.parameters.json")]
    if path.name == "template.json":
        files.append(path.with_name("parameters.json"))
    values = next((parameter_values(read_json(file)) for file in files if file.is_file()), {})
    return {name: value for name, value in values.items() if value is not None}  # the portal exports nulls to fill in


def _workflows(parent: Any, template: Template) -> Iterator[tuple[Any, Template]]:
    resources = member(parent, "resources")
    if isinstance(resources, dict):  # language version 2.0 gives each resource a symbolic name
        resources = list(resources.values())
    for resource in resources if isinstance(resources, list) else ():
        if (text_at(resource, "type") or "").lower() == _WORKFLOW.lower():
            yield resource, template
        elif nested := object_at(resource, "properties", "template"):
            yield from _workflows(nested, _nested_scope(member(resource, "properties"), template))


def _nested_scope(deployment: dict[str, Any], outer: Template) -> Template:
    if (text_at(deployment, "expressionEvaluationOptions", "scope") or "").lower() != "inner":
        return outer
    return Template(member(deployment, "template"), _known_values(deployment, outer))


def _flow(resource: Any, template: Template, source: Source, fallback_name: str) -> Flow | None:
    properties = member(resource, "properties")
    template.parameters_read.clear()
    if isinstance(properties, str):  # Bicep's loadJsonContent() leaves the whole object in a variable
        properties, diagnostics = template.resolve(properties)
        diagnostics += _fixed_parameters(template)
        definition, values = member(properties, "definition"), parameter_values(properties)
    else:
        definition, diagnostics = template.resolve(member(properties, "definition"))
        diagnostics += _fixed_parameters(template)
        values = _known_values(properties, template)
    if not is_definition(definition):
        return None
    resource_name, unresolved = template.resolve(member(resource, "name") or "workflow")
    name = str(resource_name)
    if unresolved:
        name = fallback_name or name.strip("<>")
    return Flow(
        name,
        source,
        definition,
        workflow_id=resource_id(_WORKFLOW, str(resource_name)),
        parameter_values=values,
        diagnostics=diagnostics,
    )


def _fixed_parameters(template: Template) -> list[Diagnostic]:
    """Only a note, since a run loses nothing. But a flow that is written out no longer has these parameters."""
    if not template.parameters_read:
        return []
    names, first_place = listing(template.parameters_read), next(iter(template.parameters_read.values()))
    problem = f"template parameters are written out as fixed values, from their defaults or a parameter file: {names}"
    hint = "A deployment may set others. Put those in <template>.parameters.json, or make them parameters of the flow."
    return [Diagnostic("template-value", problem, first_place, hint, "info")]


def _known_values(properties: dict[str, Any], template: Template) -> dict[str, Any]:
    """A value that rests on a stand-in is left out, so that a run asks for it. Connections are never read locally."""
    known = {}
    for name, written in object_at(properties, "parameters").items():
        entry, unresolved = template.resolve(written)
        if name == "$connections" or not unresolved:
            known[name] = entry
    return parameter_values({"parameters": known})
