"""Writing the actions that are one call of `ctx`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from dsl import action_types
from dsl.clientdata import DEFAULT_AUTHENTICATION
from dsl.generate.expressions import verbatim
from dsl.generate.layout import Code, call, member_access, quoted
from dsl.model import Action, Flow, member
from dsl.typescript.connectors import API_NAMES, LEGACY_CALL, LEGACY_WEBHOOK, flattened
from dsl.typescript.values import Verbatim

_CONNECTORS = {api: connector for connector, api in API_NAMES.items()}
ABSENT: Any = object()


class Invocation(NamedTuple):
    """`method` follows `ctx`. The arguments follow the action's name, and are JSON unless they are `CodeArgument`."""

    method: str
    arguments: list[Any]


class CodeArgument(NamedTuple):
    """An argument that is already code."""

    code: Code


class ConnectorCall(NamedTuple):
    """A connector's operation, as a call or a trigger gives it."""

    connector: str
    operation: str
    parameters: Any
    reference: Any
    authentication: Any


class CallWriter:
    def __init__(self, flow: Flow, child_names: dict[str, str]) -> None:
        self._authentication = DEFAULT_AUTHENTICATION if "$authentication" in flow.parameters else None
        self._child_names = child_names

    def write(self, action: Action, value: Callable[[Any], Code], careful: bool) -> Code | None:
        """None if the action has no method of its own."""
        inputs = action.definition.get("inputs", ABSENT)
        if action.type is action_types.COMPOSE:
            is_object = careful and isinstance(inputs, dict)
            invocation: Invocation | None = Invocation(
                ".compose", [CodeArgument(verbatim(inputs)) if is_object else inputs]
            )
        elif not isinstance(inputs, dict):
            return None
        elif action.type.connector in ("operation", "path"):
            invocation = self._connector(action, careful)
        else:
            invocation = self._built_in(action, {key: item for key, item in inputs.items() if key != "retryPolicy"})
        if invocation is None:
            return None
        arguments = list(invocation.arguments)
        while arguments and arguments[-1] is ABSENT:
            arguments.pop()
        codes = [_argument_code(each, value) for each in arguments]
        return call(f"await ctx{invocation.method}", quoted(action.name), *codes)

    def _built_in(self, action: Action, inputs: dict[str, Any]) -> Invocation | None:
        kind = action.definition.get("kind", "Http")

        def given(*keys: str) -> list[Any]:
            return [inputs.get(key, ABSENT) for key in keys]

        match action.type, inputs:
            case action_types.HTTP, _:
                options = {"method": inputs.get("method", "GET"), "url": inputs.get("uri")}
                return Invocation(".http", [options | {key: item for key, item in inputs.items() if key != "uri"}])
            case action_types.RESPONSE, _:
                return Invocation(
                    ".response", [*given("statusCode", "body", "headers", "schema"), ABSENT if kind == "Http" else kind]
                )
            case action_types.WAIT, {"interval": {"count": count, "unit": unit}}:
                return Invocation(".delay", [count, unit])
            case action_types.WAIT, {"until": {"timestamp": timestamp}}:
                return Invocation(".delayUntil", [timestamp])
            case action_types.WORKFLOW, {"host": {"workflowReferenceName": str(reference)}}:
                return Invocation(
                    ".callWorkflow", [self._child_names.get(reference, reference), *given("body", "headers")]
                )
            case action_types.TABLE, {"format": "CSV" | "HTML" as table_format}:
                return Invocation(f".create{table_format.capitalize()}Table", given("from", "columns"))
            case action_types.EXPRESSION, _:
                return Invocation(".expression", [kind, inputs])
        method, *keys = _POSITIONAL.get(action.type, ("",))
        return Invocation(method, given(*keys)) if method else None

    def _connector(self, action: Action, careful: bool) -> Invocation | None:
        found = self.operation(action)
        if found is None:
            return None
        connector, operation, parameters, *rest = found
        if action.type.connector == "operation" and isinstance(parameters, dict):
            parameters = CodeArgument(verbatim(parameters)) if careful else _nested(_kept_whole(parameters))
        if action.type.connector == "operation" and action.type.webhook:
            return Invocation(".connectorWebhook", [connector, operation, parameters, *rest])
        return Invocation(f".connectors{member_access(connector)}{member_access(operation)}", [parameters, *rest])

    def operation(self, action: Action) -> ConnectorCall | None:
        inputs = action.definition.get("inputs")
        if not isinstance(inputs, dict):
            return None
        authentication = inputs.get("authentication")
        authentication = ABSENT if authentication == self._authentication else authentication
        host: Any = inputs.get("host")
        match host:
            case {"operationId": str(operation)} if (reference := _reference_in(host)) is not None:
                connector = _connector_name(str(host.get("apiId") or re.sub(r"[_-]\d+$", "", reference)))
                return ConnectorCall(connector, operation, inputs.get("parameters", {}), reference, authentication)
            case {"connection": {"name": str(expression)}}:
                legacy = {"connectionExpression": expression, **({"hostApi": host["api"]} if "api" in host else {})}
                legacy |= {
                    key: item for key, item in inputs.items() if key not in ("host", "authentication", "retryPolicy")
                }
                named = re.search(r"\['([^']+?)(?:[_-]\d+)?'\]\??\['connectionId'\]", expression)
                operation = member(action.definition, "metadata", "flowSystemMetadata", "swaggerOperationId")
                operation = operation or inputs.get("operationId") or inputs.get("method") or "subscribe"
                parameters = {LEGACY_WEBHOOK if action.type.webhook else LEGACY_CALL: legacy}
                return ConnectorCall(
                    _connector_name(named[1] if named else "connection"),
                    str(operation),
                    parameters,
                    ABSENT,
                    authentication,
                )
        return None


_POSITIONAL = {
    action_types.TERMINATE: (".terminate", "runStatus", "runError"),
    action_types.PARSE_JSON: (".parseJson", "content", "schema"),
    action_types.SELECT: (".select", "from", "select"),
    action_types.QUERY: (".filter", "from", "where"),
    action_types.JOIN: (".join", "from", "joinWith"),
}


def _argument_code(argument: Any, value: Callable[[Any], Code]) -> Code:
    if argument is ABSENT:
        return "undefined"
    return argument.code if isinstance(argument, CodeArgument) else value(argument)


def _reference_in(host: dict[str, Any]) -> str | None:
    """Exports have the first spelling, and the designer's code view the others."""
    spellings = ("connectionName", "connection", "connectionReferenceName")
    return next((host[key] for key in spellings if isinstance(host.get(key), str)), None)


def _connector_name(api_id: str) -> str:
    api = api_id.rpartition("/")[2].removeprefix("shared_")
    return _CONNECTORS.get(api, api)


def _kept_whole(parameters: dict[str, Any]) -> dict[str, Any]:
    """Mark each parameter whose value is an object that the compiler would otherwise take apart."""
    return {
        path: value if dict(flattened({path: value})) == {path: value} else Verbatim(value)
        for path, value in parameters.items()
    }


def _nested(parameters: dict[str, Any]) -> dict[str, Any]:
    """Slash paths as nested objects, in each group where flattening gives them back."""
    groups: dict[str, dict[str, Any]] = {}
    for path, value in parameters.items():
        groups.setdefault(path.partition("/")[0], {})[path] = value
    nested: dict[str, Any] = {}
    for head, group in groups.items():
        inner = {path.partition("/")[2]: value for path, value in group.items()}
        candidate = {head: _nested(inner)} if len(inner) > 1 else group
        nested |= candidate if dict(flattened(candidate)) == group else group
    return nested
