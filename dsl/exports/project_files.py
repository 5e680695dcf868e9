"""What a workflow takes from the other files of its Logic Apps Standard project: parameters and app settings."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from dsl.exports.bundles import Bundle
from dsl.exports.documents import typed_setting, values_in
from dsl.model import Flow, member, object_at
from flow_base.jsonc import parse_json

_WHOLE_SETTING = re.compile(r"@(?:(?:int|float|bool|json|string)\()?appsetting\('([^']*)'\)\)?\s*", re.IGNORECASE)
_INTERPOLATED_SETTING = re.compile(r"@\{appsetting\('([^']*)'\)\}", re.IGNORECASE)


def apply_project(bundle: Bundle, flows: list[Flow]) -> None:
    """A parameter that needs an app setting which the project lacks, or computes with one, is left without a value."""
    local = _first_json(bundle, "local.settings.json")
    settings = {} if member(local, "IsEncrypted") else object_at(local, "Values")
    parameters = object_at(_first_json(bundle, "parameters.json"))
    values = {}
    for name, value in values_in(parameters, *parameters).items():
        with suppress(KeyError):
            resolved = _with_settings(value, settings)
            if "appsetting(" not in str(resolved).lower():
                values[name] = typed_setting(resolved, parameters[name]) if resolved != value else value
    for flow in flows:
        flow.app_settings = settings
        flow.parameter_values = {**values, **flow.parameter_values}


def project_connections(bundle: Bundle) -> set[str]:
    """The names in a Standard project's connections.json, which has a group for each kind of connection."""
    groups = object_at(_first_json(bundle, "connections.json"))
    return {name for group in groups for name in object_at(groups, group)}


def _first_json(bundle: Bundle, name: str) -> Any:
    sources = map(bundle.source, bundle.find(name))
    return next((parse_json(source.text, source.name) for source in sources), None)


def _with_settings(value: Any, settings: dict[str, Any]) -> Any:
    """The value with its `appsetting()` calls replaced. Raises KeyError for a setting that the project lacks."""
    if isinstance(value, dict):
        return {key: _with_settings(item, settings) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_settings(item, settings) for item in value]
    if not isinstance(value, str):
        return value
    if whole := _WHOLE_SETTING.fullmatch(value):
        return settings[whole[1]]
    return _INTERPOLATED_SETTING.sub(lambda match: str(settings[match[1]] or ""), value)
