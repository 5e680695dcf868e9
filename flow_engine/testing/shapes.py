"""Checking a test file against its schema, in a maker's words. A library's validator would suggest no names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from flow_base.located_yaml import Keys
from flow_base.strings import cut
from flow_base.suggest import choices, listing
from flow_engine.testing.schema import REFUSED_KEYS, SCHEMA, Schema

_TYPES = {str: "string", int: "integer", bool: "boolean", dict: "object", list: "array"}
_NOUNS = {
    "string": "text",
    "integer": "a whole number",
    "boolean": "true or false",
    "object": "keys with values",
    "array": "a list",
}
_HOW_TO_WRITE = {
    "string": "Put it in quotes.",
    "object": "Write `key: value` lines under it, indented, with a space after each colon.",
    "array": "Start each item with `- `, on a line of its own.",
}
# What people write who know other test tools. A guess is offered only where its key belongs.
_GUESSES = {
    "cases": "tests scenarios case",
    "flow": "file program workflow",
    "payload": "in input inputs trigger triggerpayload body given",
    "parameters": "params",
    "variables": "vars",
    "now": "time date clock",
    "replay": "run savedrun",
    "name": "title it test",
    "expect": "assert asserts assertions then",
    "actions": "ran skipped failed calls steps",
    "statusCode": "status code",
    "runs": "count times",
    "sent": "inputs parameters request",
    "expressions": "assert that",
    "messages": "mails emails",
}
_EXPECTED = SCHEMA["properties"]["cases"]["items"]["properties"]["expect"]["properties"]


class Mistake(NamedTuple):
    keys: Keys
    code: str
    message: str
    hint: str | None


def mistakes_in(value: Any, schema: Schema = SCHEMA, keys: Keys = ()) -> Iterator[Mistake]:
    """No two alternatives of an `anyOf` have the same type, so the value's type picks one."""
    alternatives = schema.get("anyOf", [schema])
    fitting = next((each for each in alternatives if each.get("type") in (None, _TYPES.get(type(value)))), None)
    if _is_quoted_by_mistake(value, alternatives):
        yield Mistake(keys, "invalid-value", f"{_subject(keys)} is text here", f"Write {value} without quotes.")
    elif fitting is None:
        yield _wrong_type(value, alternatives, keys)
    elif "enum" in fitting and value.lower() not in map(str.lower, fitting["enum"]):
        problem = f"{_subject(keys)} cannot be {cut(value, 60)}"
        yield Mistake(keys, "invalid-value", problem, choices(value, fitting["enum"]))
    elif "minimum" in fitting and value < fitting["minimum"]:
        yield Mistake(
            keys, "invalid-value", f"{_subject(keys)} cannot be {value}", f"Give {fitting['minimum']} or more."
        )
    elif fitting.keys() & {"minItems", "minLength"} and not value:
        yield Mistake(keys, "invalid-value", f"{_subject(keys)} is empty", schema["description"])
    elif "items" in fitting:
        for index, item in enumerate(value):
            yield from mistakes_in(item, fitting["items"], (*keys, index))
    elif "additionalProperties" in fitting:
        yield from _mistakes_in_keys(value, fitting, keys)


def _mistakes_in_keys(value: dict[str, Any], schema: Schema, keys: Keys) -> Iterator[Mistake]:
    known, any_other = schema.get("properties", {}), schema["additionalProperties"]
    unknown = [] if any_other else [key for key in value if key not in known]
    for key, item in value.items():
        if key in unknown:
            yield Mistake((*keys, key), "unknown-key", f"{cut(key, 60)} is not a key here", _hint_for(key, known))
        else:
            yield from mistakes_in(item, known.get(key, any_other), (*keys, key))
    for key in schema.get("required", ()):
        if key not in value and not unknown:  # an unknown key is most often the missing one, misspelt
            hint = f"Add `{key}:`. {known[key]['description']}"
            yield Mistake(keys, "missing-key", f"{_subject(keys)} has no {key}", hint)


def _is_quoted_by_mistake(value: Any, alternatives: list[Schema]) -> bool:
    if not isinstance(value, str):
        return False
    if value.isdecimal():
        meant = "integer"
    elif value.lower() in ("true", "false"):
        meant = "boolean"
    else:
        return False
    types = {each.get("type") for each in alternatives if "enum" not in each}
    return meant in types and "string" not in types


def _hint_for(key: str, known: dict[str, Schema]) -> str:
    if key in REFUSED_KEYS:
        return "Delete it: a test never reaches the network, and writes no file. Mock the calls, or replay a saved run."
    if key in _EXPECTED and "expect" in known:
        return "Put it under `expect:`."
    for meant, guesses in _GUESSES.items():
        if meant in known and key.lower() in guesses.split():
            return f"Did you mean {meant}? {known[meant].get('description', '')}".strip()
    return choices(key, known)


def _wrong_type(value: Any, alternatives: list[Schema], keys: Keys) -> Mistake:
    wanted = " or ".join(_NOUNS[each["type"]] for each in alternatives)
    found = "empty" if value is None else _NOUNS.get(_TYPES.get(type(value), ""), "a fraction")
    first = alternatives[0]
    hint = f"There are: {listing(first['enum'])}." if "enum" in first else _HOW_TO_WRITE.get(first["type"])
    if value is None:
        hint = "Give it a value, or delete the line. What belongs to it must be indented further."
    return Mistake(
        keys, "invalid-value", f"{_subject(keys)} must be {wanted}, but it is {found}", hint or f"Write {wanted}."
    )


def _subject(keys: Keys) -> str:
    if not keys:
        return "the file"
    return f"item {keys[-1] + 1} of {keys[-2]}" if isinstance(keys[-1], int) else keys[-1]
