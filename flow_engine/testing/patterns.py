"""Comparing a value with what a case expects of it.

An object need only have the keys that are named, in any letter case, so that a case survives a new field. A list must
match whole and in order. An object whose keys are `MATCHERS` asks for something else.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from flow_base.located_yaml import Keys
from flow_base.strings import counted
from flow_base.suggest import did_you_mean
from flow_engine.journal.records import ABSENT
from flow_engine.outside.regexes import is_found
from flow_engine.testing.shapes import Mistake
from flow_engine.values import Value, equal
from flow_engine.values.selection import MissingError, Path, UnselectableError, locate

EACH, ANY_ORDER = "$each", "$anyOrder"
# With the type that each takes.
MATCHERS: dict[str, type] = {
    "$contains": object,
    "$matches": str,
    "$length": int,
    "$exactly": object,
    ANY_ORDER: list,
    EACH: list,
}
_TAKES = {str: "a regular expression, in quotes", int: "a whole number", list: "a list"}


class Difference(NamedTuple):
    keys: Keys  # into what was expected
    path: Path  # into the value
    expected: Any
    actual: Value  # `ABSENT` if there is nothing there
    wanted: str = "be"  # completes "It should …", before the expected value
    near: str | None = None  # a key that may have been meant


def differences(expected: Any, actual: Value, keys: Keys = (), path: Path = ()) -> Iterator[Difference]:
    if is_matcher(expected):
        for name, operand in expected.items():
            if name == EACH:
                yield from differences(operand, actual, (*keys, name), path)
            elif wanted := _unmatched(name, operand, actual):
                yield Difference((*keys, name), path, operand, actual, wanted)
    elif isinstance(expected, dict) and isinstance(actual, dict):
        for key, part in expected.items():
            found, steps = _member(actual, key)
            if found is ABSENT:
                near = did_you_mean(key, [*actual, *MATCHERS])
                yield Difference((*keys, key), (*path, key), part, ABSENT, near=near)
            else:
                yield from differences(part, found, (*keys, key), (*path, *steps))
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            yield Difference(keys, path, expected, actual, f"have {counted(len(expected), 'item')}, not {len(actual)}:")
            return
        for index, (part, item) in enumerate(zip(expected, actual, strict=True)):
            yield from differences(part, item, (*keys, index), (*path, index))
    elif actual is ABSENT or not equal(expected, actual):
        yield Difference(keys, path, expected, actual)


def fits(expected: Any, actual: Value) -> bool:
    return next(differences(expected, actual), None) is None


def is_matcher(expected: Any) -> bool:
    return isinstance(expected, dict) and bool(expected) and expected.keys() <= MATCHERS.keys()


def mistakes_in_pattern(expected: Any, keys: Keys) -> Iterator[Mistake]:
    if not isinstance(expected, dict | list):
        return
    parts = expected.items() if isinstance(expected, dict) else enumerate(expected)
    for key, part in parts:
        if key in MATCHERS and not is_matcher(expected):
            yield Mistake((*keys, key), "invalid-value", f"{key} cannot stand beside other keys", "Give it alone.")
        elif key in MATCHERS and not isinstance(part, MATCHERS[key]):
            yield Mistake((*keys, key), "invalid-value", f"{key} takes {_TAKES[MATCHERS[key]]}", None)
        elif key == "$matches" and (problem := _regex_problem(part)):
            hint = "Put a backslash before a bracket or a sign that means itself, or use $contains."
            yield Mistake((*keys, key), "invalid-value", f"this is no regular expression: {problem}", hint)
        elif key != "$exactly":
            yield from mistakes_in_pattern(part, (*keys, key))


def _regex_problem(pattern: str) -> str | None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return str(error)
    return None


def _unmatched(matcher: str, operand: Any, actual: Value) -> str | None:
    """What the value should do, if it does not."""
    match matcher, actual:
        case "$contains", str():
            return None if str(operand) in actual else "contain"
        case "$contains", _:
            return None if isinstance(actual, list) and any(fits(operand, item) for item in actual) else "contain"
        case "$matches", _:
            return None if isinstance(actual, str) and is_found(operand, actual) else "match"
        case "$length", _:
            return None if isinstance(actual, str | list) and len(actual) == operand else "have the length"
        case "$exactly", _:
            return None if equal(operand, actual) else "be exactly"
    return None if isinstance(actual, list) and _can_be_paired(operand, actual) else "hold, in any order,"


def _can_be_paired(expected: list[Any], items: list[Value]) -> bool:
    """Bipartite matching, since a loose pattern may take the item that a stricter one needs."""
    taken_by: dict[int, int] = {}

    def place(pattern: int, tried: set[int]) -> bool:
        free_first = sorted(range(len(items)), key=taken_by.__contains__)
        for item in free_first:
            if item not in tried and fits(expected[pattern], items[item]):
                tried.add(item)
                if item not in taken_by or place(taken_by[item], tried):
                    taken_by[item] = pattern
                    return True
        return False

    return len(expected) == len(items) and all(place(pattern, set()) for pattern in range(len(expected)))


def _member(members: dict[str, Value], key: str) -> tuple[Value, Path]:
    """A connector's parameters are written both as `item/Title` and as `item: {Title: …}`. Either finds either."""
    try:
        return locate(members, key)
    except (MissingError, UnselectableError):
        prefix = f"{key.lower()}/"
        under = {name[len(prefix) :]: item for name, item in members.items() if name.lower().startswith(prefix)}
        return under or ABSENT, (key,)
