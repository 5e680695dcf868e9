"""From a call as a flow writes it, in either style, to one operation and its arguments as nested objects."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

from dsl.connectors import api_named, connector_of, operations_of, table_of
from dsl.connectors.operation import Connector, Operation
from dsl.expression.nodes import Interpolation, Literal
from dsl.located import tree_of
from dsl.model import Action, Flow, member, object_at

_SEGMENT = "([^/]*)"


class BoundCall(NamedTuple):
    """A call matched with its entry in the catalogue. The arguments have the cloud's names."""

    connector: str
    table: Connector
    operation: Operation
    arguments: dict[str, Any]


class _Route(NamedTuple):
    """A method and path of the older call style."""

    pattern: re.Pattern[str]
    parameters: list[str]  # one for each group of the pattern
    operation: Operation


def bind(connector: str, operation: str, inputs: dict[str, Any]) -> BoundCall | None:
    """None if the catalogue has no such operation. An empty `operation` means the method-and-path style."""
    own_table = table_of(connector)
    if own_table is None:
        return None
    for api in (api_named(connector), own_table.sibling):
        table = table_of(api)
        if table is None:
            continue
        if operation:
            entry, given = _by_name(api, operation), inputs
        else:
            entry, given = _by_path(api, table, inputs)
        if entry:
            return BoundCall(api, table, entry, _nest(_with_cloud_names(given, entry, table)))
    return None


def connector_calls(flow: Flow) -> Iterator[tuple[Action, str, BoundCall | None]]:
    """Each connector action with its API and operation, as far as they can be told. Arguments are not evaluated."""
    for action in flow.actions:
        if action.type.is_call and action.type.connector in ("operation", "path"):
            connector = connector_of(action, flow)
            operation = operation_of(action)
            inputs = object_at(action.definition, "inputs")
            given = object_at(inputs, "parameters") if operation else {**inputs, "path": path_outline(action)}
            yield action, connector, bind(connector, operation, given)


def operation_of(action: Action) -> str:
    """The `operationId` as it is written; empty in the method-and-path style."""
    return str(action.setting("inputs", "host", "operationId") or "")


def path_outline(action: Action) -> str:
    """The path of a call in the method-and-path style, with `_` for each expression in it."""
    tree = tree_of(member(action.definition, "inputs", "path"))
    if isinstance(tree, Interpolation):
        return "".join(part if isinstance(part, str) else "_" for part in tree.parts)
    return str(tree.value) if isinstance(tree, Literal) else ""


def _normalized(name: str) -> str:
    return name.replace("_", "").lower()


def unversioned(name: str) -> str:
    """What all versions of an operation have in common, whatever their case and underscores."""
    return re.sub(r"^v\d|v\d$", "", _normalized(name))


def newer_version(connector: str, operation: str) -> str | None:
    """The operation that stands in for what may be an older id of the cloud's, such as `GetEventsCalendarView`."""
    entry = _by_name(api_named(connector), operation)
    is_older = entry and operation != entry.name and re.fullmatch(rf"{re.escape(operation)}_?V\d", entry.name)
    return entry.name if entry and is_older else None


def _by_name(connector: str, operation: str) -> Operation | None:
    names = _operations_by_name(connector)
    return names.get(operation) or names.get(_normalized(operation))


@cache
def _operations_by_name(connector: str) -> dict[str, Operation]:
    """Case and underscores do not count, and a version suffix may be left off where no other name is in the way.

    A superseded operation needs its exact id: `SendEmail` is the cloud's first version, and `sendEmail` the newest.
    """
    entries = operations_of(connector)
    named = [(entry.name, entry) for entry in entries if not entry.superseded]
    named += [(alias, entry) for entry in entries for alias in (*entry.other_ids, *entry.aliases)]
    named += [(re.sub(r"_?V\d$", "", name), entry) for name, entry in named]
    named += [(entry.name, entry) for entry in entries if entry.superseded]
    by_normalized_name = {_normalized(name): entry for name, entry in reversed(named)}
    return by_normalized_name | {entry.name: entry for entry in entries}


