"""Saying why an expression does not parse, and what to try."""

from __future__ import annotations

from dsl.expression.scanner import Token
from dsl.source import Span

_APOSTROPHE = "Close the text with '. Write '' for an apostrophe."
_STRAY_HINTS = {
    '"': "Text takes single quotes: 'text'.",
    "'": _APOSTROPHE,
    "@": "Only the first character of an expression is @.",
    "{": "There are no object literals; use json('{…}').",
    ";": "Separate arguments with commas.",
    **dict.fromkeys("‘’“”`´", "Text takes straight single quotes: 'text'."),
    **dict.fromkeys("+-*/%&|<>=!^:", "There are no operators; use functions such as add(), equals() and concat()."),
}


class MalformedError(Exception):
    def __init__(self, problem: str, hint: str, span: Span) -> None:
        self.problem = problem
        self.hint = hint
        self.span = span


def unexpected(token: Token, before: Token | None) -> MalformedError:
    written = token.name if token.is_call else token.text
    shown = written if written.isprintable() or len(written) > 1 else f"character U+{ord(written):04X}"
    span = token.locate(token.start, token.start + len(written))
    return MalformedError(f"unexpected {shown} in the expression", _hint(token, before), span)


def ends_early(last: Token) -> MalformedError:
    hint = "Look for a missing ), ] or argument."
    if last.type in ("DOT", "QMARK"):
        hint = "A property must follow, as in ?['name']."
    return MalformedError("the expression ends too early", hint, last.locate(last.end - 1, last.end))


def _hint(token: Token, before: Token | None) -> str:
    if token.type == "STRAY":
        return _STRAY_HINTS.get(token.text, "Delete it, or put it inside a text: 'text'.")
    if before is None:
        return "An expression starts with a function or a literal. Write @@ for a leading @."
    if token.is_call and before.type == "DOT":
        return f"A value has no methods. Give it to a function instead: {token.name}(value)."
    if before.type == "STRING" and token.type in ("NAME", "NUMBER") and before.end == token.start:
        return _APOSTROPHE
    if token.type in ("COMMA", "RPAR") and before.type in ("COMMA", "CALLEE"):
        return "Put an argument before it, or delete the extra comma."
    return "Look for a comma, bracket or quote too few or too many before it."
