"""Reading a definition's string: plain text, one `@expression`, or text with `@{…}` in it.

Parsing never raises. What does not parse becomes an `Invalid` node, which the checker reports and a run fails on.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from dsl.expression.nodes import Call, Interpolation, Invalid, Literal, Node, Select, children
from dsl.grammars import load_parser
from dsl.source import NOWHERE, Source, Span
from flow_base import limits

Locator: TypeAlias = Callable[[int, int], Span]  # from offsets in the string to its place in a file

_KEYWORDS = {"true": True, "false": False, "null": None}
_OPENING = r"@?@\{"
_UP_TO_CLOSING = r"(?:[^'}]|'[^']*')*+\}"


class _MalformedError(Exception):
    def __init__(self, problem: str, hint: str, start: int, end: int) -> None:
        self.problem, self.hint, self.start, self.end = problem, hint, start, end


def parse_string(text: str, locate: Locator | None = None) -> Node:
    if locate is None:
        source = Source("<expression>", text)

        def locate(start: int, end: int) -> Span:
            return Span(source, start, end)

    if text.startswith("@@"):
        return Literal(text[1:], locate(0, len(text)))
    if len(text) > 1 and text[0] == "@" and text[1] != "{":
        return _parse(text, 1, len(text), locate)
    return _interpolate(text, locate)


def _interpolate(text: str, locate: Locator) -> Node:
    parts: list[str | Node] = []
    plain, position = "", 0
    while opening := re.compile(_OPENING).search(text, position):
        plain += text[position : opening.start()]
        position = opening.end()
        if opening[0] == "@@{":
            plain += "@{"
            continue
        inside = re.compile(_UP_TO_CLOSING).match(text, position)
        if inside is None:
            hint = "Close it with }, or write @@{ for the text @{."
            return Invalid(text, "@{ is never closed", hint, locate(*opening.span()))
        node = _parse(text, position, inside.end() - 1, locate)
        if isinstance(node, Invalid):
            return node
        parts += [plain, node] if plain else [node]
        plain, position = "", inside.end()
    plain += text[position:]
    whole = locate(0, len(text))
    return Interpolation([*parts, plain] if plain else parts, whole) if parts else Literal(plain, whole)


def _parse(text: str, start: int, end: int, locate: Locator) -> Node:
    try:
        tree = _build(text[start:end])
        _place(tree, start, locate, depth=0)
    except _MalformedError as error:
        return Invalid(text, error.problem, error.hint, locate(start + error.start, start + error.end))
    return tree


def _build(expression: str) -> Node:
    try:
        tree: Any = _parser().parse(expression)
    except UnexpectedCharacters as error:
        at = error.pos_in_stream or 0
        hint = {
            '"': "Text takes single quotes: 'text'.",
            "'": "Close the text with '. Write '' for an apostrophe.",
            "@": "Only the first character of an expression is @.",
            "{": "There are no object literals; use json('{…}').",
        }.get(error.char, "There are no operators; use functions such as add(), equals() and concat().")
        raise _MalformedError(f"unexpected {error.char} in the expression", hint, at, at + 1) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            size = len(expression.rstrip())
            hint = "Look for a missing ), ] or argument."
            raise _MalformedError("the expression ends too early", hint, max(size - 1, 0), size) from None
        hint = "Look for a missing comma, bracket or quote before it."
        raise _MalformedError(f"unexpected {error.token} in the expression", hint, *_span(error.token)[1:]) from None
    return tree  # type: ignore[no-any-return]


def _place(node: Node, shift: int, locate: Locator, depth: int) -> None:
    _, start, end = node.span
    if depth > limits.EXPRESSION_NESTING:
        problem = f"the expression is nested more than {limits.EXPRESSION_NESTING} levels deep"
        raise _MalformedError(problem, "Split it over several Compose actions.", start, end)
    node.span = locate(shift + start, shift + end)
    for child in children(node):
        _place(child, shift, locate, depth + 1)


def _span(first: Token | Node, last: Token | None = None) -> Span:
    """Offsets within the expression; `_place` moves them into the file."""
    start = first.start_pos if isinstance(first, Token) else first.span.start
    end = (last or first).end_pos  # type: ignore[union-attr]
    return Span(NOWHERE.source, start or 0, end or 0)


class _TreeBuilder:
    def string(self, parts: list[Token]) -> Node:
        return Literal(parts[0][1:-1].replace("''", "'"), _span(parts[0]))

    def number(self, parts: list[Token]) -> Node:
        spelling, span = str(parts[0]), _span(parts[0])
        value: int | float = float(spelling)
        fits = math.isfinite(value)
        if spelling.lstrip("+-").isdigit():
            fits = len(spelling) < 100 and -(2**63) <= (value := int(spelling)) < 2**63
        if not fits:
            raise _MalformedError("the number does not fit in 64 bits", "Use decimal('…').", *span[1:])
        return Literal(value, span, spelling)

    def keyword(self, parts: list[Token]) -> Node:
        word, span = parts[0], _span(parts[0])
        if word.lower() not in _KEYWORDS:
            hint = f"Write '{word}' for text, variables('{word}') for a variable, or @@ for a leading @."
            raise _MalformedError(f"{word} is neither a literal nor a function call", hint, *span[1:])
        return Literal(_KEYWORDS[word.lower()], span)

    def call(self, parts: list[Any]) -> Node:
        return Call(str(parts[0]), parts[1:-1], _span(parts[0], parts[-1]))

    def member(self, parts: list[Any]) -> Node:
        target, safe, name = parts
        return Select(target, Literal(str(name), _span(name)), safe is not None, True, _span(target, name))

    def index(self, parts: list[Any]) -> Node:
        target, safe, key, closing = parts
        return Select(target, key, safe is not None, False, _span(target, closing))


@cache
def _parser() -> Lark:
    return load_parser(Path(__file__).with_name("grammar.lark"), transformer=_TreeBuilder())
