"""Writing a tree as the text that parses back to it."""

from __future__ import annotations

import re
from typing import Any

from dsl.expression.nodes import ArrayOf, Call, Interpolation, Invalid, Literal, Node, ObjectOf, Select, joined_text
from dsl.expression.scanner import NAME


def format_value(node: Node) -> Any:
    """The JSON that stands for the tree in a definition."""
    match node:
        case Literal(value=str(text)):
            return "@" + text if text.startswith("@") else text.replace("@{", "@@{")
        case Literal():
            return node.value
        case Interpolation():
            return _format_interpolation(node)
        case ObjectOf():
            return {format_value(key): format_value(value) for key, value in node.members}
        case ArrayOf():
            return [format_value(item) for item in node.items]
        case Invalid():
            return node.text
    return "@" + format_expression(node)


def format_expression(node: Node) -> str:
    """The text that follows `@`. What the expression language cannot spell is written with functions."""
    match node:
        case Call():
            return f"{node.name}({', '.join(map(format_expression, node.arguments))})"
        case Select():
            target = format_expression(node.target) + ("?" if node.safe else "")
            if node.dotted and isinstance(node.key, Literal) and _can_be_dotted(node.target, node.key.value):
                return f"{target}.{node.key.value}"
            return f"{target}[{format_expression(node.key)}]"
        case Literal():
            return node.spelling or _format_literal(node.value)
        case Interpolation():
            return format_expression(Call("concat", node.nodes()))
        case ArrayOf():
            return format_expression(Call("createArray", node.items)) if node.items else "json('[]')"
        case ObjectOf():
            text = "json('{}')"
            for key, value in node.members:
                text = f"setProperty({text}, {format_expression(key)}, {format_expression(value)})"
            return text
    return node.text.removeprefix("@")


def _can_be_dotted(target: Node, key: object) -> bool:
    """The key must be a name, and the dot must not read as a number's decimal point."""
    return isinstance(key, str) and bool(re.fullmatch(NAME, key)) and not isinstance(target, Literal)


def _format_literal(value: str | float | bool | None) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "null" if value is None else repr(value).lower()


def _format_interpolation(node: Interpolation) -> str:
    pieces = []
    parts = joined_text(node.parts)  # an escape depends on what stands beside it
    for position, part in enumerate(parts):
        if not isinstance(part, str):
            pieces.append("@{" + format_expression(part) + "}")
            continue
        # An @ that opens the string, or stands just before @{, would be read as an escape.
        text = part.replace("@{", "@@{")
        if position == 0 and part.startswith("@"):
            text = "@{'@'}" + part[1:].replace("@{", "@@{")
        pieces.append(re.sub(r"(@+)\Z", r"@{'\1'}", text) if position + 1 < len(parts) else text)
    return "".join(pieces)
