"""Comparing values. Nothing is converted and nothing is truthy; text is ordered as a dictionary orders it."""

from __future__ import annotations

import operator
import unicodedata
from collections.abc import Callable

from flow_engine.functions.errors import FunctionError
from flow_engine.values import NUMBER_TYPES, Value, equal, identity, type_name

_NULLABLE = (type(None), str, list, dict)
# The Unicode collation order of the ASCII characters that come before the digits.
_PUNCTUATION = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_BASE_LETTERS: dict[int, str | None] = {ord(mark): chr(rank) for rank, mark in enumerate(_PUNCTUATION)}
_BASE_LETTERS |= dict.fromkeys(range(0x300, 0x370))  # accents
_BASE_LETTERS |= {ord("æ"): "ae", ord("œ"): "oe", ord("ø"): "o", ord("ł"): "l", ord("đ"): "d"}


def text_order(text: str) -> tuple[str, str, str]:
    """A sort key: letters decide first, then accents, and last of all case, with lower case first."""
    decomposed = unicodedata.normalize("NFD", text)
    folded = decomposed.casefold()
    return folded.translate(_BASE_LETTERS), folded, decomposed.swapcase()


def equals(value: Value, other: Value, *more: Value) -> bool:
    return equal(value, other) and (not more or all(equal(value, another) for another in more))


def strong_equals(value: Value, *others: Value) -> bool:
    for argument, other in enumerate(others, 1):
        if not _comparable(value, other):
            raise FunctionError(f"must have the type of the first, {type_name(value)}", argument)
    return equals(value, *others)


def _comparable(value: Value, other: Value) -> bool:
    if value is None or other is None:
        return type(value) in _NULLABLE and type(other) in _NULLABLE
    return type(value) is type(other) or (type(value) in NUMBER_TYPES and type(other) in NUMBER_TYPES)


def _comparison(holds: Callable[[Value, Value], bool]) -> Callable[[Value, Value], bool]:
    def compare(value: Value, other: Value) -> bool:
        kind = type(value)
        if kind in NUMBER_TYPES:
            if type(other) is kind:
                return holds(value, other)
            if type(other) not in NUMBER_TYPES:
                raise FunctionError("must be a number, as the first is", 1)
            return holds(identity(value), identity(other))
        if kind is not str:
            raise FunctionError("must be a number or a string", 0)
        if type(other) is not str:
            raise FunctionError("must be a string, as the first is", 1)
        return holds(text_order(value), text_order(other))

    return compare


greater = _comparison(operator.gt)
greater_or_equals = _comparison(operator.ge)
less = _comparison(operator.lt)
less_or_equals = _comparison(operator.le)
