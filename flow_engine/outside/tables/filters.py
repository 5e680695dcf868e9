"""OData's `$filter`, parsed and made into a test of a row. What a comparison means is each service's own affair."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from lark import Lark, Token, Tree, UnexpectedInput

from dsl.grammars import load_parser
from flow_base import limits
from flow_base.strings import cut
from flow_engine.journal.tables import Column, Row
from flow_engine.outside.tables.calls import RefusedError, UnanswerableError, how_to_state
from flow_engine.outside.tables.cells import BOOLEANS, PLAIN_NUMBER, guid, iso_date
from flow_engine.values import Value, to_text

Test: TypeAlias = Callable[[Row], bool]
Getter: TypeAlias = Callable[[Row], Value]

OPERATORS: dict[str, Callable[[Value, Value], bool]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}
TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "contains": str.__contains__,
    "startswith": str.startswith,
    "endswith": str.endswith,
}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_WORDS = {"null": "null", "true": "boolean", "false": "boolean"}
_DEEPEST = 100


class Operand(NamedTuple):
    form: str  # "name", "text", "number", "guid", "date", "typed" (as in datetime'…'), "boolean" or "null"
    text: str  # without quotes


class Dialect(Protocol):
    """Each method gives a test, or raises what the service would answer."""

    def comparison(self, name: str, operator: str, operand: Operand) -> Test: ...

    def function(self, name: str, arguments: list[Operand]) -> Test: ...

    def allow(self, connective: str) -> None: ...


def compile_filter(text: str, dialect: Dialect) -> Test:
    return _compile(_parse(text), dialect, 0)


@cache
def _parser() -> Lark:
    return load_parser(Path(__file__).with_name("filter.lark"), maybe_placeholders=False)


@lru_cache(maxsize=64)
def _parse(text: str) -> Tree[Token]:
    if len(text) > limits.TABLE_FILTER_LENGTH:
        raise RefusedError(400, f"The filter is longer than {limits.TABLE_FILTER_LENGTH:,} characters.")
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        is_cut_short = getattr(getattr(error, "token", None), "type", "") == "$END"
        where = "it ends too soon" if is_cut_short else f"see character {(error.pos_in_stream or 0) + 1}"
        quotes = " A ' inside a text must be doubled." if text.count("'") % 2 else ""
        raise RefusedError(400, f'The filter "{cut(text, 200)}" is not valid: {where}.{quotes}') from None


def _compile(tree: Tree[Token], dialect: Dialect, depth: int) -> Test:
    if depth > _DEEPEST:
        raise RefusedError(400, f"The filter nests deeper than {_DEEPEST} levels.")
    if tree.data == "call":
        return dialect.function(str(tree.children[0]), [_operand(child) for child in tree.children[1:]])
    if tree.data == "comparison":
        return _comparison(tree, dialect, depth)
    dialect.allow({"either": "or", "both": "and", "negation": "not"}[tree.data])
    tests = [_compile(child, dialect, depth + 1) for child in tree.children if isinstance(child, Tree)]
    return _negated(tests[0]) if tree.data == "negation" else _joined(tests, either=tree.data == "either")


def _negated(test: Test) -> Test:
    return lambda row: not test(row)


def _joined(tests: list[Test], *, either: bool) -> Test:
    """By halves, so that a long list of alternatives needs no deep stack."""
    if len(tests) == 1:
        return tests[0]
    half = len(tests) // 2
    left, right = _joined(tests[:half], either=either), _joined(tests[half:], either=either)
    return (lambda row: left(row) or right(row)) if either else (lambda row: left(row) and right(row))


def _comparison(tree: Tree[Token], dialect: Dialect, depth: int) -> Test:
    left, name, right = tree.children[0], str(tree.children[1]), _operand(tree.children[2])
    if name not in OPERATORS:
        raise UnanswerableError(f"its filter has the operator '{name}', which not every service takes in capitals")
    if isinstance(left, Tree) and name == "eq" and right == ("boolean", "true"):
        return _compile(left, dialect, depth + 1)
    first = _operand(left)
    if first.form == "name":
        return dialect.comparison(first.text, name, right)
    if right.form == "name":
        return dialect.comparison(right.text, _MIRRORED.get(name, name), first)
    raise RefusedError(400, f"The filter compares '{first.text}' with '{right.text}', and neither is a column.")


def _operand(part: Tree[Token] | Token) -> Operand:
    if isinstance(part, Tree):
        raise UnanswerableError(f"its filter computes with {part.children[0]}()")
    if part.type in ("TEXT", "TYPED"):
        return Operand(part.type.lower(), part.partition("'")[2][:-1].replace("''", "'"))
    return Operand(_WORDS.get(part, part.type.lower()), str(part))


def sort_key(column: Column, cell: Value) -> Value:
    """What a cell is compared by. Text ignores case, and a day is its midnight."""
    return _KEYS.get(column.kind, _loose_key)(cell)


def compare(column: Column, get: Getter, name: str, operand: Operand) -> Test:
    """The operand is converted to the column's kind. An empty cell equals null, and differs from all else."""
    if operand.form == "null" or (operand.text == "" and column.kind in ("text", "choice", "any")):
        if name not in ("eq", "ne"):
            return lambda row: False
        return lambda row: (get(row) in (None, "")) == (name == "eq")
    try:
        wanted = _wanted(column, operand)
    except (ValueError, KeyError, OverflowError):
        problem = f"'{cut(operand.text, 60)}' cannot be compared with {column.name}, which holds {column.kind} values."
        raise RefusedError(400, problem + how_to_state(column)) from None
    holds, key, if_empty = OPERATORS[name], _KEYS.get(column.kind, _loose_key), name == "ne"
    if column.kind in ("number", "boolean", "guid"):
        return lambda row: if_empty if (cell := get(row)) is None else holds(cell, wanted)
    return lambda row: if_empty if (cell := get(row)) is None else holds(key(cell), wanted)


def _wanted(column: Column, operand: Operand) -> Value:
    text = operand.text
    match column.kind:
        case "number":
            return float(text)
        case "boolean":
            return BOOLEANS[text.lower()]
        case "guid":
            return guid(text)
        case "date" | "datetime":
            fraction = text[19:].rstrip("Z0").rstrip(".") if text[19:20] == "." and text.endswith("Z") else ""
            return _date_key(iso_date(text)) + fraction
        case "any" if operand.form == "date":
            return _loose_key(iso_date(text))
    return sort_key(column, text)


def _date_key(date: str) -> str:
    return date[:19] if len(date) > 10 else date + "T00:00:00"


def _loose_key(cell: Value) -> tuple[bool, Value]:
    """For a column of no one kind: numbers come before text."""
    text = str(int(cell)) if type(cell) is bool else to_text(cell).casefold()
    text = {"true": "1", "false": "0"}.get(text, text)
    return (False, float(text)) if PLAIN_NUMBER.fullmatch(text) else (True, text)


_KEYS: dict[str, Callable[[Value], Value]] = {
    "text": str.casefold,
    "guid": str,
    "number": lambda cell: cell,
    "boolean": bool,
    "date": _date_key,
    "datetime": _date_key,
}
