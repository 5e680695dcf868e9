"""Which expression gives each parameter of a call, in either style and under any of its names."""

from __future__ import annotations

from typing import Any, NamedTuple

from dsl.connectors.binding import BoundCall, bind, operation_of
from dsl.expression.nodes import Call, Interpolation, Literal, Node, ObjectOf
from dsl.model import Action, member

_ENCODERS = ("encodeuricomponent", "uricomponent")


class ParameterSource(NamedTuple):
    """The expression that gives a parameter."""

    node: Node
    path: tuple[str, ...] = ()  # where the parameter is in the node's value, if a whole object is computed


class WrittenCall(NamedTuple):
    """A call that is bound before anything is evaluated."""

    call: BoundCall  # whose arguments are nodes, or the text of a path's segment
    in_path: dict[str, Node]  # the expressions in its path, by the placeholder that stands for each

    def source_of(self, parameter: str) -> ParameterSource | None:
        found: Any = self.call.arguments
        steps = parameter.split("/")
        while steps and isinstance(found, dict):
            found = member(found, steps.pop(0))
        if isinstance(found, str):
            found = self.in_path.get(found) or Literal(found)
        return ParameterSource(found, tuple(steps)) if isinstance(found, Node) else None


def written_call(action: Action, connector: str) -> WrittenCall | None:
    inputs = _members_of(action.tree("inputs"))
    if not isinstance(inputs, dict):
        return None
    operation = operation_of(action)
    in_path: dict[str, Node] = {}
    if not operation:
        path, in_path = _with_placeholders(member(inputs, "path"))
        inputs = {**inputs, "method": _text_of(member(inputs, "method")), "path": path}
    call = bind(connector, operation, inputs)
    return WrittenCall(call, in_path) if call else None


def _with_placeholders(path: Any) -> tuple[str, dict[str, Node]]:
    """The path as text that can be matched with a route, and the expression that each placeholder in it stands for."""
    if not isinstance(path, Interpolation):
        return _text_of(path), {}
    text = ""
    expressions: dict[str, Node] = {}
    for position, part in enumerate(path.parts):
        if isinstance(part, str):
            text += part
        else:
            placeholder = f"\0{position}\0"
            expressions[placeholder] = _unencoded(part)
            text += placeholder
    return text, expressions


def _members_of(node: Node) -> Any:
    """An object that is written out becomes a dict, so that it can be bound as its value would be."""
    if not isinstance(node, ObjectOf):
        return node
    return {str(key.value): _members_of(value) for key, value in node.members if isinstance(key, Literal)}


def _unencoded(part: Node) -> Node:
    while isinstance(part, Call) and part.name.lower() in _ENCODERS and part.arguments:
        part = part.arguments[0]
    return part


def _text_of(node: Any) -> str:
    return str(node.value) if isinstance(node, Literal) else ""
