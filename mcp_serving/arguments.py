"""A tool's arguments: read as generously as is unambiguous, and described in as few tokens as possible."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import ErrorDetails, core_schema

from flow_base.errors import FlowscopeError
from flow_base.suggest import did_you_mean, listing

_MOST_PROBLEMS = 3


class Arguments(BaseModel):
    """The base of each tool's arguments. A field's docstring is its description; its name goes out in camelCase.

    A field typed `Any` takes text as text: only the tool knows whether "{}" was meant as an object.
    """

    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )
    hints: ClassVar[Mapping[str, str]] = {}  # for arguments that the tool lacks, and that callers often try


_Model = TypeVar("_Model", bound=Arguments)


def parse_arguments(model: type[_Model], given: Mapping[str, Any]) -> _Model:
    """Validate; where that fails, try what the model may have meant by the values at fault."""
    values = dict(given)
    for mend in (_read_json_text, _put_in_a_list):
        try:
            return model.model_validate(values)
        except ValidationError as error:
            for problem in error.errors():
                if problem["loc"] and (name := str(problem["loc"][0])) in values:
                    mend(values, name, problem)
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise _refusal(model, error.errors()) from None


def _looks_like_json(value: Any) -> bool:
    return isinstance(value, str) and (value.lstrip().startswith(("{", "[")) or value == "null")


def _read_json_text(values: dict[str, Any], name: str, _problem: ErrorDetails) -> None:
    if _looks_like_json(values[name]):
        with suppress(ValueError, RecursionError):
            values[name] = json.loads(values[name])
    if values[name] is None:  # how some models leave an argument out
        del values[name]


def _put_in_a_list(values: dict[str, Any], name: str, problem: ErrorDetails) -> None:
    if problem["type"] == "list_type" and not isinstance(values[name], list) and not _looks_like_json(values[name]):
        values[name] = [values[name]]


def _refusal(model: type[Arguments], problems: list[ErrorDetails]) -> FlowscopeError:
    names = [field.alias or name for name, field in model.model_fields.items()]
    unknown = [str(each["loc"][0]) for each in problems if each["type"] == "extra_forbidden" and len(each["loc"]) == 1]
    hints = (model.hints.get(name) or did_you_mean(name, names) for name in unknown[:_MOST_PROBLEMS])
    hint = " ".join(filter(None, hints)) or f"The arguments are: {listing(names, most=20)}."
    return FlowscopeError("Bad arguments: " + "; ".join(map(_describe, problems[:_MOST_PROBLEMS])), hint)


def _describe(problem: ErrorDetails) -> str:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])[1:200]
    if problem["type"] == "missing":
        return f"{place} is required"
    if problem["type"] == "extra_forbidden":
        return f"{place} is unknown"
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message[0].lower()}{message[1:]}" if place else message


class CompactSchema(GenerateJsonSchema):
    """No titles, and no mention of null: an optional value is simply left out."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        if described.get("default") in (None, [], {}, ""):
            described.pop("default", None)
        return described

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        described.pop("title", None)
        return described


def input_schema(model: type[Arguments]) -> dict[str, Any]:
    """The model's JSON Schema with nested models written in place, since not every client follows `$ref`."""
    schema = model.model_json_schema(schema_generator=CompactSchema)
    nested = schema.pop("$defs", {})
    schema.pop("description", None)

    def inline(part: Any) -> Any:
        if isinstance(part, list):
            return [inline(each) for each in part]
        if not isinstance(part, dict):
            return part
        referred = nested[part["$ref"].rpartition("/")[2]] if "$ref" in part else {}
        return {key: inline(value) for key, value in {**referred, **part}.items() if key != "$ref"}

    return {key: inline(value) for key, value in schema.items()}