@cache
def _routes(connector: str) -> list[_Route]:
    """The routes with the most fixed text come first, so that `/users/me` is not taken for `/users/{id}`."""
    routes = []
    for entry in operations_of(connector):
        for template in entry.routes:
            pieces = re.split(r"\{([^}]+)\}", template)
            fixed_texts, parameters = pieces[::2], pieces[1::2]
            pattern = re.compile(_SEGMENT.join(map(re.escape, fixed_texts)), re.IGNORECASE)
            routes.append(_Route(pattern, parameters, entry))
    return sorted(routes, key=lambda route: -len(route.pattern.pattern.replace(_SEGMENT, "")))


def _by_path(connector: str, table: Connector, inputs: dict[str, Any]) -> tuple[Operation | None, dict[str, Any]]:
    path, _, query = str(member(inputs, "path") or "").partition("?")
    request_line = f"{member(inputs, 'method') or 'POST'} /{path.removeprefix('/')}"
    for pattern, names, entry in _routes(connector):
        if match := pattern.fullmatch(request_line):
            given = {**object_at(inputs, "headers"), **dict(parse_qsl(query)), **object_at(inputs, "queries")}
            for name, segment in zip(names, match.groups(), strict=True):
                is_encoded_twice = name in table.encoded_twice or name in entry.encoded_twice
                given[name] = unquote(unquote(segment) if is_encoded_twice else segment)
            if (body := member(inputs, "body")) is not None:
                given[_body_name(entry)] = body
            return entry, given
    return None, {}


def _body_name(entry: Operation) -> str:
    """The parameter that the older style's `body` stands for."""
    names = (name.partition("/")[0] for name, _ in entry.parameters if "/" in name or name == "item")
    return next(names, "body")


def _with_cloud_names(given: dict[str, Any], entry: Operation, table: Connector) -> dict[str, Any]:
    """`.ff.ts` files may use a synonym, leave a parameter's prefix or `$` off, or put `body/` in its place."""
    arguments = dict(given)
    nested = _nest(given)
    declared = [name.removesuffix("/*") for name, _ in entry.parameters]
    needed = [name for name, required in entry.parameters if required] + list(entry.needs_one_of)
    for name in declared:
        if member(nested, *name.split("/")) is not None:
            continue
        for other in other_names(name, table):
            if other in declared:
                continue
            value = member(nested, *other.split("/"))
            holds_other_parameters = other.lower() == "body" and isinstance(value, dict)
            if value is not None and not holds_other_parameters:
                arguments[name] = value
                break
            if value is None and other in given and name in needed:
                arguments.setdefault(name, None)  # to be reported as null, not as left out
    return arguments


def other_names(parameter: str, table: Connector) -> tuple[str, ...]:
    """What a `.ff.ts` file may write for a parameter, such as `top` for `$top`."""
    bare = parameter.partition("/")[2] or parameter.removeprefix("$")
    return (bare, f"body/{bare}", *table.synonyms.get(parameter, "").split())


def _nest(flat: dict[str, Any]) -> dict[str, Any]:
    """`{"item/A/B": 1}` becomes `{"item": {"A": {"B": 1}}}`. An object given whole is copied, not added to."""
    nested: dict[str, Any] = {}
    copies = {id(nested)}  # the objects that were made here, and so may be changed
    whole_values_first = sorted(flat.items(), key=lambda pair: "/" in pair[0])
    for path, value in whole_values_first:
        *parents, last = path.split("/")
        holder = nested
        for key in parents:
            inner = holder.get(key)
            if id(inner) not in copies:
                holder[key] = dict(inner) if isinstance(inner, dict) else {}
                copies.add(id(holder[key]))
            holder = holder[key]
        holder[last] = value
    return nested
