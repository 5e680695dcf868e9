"""Variables: the type that a declaration gives one, and the action that each way of changing it becomes."""

from __future__ import annotations

import re
from typing import Any

from dsl.expression.nodes import Node
from dsl.located import Members, Text, tree_of
from dsl.typescript import syntax
from dsl.typescript.context import Context, Variable
from dsl.typescript.inference import type_of
from dsl.typescript.tags import Tags
from dsl.typescript.unsupported import refusal
from dsl.typescript.values import Values

EMPTY_VALUES: dict[str, Any] = {"string": "", "integer": 0, "float": 0, "boolean": False, "array": [], "object": {}}
NAME_PREFIXES = {
    "InitializeVariable": "Initialize",
    "SetVariable": "Set",
    "IncrementVariable": "Increment",
    "DecrementVariable": "Decrement",
    "AppendToStringVariable": "Append",
    "AppendToArrayVariable": "Append_to",
}
_STEPS = {"+": "IncrementVariable", "-": "DecrementVariable"}
_SCALARS = {"string": "string", "number": "integer", "boolean": "boolean"}


class Change:
    """An action on one variable."""

    def __init__(self, type: str, identifier: syntax.Name, inputs: Members) -> None:
        self.type = type
        self.identifier = identifier
        self.inputs = inputs


def declare(declarator: syntax.Declarator, tags: Tags, values: Values) -> Members:
    """The entry of `variables` that the declarator stands for."""
    name, written, span = declarator.name, declarator.value, declarator.span
    context = values.context
    given = written is not None and not syntax.is_undefined(written)
    value = _value(written, tags, values) if written and given else None
    type_name = tags.get("varType") or _choose_type(declarator, tree_of(value, span), context)
    if type_name.lower() not in EMPTY_VALUES:
        raise refusal(
            "wrong-type",
            f"there is no variable type {type_name}",
            tags.spans["varType"],
            f"There are: {', '.join(EMPTY_VALUES)}.",
        )
    variable_name = tags.get("originalName") or Text(name.text, name.span)
    context.variables[name.text] = Variable(str(variable_name), type_name.lower())
    entry = Members({"name": variable_name, "type": type_name}, span)
    if given or written is None:
        entry["value"] = value if given else EMPTY_VALUES[type_name.lower()]
    return entry


def read_change(expression: syntax.Expression, tags: Tags, values: Values) -> Change | None:
    """The change that a statement makes to a variable, if it is that kind of statement."""
    match expression:
        case syntax.Unary(operator="++" | "--"):
            operator, target, value = expression.operator, expression.operand, None
        case syntax.Assignment():
            operator, target, value = expression.operator, expression.target, expression.value
        case syntax.Invocation(callee=syntax.Access(key=syntax.String(value="push")) as callee):
            if not (pushed := values.context.at_most(1, expression.arguments, ".push")):
                raise refusal("wrong-arguments", ".push() needs a value", expression.span, "Write .push(value).")
            operator, target, value = "push", callee.target, pushed[0]
        case _:
            return None
    name, variable = _target(syntax.ungrouped(target), values.context)
    if operator == "=" and variable.type in ("integer", "float"):
        match value:
            case syntax.Operation(operators=["+" | "-" as sign], operands=[syntax.Name(text=name.text), step]):
                operator, value = f"{sign}=", step
    type_name = _change_type(operator, name, variable)
    inputs = {
        "name": tags.get("varNameCase") or Text(variable.name, name.span),
        "value": _value(value, tags, values) if value else 1,
    }
    return Change(type_name, name, Members(inputs, expression.span))


