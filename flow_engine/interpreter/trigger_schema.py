"""Checking a request's body against the schema of the trigger that receives it."""

from __future__ import annotations

from dsl.action_types import REQUEST
from dsl.model import Action, member
from flow_engine.values import Value, is_binary
from flow_engine.values.selection import Path

SCHEMA_MISMATCH = "TriggerInputSchemaMismatch"
_MOST_PROBLEMS = 3


class Mismatch:
    def __init__(self, problems: str, path: Path) -> None:
        self.problems = problems
        self.path = path  # of the first problem, in the body


def find_mismatch(trigger: Action, body: Value) -> Mismatch | None:
    """None also where there is nothing to check: no schema, a malformed one, or a body that is not JSON."""
    schema = trigger.setting("inputs", "schema")
    if trigger.type is not REQUEST or not isinstance(schema, dict) or is_binary(body):
        return None
    if not any(schema.get(key) for key in schema if key not in ("type", "$schema")):
        return None  # the designer's empty schema

    from flow_engine.values.json_schema import keys_of, validate

    if body is None and member(schema, "type") == "object":
        body = {}
    try:
        errors = validate(body, _unescaped(schema))
    except ValueError:
        return None
    if not errors:
        return None
    problems = [f"At {error['path'] or 'the top'}: {error['message']}" for error in errors[:_MOST_PROBLEMS]]
    if len(errors) > _MOST_PROBLEMS:
        problems.append(f"({len(errors) - _MOST_PROBLEMS} more)")
    return Mismatch(" ".join(problems), keys_of(errors[0]["path"]))


def enforces_schema(trigger: Action) -> bool:
    """A trigger with named inputs always does. An Http one does if its schema validation is turned on."""
    kind = str(trigger.setting("kind") or "Http").lower()
    return kind != "http" or trigger.has_option("EnableSchemaValidation")


def _unescaped(part: Value) -> Value:
    """In a definition, a name such as `@odata.id` is written with its @ doubled."""
    if isinstance(part, dict):
        return {_unescaped(key): _unescaped(item) for key, item in part.items()}
    if isinstance(part, list):
        return [_unescaped(item) for item in part]
    if isinstance(part, str):
        return part[1:] if part.startswith("@@") else str(part)
    return part
