"""Reading a definition's string: plain text, one `@expression`, or text with `@{…}` in it.

Parsing never raises. What does not parse becomes an `Invalid` node, which the checker reports and a run fails on.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedToken

from dsl.expression.mistakes import MalformedError, ends_early, unexpected
from dsl.expression.nodes import Call, Interpolation, Invalid, Literal, Node, Select, children
from dsl.expression.scanner import END, Locator, Token, scan
from dsl.grammars import load_parser
from dsl.source import Source, Span
from flow_base import limits

_KEYWORDS = {"true": True, "false": False, "null": None}
_OPENING = r"@?@\{"
_UP_TO_CLOSING = r"(?:[^'}]|'[^']*')*+\}"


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
            if "}" in text[position:]:
                hint = "Its } is inside a text, so look for a missing '. Write '' for an apostrophe."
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
    if not text[start:end].strip():
        hint = "Put one there, or write @@ for the text @."
        return Invalid(text, "the expression is empty", hint, locate(start - 1, start))
    try:
        tree = _build(scan(text, start, end, locate))
        if end - start > limits.EXPRESSION_NESTING:  # only then can it be too deep
            _check_depth(tree, depth=0)
    except MalformedError as error:
        return Invalid(text, error.problem, error.hint, error.span)
    return tree


def _build(tokens: Iterator[Token]) -> Node:
    feed: Callable[..., Node] = _parser().parse_interactive("").parser_state.feed_token
    last = None
    for token in tokens:
        try:
            feed(token)
        except UnexpectedToken:
            raise unexpected(token, last) from None
        last = token
    assert last is not None
    try:
        return feed(END, True)
    except UnexpectedToken:
        raise ends_early(last) from None


def _check_depth(node: Node, depth: int) -> None:
    if depth > limits.EXPRESSION_NESTING:
        problem = f"the expression is nested more than {limits.EXPRESSION_NESTING} levels deep"
        raise MalformedError(problem, "Split it over several Compose actions.", node.span)
    for child in children(node):
        _check_depth(child, depth + 1)


def _string_in(idiom: Token) -> Literal:
    """The string that stands before an idiom's closing bracket. It has no doubled quotes."""
    quote = idiom.text.index("'")
    return Literal(idiom.text[quote + 1 : -2], idiom.locate(idiom.start + quote, idiom.end - 1))


def _span_through(first: Node, last: Token) -> Span:
    source, start, _ = first.span
    return Span(source, start, last.span.end)


class _TreeBuilder:
    """One method for each rule of grammar.lark."""

    def start(self, parts: list[Node]) -> Node:
        return parts[0]

    def string(self, parts: list[Token]) -> Node:
        return Literal(parts[0].text[1:-1].replace("''", "'"), parts[0].span)

    def number(self, parts: list[Token]) -> Node:
        spelling, span = parts[0].text, parts[0].span
        value: int | float = float(spelling)
        fits = math.isfinite(value)
        if spelling.lstrip("+-").isdigit():
            fits = len(spelling) < 100 and -(2**63) <= (value := int(spelling)) < 2**63
        if not fits:
            raise MalformedError("the number does not fit in 64 bits", "Use decimal('…').", span)
        return Literal(value, span, spelling)

    def keyword(self, parts: list[Token]) -> Node:
        word, span = parts[0].text, parts[0].span
        if word.lower() not in _KEYWORDS:
            hint = f"Write '{word}' for text, variables('{word}') for a variable, or @@ for a leading @."
            raise MalformedError(f"{word} is neither a literal nor a function call", hint, span)
        return Literal(_KEYWORDS[word.lower()], span)

    def reference(self, parts: list[Token]) -> Node:
        return Call(parts[0].name, [_string_in(parts[0])], parts[0].span)

    def call(self, parts: list[Any]) -> Node:
        callee, *arguments, closing = parts
        if len(arguments) == 2:  # those that a comma follows come as one list
            arguments = [*arguments[0], arguments[1]]
        return Call(callee.name, arguments, callee.locate(callee.start, closing.end))

    def arguments(self, parts: list[Any]) -> list[Node]:
        earlier: list[Node] = parts[0] if len(parts) == 3 else []
        earlier.append(parts[-2])
        return earlier

    def member(self, parts: list[Any]) -> Node:
        target, *question_mark, _, name = parts
        return Select(target, Literal(name.text, name.span), bool(question_mark), True, _span_through(target, name))

    def index(self, parts: list[Any]) -> Node:
        target, *question_mark, _, key, closing = parts
        return Select(target, key, bool(question_mark), False, _span_through(target, closing))

    def keyed(self, parts: list[Any]) -> Node:
        target, key = parts
        return Select(target, _string_in(key), True, False, _span_through(target, key))


@cache
def _parser() -> Lark:
    return load_parser(Path(__file__).with_name("grammar.lark"), _TreeBuilder(), lexer="basic", keep_all_tokens=True)
