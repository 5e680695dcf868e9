"""Cutting an expression into tokens.

Most of any expression is `name(`, `name('text')` and `?['key']`. Each is one token, which halves the parser's work.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from dsl.source import NOWHERE, Span

Locator: TypeAlias = Callable[[int, int], Span]  # from offsets in the string to its place in a file

NAME = r"(?:[^\W0-9]|\$)[\w$-]*+"
# Each group is named for its terminal in grammar.lark. The marks have the names that Lark gives them.
_TOKEN = rf"""
     (?P<COMMA>,) | (?P<RPAR>\))
    |(?P<REFERENCE>{NAME}\('[^']*+'\))
    |(?P<CALLEE>{NAME}\s*+\()
    |(?P<NAME>{NAME})
    |(?P<KEY>\?\['[^']*+'\])
    |(?P<STRING>'[^']*(?:''[^']*)*')
    |(?P<NUMBER>[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<QMARK>\?) | (?P<DOT>\.) | (?P<LPAR>\() | (?P<LSQB>\[) | (?P<RSQB>\])
    |(?P<STRAY>\S)
"""


class Token:
    """`type` is the grammar's terminal. `start` and `end` count within the whole string."""

    __slots__ = ("end", "locate", "start", "text", "type")

    def __init__(self, kind: str, text: str, start: int, end: int, locate: Locator) -> None:
        self.type = kind
        self.text = text
        self.start = start
        self.end = end
        self.locate = locate

    @property
    def span(self) -> Span:
        return self.locate(self.start, self.end)

    @property
    def is_call(self) -> bool:
        return self.type in ("CALLEE", "REFERENCE")

    @property
    def name(self) -> str:
        """The name of the function, if the token is a call."""
        return self.text.partition("(")[0].rstrip()


END = Token("$END", "", 0, 0, lambda start, end: NOWHERE)


def scan(text: str, start: int, end: int, locate: Locator) -> Iterator[Token]:
    """One token at a time, so that a huge text is refused at its first mistake."""
    for found in re.compile(_TOKEN, re.VERBOSE).finditer(text, start, end):
        yield Token(found.lastgroup or "", found[0], found.start(), found.end(), locate)
