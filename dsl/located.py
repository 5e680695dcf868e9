"""JSON that remembers where it was written.

Every front end gives a definition in this form. It is ordinary JSON to whoever writes or compares it, while its
strings and objects carry their spans; `tree_of` turns any part into a tree that points into the user's own file.
"""

from __future__ import annotations

import re
from typing import Any

from dsl.expression.nodes import ArrayOf, Literal, Node, ObjectOf
from dsl.expression.parser import parse_string
from dsl.expression.scanner import Locator
from dsl.source import NOWHERE, Span

_ESCAPE = r"(?s)\\u[dD][89abAB]\w\w\\u\w{4}|\\u\{\w+\}|\\u\w{4}|\\x\w\w|\\."


class Text(str):
    """A string or an object's key. Its span includes the quotes; a compiler gives the tree that it printed."""

    __slots__ = ("span", "tree")
    span: Span
    tree: Node | None

    def __new__(cls, value: str, span: Span = NOWHERE, tree: Node | None = None) -> Text:
        text = super().__new__(cls, value)
        text.span, text.tree = span, tree
        return text


class Members(dict[str, Any]):
    """An object. The span of an action's object is the action's whole extent, from where a debugger should stop."""

    __slots__ = ("span",)

    def __init__(self, members: Any = (), span: Span = NOWHERE) -> None:
        super().__init__(members)
        self.span = span


def span_of(value: Any, around: Span = NOWHERE) -> Span:
    """Where the value was written. Numbers, arrays and generated parts have no place but the one around them."""
    span: Span = getattr(value, "span", NOWHERE)
    return around if span is NOWHERE else span


def tree_of(value: Any, around: Span = NOWHERE) -> Node:
    span = span_of(value, around)
    if isinstance(value, str):
        if isinstance(value, Text) and value.tree is not None:
            return value.tree
        if "@" not in value:
            return Literal(str(value), span)
        tree = parse_string(str(value), _locator(value, span))
        if isinstance(value, Text):
            value.tree = tree
        return tree
    if isinstance(value, dict):
        members = [(tree_of(key, span), tree_of(item, span_of(key, span))) for key, item in value.items()]
        return ObjectOf(members, span)
    if isinstance(value, list):
        return ArrayOf([tree_of(item, span) for item in value], span)
    return Literal(value, span)


def plain(value: Any) -> Any:
    """The same JSON in built-in types, with nothing evaluated or unescaped."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, str) else value


def span_within(text: str, span: Span, start: int, end: int) -> Span:
    """Where a piece of the string at `span` was written."""
    return _locator(text, span)(start, end)


def _locator(text: str, span: Span) -> Locator:
    """Map offsets in a string to the quoted literal that spells it. Computed text maps to the whole span."""
    written, first = span.text[1:-1], span.start + 1
    if written == text:
        return lambda start, end: Span(span.source, first + start, first + end)
    offsets, at, escape_at = [], 0, re.compile(_ESCAPE).match
    for character in text:
        offsets.append(first + at)
        if escape := escape_at(written, at):
            at = escape.end()
        elif written[at : at + 1] == character:
            at += 1
        else:
            return lambda start, end: span
    offsets.append(first + at)
    return lambda start, end: Span(span.source, offsets[start], offsets[min(end, len(text))])
