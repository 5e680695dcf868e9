"""What is wrong with a call's arguments, by the catalogue. A run asks about values, and `validate` about constants."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from dsl.connectors.binding import BoundCall
from dsl.connectors.operation import Operation, ParameterType
from dsl.model import member

_TYPE_DESCRIPTIONS: dict[ParameterType, str] = {
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "an array",
    "email": "mail addresses, separated by semicolons",
    "date-time": "a date and time",
}
_WHOLE_NUMBER = re.compile(r"\s*[+-]?[0-9]+\s*")
_ADDRESS = re.compile(r"[^@\s]@[^@\s]")
_DATE = re.compile(r"[0-9][^0-9.]+[0-9]|[0-9]\.[0-9]+\.[0-9]")  # anything but one number, such as Excel's 44378


class Fault(NamedTuple):
    """An argument that the cloud refuses. `wanted` completes the sentence "The parameter needs …"."""

    problem: Literal["blank", "type", "no recipient"]
    parameter: str
    value: Any
    wanted: str


def faults(call: BoundCall) -> Iterator[Fault]:
    """In the order that the cloud finds them. A parameter that is left out altogether is `validate`'s to report."""
    entry, arguments = call.operation, call.arguments
    given = {name: _value_at(arguments, name) for name, _ in entry.parameters if _is_given(arguments, name)}
    for name in needing_values(entry):
        if name in given and given[name] in (None, ""):
            yield Fault("blank", name, given[name], "a value")
    for name, value in given.items():
        kind = call.table.type_of(entry, name)
        if kind and value is not None and not _is_convertible(value, kind):
            yield Fault("type", name, value, _TYPE_DESCRIPTIONS[kind])
    recipients = [name for name in entry.needs_one_of if name in given]
    if recipients and not any(str(given[name] or "").strip("; \t\r\n") for name in recipients):
        yield Fault("no recipient", recipients[0], given[recipients[0]], "an address")


def needing_values(entry: Operation) -> list[str]:
    """The required ones, and those in the connector's own path: we have defaults for some, but the cloud has none."""
    paths = " ".join(entry.routes)
    return [name for name, required in entry.parameters if required or f"{{{name}}}" in paths]


def _value_at(arguments: dict[str, Any], name: str) -> Any:
    return member(arguments, *name.split("/"))


def _is_given(arguments: dict[str, Any], name: str) -> bool:
    *parents, last = name.lower().split("/")
    holder = member(arguments, *parents)
    return isinstance(holder, dict) and any(key.lower() == last for key in holder)


def _is_convertible(value: Any, kind: ParameterType) -> bool:
    """Whether the cloud can convert the value. Where reports leave that open, it can."""
    match kind:
        case "integer" if isinstance(value, str):
            return bool(_WHOLE_NUMBER.fullmatch(value))
        case "integer":
            return not isinstance(value, bool | list | dict) and value % 1 == 0
        case "boolean":
            return str(value).strip().lower() in ("true", "false", "1", "0")
        case "array":
            return isinstance(value, list) or value == ""
        case "email":
            return isinstance(value, str) and all(_is_address(part) for part in value.split(";") if part.strip())
        case "date-time":  # a .ff.ts file may give Graph's own {dateTime, timeZone}
            return isinstance(value, dict) or (isinstance(value, str) and bool(_DATE.search(value)))


def _is_address(text: str) -> bool:
    """The designer's editor often leaves a line break after an expression, and the cloud refuses that."""
    return bool(_ADDRESS.search(text)) and not text.endswith("\n")
