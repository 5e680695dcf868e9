"""What a flow takes from the other files of its solution: its display name, and environment variables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from dsl.exports.bundles import Bundle
from dsl.exports.documents import text_at, typed_setting
from dsl.model import Flow, member
from flow_base.jsonc import parse_json

_VARIABLES = "environmentvariabledefinitions/*/"
_ATTRIBUTE = re.compile(r'\s(\w+)="([^"]*)"')


def apply_solution(bundle: Bundle, flows: list[Flow]) -> None:
    xml = "".join(source.text for source in bundle.sources("customizations.xml", "workflows/*.data.xml"))
    names = {tag.get("workflowid", "").strip("{}").lower(): tag.get("name") for tag, _ in _elements(xml, "Workflow")}
    variables = _environment_variables(bundle, xml)
    for flow in flows:
        flow.is_power_automate = True
        flow.name = (flow.workflow_id and names.get(flow.workflow_id)) or flow.name
        for name, declaration in flow.parameters.items():
            schema_name = (text_at(declaration, "metadata", "schemaName") or "").lower()
            if schema_name in variables:
                flow.parameter_values[str(name)] = typed_setting(variables[schema_name], declaration)


def variable_names(bundle: Bundle) -> set[str]:
    """The schema names of a solution's environment variables, in lower case, whether they have a value or not."""
    xml = "".join(source.text for source in bundle.sources("customizations.xml", _VARIABLES + "*.xml"))
    return {name.lower() for name in re.findall(r'<environmentvariabledefinition\s[^<>]*?schemaname="([^"]*)"', xml)}


def _environment_variables(bundle: Bundle, customizations: str) -> dict[str, Any]:
    """Each variable's current value, else its default, by its schema name in lower case."""
    xml = customizations + "".join(source.text for source in bundle.sources(_VARIABLES + "*.xml"))
    variables = {
        tag.get("schemaname", "").lower(): _unescaped(default)
        for tag, content in _elements(xml, "environmentvariabledefinition")
        for _, default in _elements(content, "defaultvalue")
    }
    for name in bundle.find(_VARIABLES + "environmentvariablevalues.json"):
        source = bundle.source(name)
        value = member(parse_json(source.text, source.name), "environmentvariablevalues", "environmentvariablevalue")
        if member(value, "value") is not None:
            variables[name.split("/")[-2].lower()] = member(value, "value")
    return variables


def _elements(xml: str, name: str) -> Iterator[tuple[dict[str, str], str]]:
    """The attributes and content of each such element. No parser: the file can be huge, and we need a few tags."""
    for piece in xml.split(f"</{name}>")[:-1]:
        if openings := list(re.finditer(rf'<{name}((?:\s+[\w:]+="[^"<]*")*+)\s*>', piece)):
            attributes = {key.lower(): _unescaped(value) for key, value in _ATTRIBUTE.findall(openings[-1][1])}
            yield attributes, piece[openings[-1].end() :]


def _unescaped(xml: str) -> str:
    from html import unescape  # its tables are big, and most exports have no use for them

    return unescape(xml)
