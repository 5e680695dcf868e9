"""Reading an awaited call: which action method it names, and its arguments."""

from __future__ import annotations

from typing import Any

from dsl.located import Text
from dsl.typescript import syntax
from dsl.typescript.actions import ACTION_METHODS, CONNECTOR_CALL, WEBHOOK_WITH_OPTIONS, ActionMethod
from dsl.typescript.unsupported import ADVICE, refusal, unsupported
from dsl.typescript.values import Escaping, Values
from flow_base.suggest import choices

_ESCAPING = {"data": Escaping.KEYS_AND_STRINGS, "definition": Escaping.NOWHERE}


def find_method(call: syntax.Invocation) -> ActionMethod:
    path, arguments = call.path, call.arguments
    if len(path) == 4 and path[:2] == ["ctx", "connectors"]:
        return CONNECTOR_CALL
    if path == ["ctx", "connectorWebhook"] and len(arguments) == 2 and isinstance(arguments[1], syntax.Object):
        return WEBHOOK_WITH_OPTIONS
    if len(path) == 2 and path[0] == "ctx" and path[1] in ACTION_METHODS:
        return ACTION_METHODS[path[1]]
    if len(path) == 2 and path[0] == "ctx" and isinstance(call.callee, syntax.Access):
        raise refusal(
            "unknown-method", f"ctx.{path[1]} is not an action", call.callee.key.span, choices(path[1], ACTION_METHODS)
        )
    if path and path[0] in ADVICE:
        raise unsupported(path[0], call.callee.span)
    if len(path) == 2 and path[1] in ACTION_METHODS:
        hint = f"Rename {path[0]}, here and in the method's parameters."
        raise refusal("unknown-method", "the context must be called ctx", call.callee.span, hint)
    hint = "Write await ctx.<action>('Name', …) or await ctx.connectors.<connector>.<Operation>('Name', { … })."
    raise refusal("unknown-method", "only the actions of ctx can be awaited", call.callee.span, hint)


def read_arguments(method: ActionMethod, call: syntax.Invocation, values: Values, given: dict[str, Any]) -> None:
    """Fill `given`, which after a mistake still holds the arguments before it."""
    usage = f"Write await {method.signature}."
    if method is CONNECTOR_CALL and isinstance(operation := call.callee, syntax.Access):
        given.update(connector=call.path[2], operation=values.lower(operation.key))
    arguments = values.context.at_most(len(method.parameters), call.arguments, f"ctx.{method.name}")
    for parameter, argument in zip(method.parameters, arguments, strict=False):
        if syntax.is_undefined(argument) and parameter.optional:
            continue
        value = values.lower(argument, escaping=_ESCAPING.get(parameter.kind, Escaping.KEYS))
        if parameter.kind == "word":
            value = _word(argument, value, parameter.name)
        elif parameter.kind in ("object", "definition") and not isinstance(value, dict):
            raise refusal("literal-required", f"the {parameter.name} must be an object literal", argument.span, usage)
        given[parameter.name] = value
    for parameter in method.parameters:
        if not (parameter.optional or parameter.name in given):
            raise refusal("wrong-arguments", f"ctx.{method.name} needs its {parameter.name}", call.span, usage)


def _word(argument: syntax.Expression, value: Any, what: str) -> Text:
    """A string that is known when the flow is compiled."""
    written = syntax.ungrouped(argument)
    if isinstance(value, Text) and (isinstance(written, syntax.String) or "@" not in value):
        return value
    hint = "It is part of the flow's structure, so it cannot be computed."
    raise refusal("literal-required", f"the {what} must be a string literal", argument.span, hint)
