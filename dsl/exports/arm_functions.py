"""The functions of ARM templates that need no deployment. One that cannot take its arguments raises."""

from __future__ import annotations

import base64
import json
import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any
from urllib.parse import quote, urljoin

from flow_base import limits
from flow_base.errors import FlowscopeError, LimitError
from flow_base.jsonc import parse_json

_SUBSCRIPTION = {"id": "/subscriptions/<subscription>", "subscriptionId": "<subscription>", "tenantId": "<tenant>"}
_GROUP = {"id": f"{_SUBSCRIPTION['id']}/resourceGroups/<group>", "name": "<group>", "location": "<location>"}


def resource_id(*parts: str) -> str:
    """`resourceId([subscription], [group], type, name, …)`."""
    scope, resource = _split_scope(parts)
    subscription, group = ["<subscription>", "<group>"][: max(2 - len(scope), 0)] + scope
    return f"/subscriptions/{subscription}/resourceGroups/{group}/providers/{resource}"


def _subscription_resource_id(*parts: str) -> str:
    """`subscriptionResourceId([subscription], type, name, …)`."""
    scope, resource = _split_scope(parts)
    [subscription] = scope or ["<subscription>"]
    return f"/subscriptions/{subscription}/providers/{resource}"


def _split_scope(parts: tuple[str, ...]) -> tuple[list[str], str]:
    """The arguments before the resource type, and the path that the type and the names after it make."""
    type_at = next(position for position, part in enumerate(parts) if "/" in part)
    provider, *types = parts[type_at].strip("/").split("/")
    path = "/".join(f"{kind}/{name}" for kind, name in zip(types, parts[type_at + 1 :], strict=False))
    return list(parts[:type_at]), f"{provider}/{path}"


def _text(value: Any) -> str:
    if value is None:  # left unresolved, since Microsoft's reference does not say what text it makes
        raise ValueError
    return (
        json.dumps(value, separators=(",", ":"), ensure_ascii=False) if isinstance(value, dict | list) else str(value)
    )


def _concat(*parts: Any) -> Any:
    if isinstance(parts[0], list):
        return [item for part in parts for item in part]
    return "".join(map(_text, parts))


def _contains(whole: Any, part: Any) -> bool:
    """Case counts, except in the keys of an object."""
    if isinstance(whole, dict):
        return part.lower() in map(str.lower, whole)
    return part in whole


def _create_object(*parts: Any) -> dict[str, Any]:
    keys, values = parts[::2], parts[1::2]
    if not all(isinstance(key, str) for key in keys):
        raise TypeError
    return dict(zip(keys, values, strict=True))


def _json(text: str) -> Any:
    """Text that holds a stand-in is seldom JSON, and that must not keep the template from opening."""
    try:
        return parse_json(text, "the argument of json()")
    except LimitError:
        raise
    except FlowscopeError:
        raise ValueError from None


def _format(pattern: str, *values: Any) -> str:
    if re.search(r"\{\d+[:,]", pattern.replace("{{", "")):  # .NET's number formats
        raise ValueError
    texts = list(map(_text, values))
    check_size(pattern.count("{") * max(map(len, texts), default=0))
    return re.sub(r"\{\{|\}\}|\{(\d+)\}", lambda match: texts[int(match[1])] if match[1] else match[0][0], pattern)


def _replace(text: str, old: str, new: str) -> str:
    check_size(text.count(old) * len(new))
    return text.replace(old, new)


def _join(items: list[Any], separator: str) -> str:
    check_size(len(items) * len(separator))
    return separator.join(map(_text, items))


def _split(text: str, separators: str | list[str]) -> list[str]:
    if isinstance(separators, str):
        return text.split(separators)
    return re.split("|".join(map(re.escape, separators)), text)


def _pad_left(value: Any, width: int, filler: str = " ") -> str:
    check_size(width)
    return _text(value).rjust(width, filler)


def _integer(value: Any) -> int:
    if type(value) is not int or not -(2**63) <= value < 2**63:
        raise ValueError
    return value


def _divide(left: Any, right: Any) -> int:
    """Toward zero, as .NET does."""
    return abs(_integer(left)) // abs(_integer(right)) * (1 if (left < 0) == (right < 0) else -1)


def _union(*parts: Any) -> Any:
    if isinstance(parts[0], dict):
        return reduce(_merge, parts)
    return list({json.dumps(item): item for item in _concat(*parts)}.values())


def _merge(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Objects are merged at every depth. Any other value, even an array, replaces the earlier one."""
    merged = dict(earlier)
    for key, value in later.items():
        are_objects = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if are_objects else value
    return merged


def check_size(characters: int) -> None:
    if characters > limits.TEMPLATE_BYTES:
        raise OverflowError


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": lambda left, right: int(left) + int(right),
    "and": lambda *values: all(values),
    "array": lambda value: value if isinstance(value, list) else [value],
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "bool": lambda value: {"true": True, "false": False}[value.lower()] if isinstance(value, str) else bool(value),
    "coalesce": lambda *values: next((value for value in values if value is not None), None),
    "concat": _concat,
    "contains": _contains,
    "createarray": lambda *items: list(items),
    "createobject": _create_object,
    "deployment": lambda: {"name": "<deployment>"},
    "div": _divide,
    "empty": lambda value: not value,
    "endswith": lambda text, part: text.lower().endswith(part.lower()),
    "equals": lambda left, right: left == right,
    "false": lambda: False,
    "first": lambda items: items[0],
    "format": _format,
    "greater": operator.gt,
    "greaterorequals": operator.ge,
    "indexof": lambda whole, part: whole.lower().find(part.lower()),
    "int": int,
    "join": _join,
    "json": _json,
    "last": lambda items: items[-1],
    "length": len,
    "less": operator.lt,
    "lessorequals": operator.le,
    "mod": lambda left, right: left - right * _divide(left, right),
    "mul": lambda left, right: _integer(left) * _integer(right),
    "not": lambda value: not value,
    "null": lambda: None,
    "or": lambda *values: any(values),
    "padleft": _pad_left,
    "replace": _replace,
    "resourcegroup": lambda: _GROUP,
    "resourceid": resource_id,
    "skip": lambda items, count: items[max(count, 0) :],
    "split": _split,
    "startswith": lambda text, part: text.lower().startswith(part.lower()),
    "string": _text,
    "sub": lambda left, right: left - right,
    "subscription": lambda: _SUBSCRIPTION,
    "subscriptionresourceid": _subscription_resource_id,
    "substring": lambda text, start, length=None: text[start:][:length],
    "take": lambda items, count: items[: max(count, 0)],
    "tolower": str.lower,
    "toupper": str.upper,
    "trim": str.strip,
    "true": lambda: True,
    "union": _union,
    "uniquestring": lambda *parts: "<unique>",
    "uri": urljoin,
    "uricomponent": lambda text: quote(text, safe=""),
}