def _target(target: syntax.Expression, context: Context) -> tuple[syntax.Name, Variable]:
    if not isinstance(target, syntax.Name):
        hint = "Build a changed copy with ctx.setProperty(object, key, value) in a Compose, then assign that."
        raise refusal("unsupported-syntax", "only a whole variable can be changed", target.span, hint)
    local = context.locals.get(target.text)
    if local and (local.kind == "item" or target.text not in context.variables):
        raise refusal(
            "not-a-variable",
            f"{target.text} is not a variable",
            target.span,
            "Only what let declares with a value can change.",
        )
    if target.text not in context.variables and target.text not in context.unreadable:
        raise context.unknown(target)
    return target, context.variables.get(target.text, Variable(target.text, ""))


def _change_type(operator: str, name: syntax.Name, variable: Variable) -> str:
    if operator in ("=", "push"):
        return "SetVariable" if operator == "=" else "AppendToArrayVariable"
    if operator not in ("+=", "-=", "++", "--"):
        hint = f"Compute it in a Compose, then write {name.text} = ctx.outputs('Name')."
        raise refusal("unsupported-syntax", f"{operator} has no equivalent in a flow", name.span, hint)
    if variable.type in ("integer", "float", ""):
        return _STEPS[operator[0]]
    if operator == "+=" and variable.type == "string":
        return "AppendToStringVariable"
    hint = f"Use {name.text}.push(value)." if variable.type == "array" else f"Declare it as let {name.text}: number."
    raise refusal("wrong-type", f"{operator} cannot change the {variable.type} variable {name.text}", name.span, hint)


def _value(expression: syntax.Expression, tags: Tags, values: Values) -> Any:
    value = values.lower(expression)
    if tags.get("valueArrayForm") == "createArrayString" and isinstance(value, list):
        return values.as_expression(value, expression.span)
    return value


def _choose_type(declarator: syntax.Declarator, value: Node, context: Context) -> str:
    name, annotation = declarator.name, declarator.annotation
    inferred, theirs = type_of(value, context), _flowforger_type(declarator)
    chosen = _annotated_type(annotation) or {"number": "integer", "any": theirs}.get(inferred, inferred)
    if chosen == "integer" and inferred == "float":
        chosen = "float"
    if chosen != theirs:
        problem = f"{name.text} is of type {chosen} here, but FlowForger would deploy it as {theirs}"
        context.warn_of_difference(problem, name.span, f"Write /** @varType {chosen} */ above it.")
    elif inferred == "any" and chosen == "object" and not annotation:
        problem = f"the type of {name.text} is not known, so it is an object variable"
        context.warn("unknown-variable-type", problem, name.span, f"Say which it is: let {name.text}: string = ….")
    return chosen


def _annotated_type(annotation: str) -> str | None:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    outermost = annotation
    for _ in range(8):
        outermost = re.sub(r"<[^<>]*>|\{[^{}]*\}", "~", outermost)
    if "[" in outermost or "Array~" in outermost:
        return "array"
    if re.search(r"Record~|\bobject\b|^~", outermost):
        return "object"
    return next((type_name for word, type_name in _SCALARS.items() if re.search(rf"\b{word}\b", outermost)), None)


def _flowforger_type(declarator: syntax.Declarator) -> str:
    """FlowForger goes by how the declaration is spelled."""
    annotation, value = declarator.annotation, declarator.value
    if "[]" in annotation or "Array<" in annotation:
        return "array"
    if annotation.startswith("Record<") or annotation == "object" or (annotation == "any" and value is None):
        return "object"
    if mentioned := next((type_name for word, type_name in _SCALARS.items() if word in annotation), None):
        return mentioned
    match value:
        case syntax.Number(text=text) | syntax.Unary(operator="-" | "+", operand=syntax.Number(text=text)):
            return "float" if "." in text else "integer"
        case None | syntax.String() | syntax.Template() | syntax.Name(text="null"):
            return "string"
        case syntax.Operation(operators=["+"], operands=[syntax.String(), _]):
            return "string"
        case syntax.Name(text="true" | "false"):
            return "boolean"
        case syntax.Array():
            return "array"
    return "integer" if isinstance(value, syntax.Operation | syntax.Unary) else "object"
