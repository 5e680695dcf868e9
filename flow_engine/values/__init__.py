"""Values, and the rules that all of the engine shares: their types, their text and their equality.

A value is None, bool, int, float, Decimal, str, list or dict, of exactly that type. Nobody changes one after it is
made, so actions, variables and the journal share them freely. Binary content is `{"$content-type", "$content"}`.
Sharing lets a value be far larger than the memory it takes, so whatever walks one keeps to `flow_base.limits`.
"""

from __future__ import annotations

from binascii import a2b_base64, b2a_base64
from collections.abc import Hashable, Sequence
from decimal import Decimal
from json.encoder import encode_basestring
from math import isfinite
from typing import Any, TypeAlias

from flow_base import limits
from flow_base.errors import LimitError

Value: TypeAlias = Any

NUMBER_TYPES = (int, float, Decimal)
INTEGERS = range(-(2**63), 2**63)
OCTET_STREAM = "application/octet-stream"
_TYPE_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "float",
    Decimal: "decimal",
    str: "string",
    list: "array",
    dict: "object",
}
_MANY_KEYS = 16
_NON_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_LINE_BREAK_ESCAPES = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


class MalformedContentError(ValueError):
    """Binary content was to be read as text, and has none."""

    problem = "binary content must have base64 text as its $content"


def type_name(value: Value) -> str:
    return _TYPE_NAMES[type(value)]


def describe(value: Value) -> str:
    """Name a value in a message: `null`, `the string "12"`, `an array of 3 items`."""
    if value is None:
        return "null"
    if type(value) is list:
        return f"an array of {len(value)} item{'s' * (len(value) != 1)}"
    if type(value) is dict:
        return "binary content" if is_binary(value) else "an object"
    # A part of a secret would escape masking, so long text is not quoted at all.
    if type(value) is str and len(value) > 200:
        return f"a string of {len(value)} characters"
    return f"the {type_name(value)} {to_json(value)}"


def check_length(length: int) -> None:
    """Call this before building a string or array of that length."""
    if length > limits.VALUE_LENGTH:
        message = f"a value would grow past {limits.VALUE_LENGTH:,} characters or items"
        raise LimitError(message, "Look for a loop that keeps joining a value to itself.")


def check_nesting(depth: int) -> None:
    if depth > limits.VALUE_NESTING:
        raise too_deep()


def too_deep() -> LimitError:
    message = f"a value is nested more than {limits.VALUE_NESTING} levels deep"
    return LimitError(message, "Flatten the data, or look for a loop that keeps wrapping a value.")


def find_key(members: dict[str, Value], name: str) -> str | None:
    """Property names ignore case: an exact match wins, otherwise the first."""
    if name in members:
        return name
    lowered = name.lower()
    if len(members) > _MANY_KEYS and f"\0{lowered}\0" not in "\0".join(["", *members, ""]).lower():
        return None  # several times as fast as the loop
    for key in members:
        if key.lower() == lowered:
            return key
    return None


def equal(left: Value, right: Value) -> bool:
    """Deep and case-sensitive. 1 equals 1.0, but neither '1' nor true."""
    if type(left) is str:
        return left == right  # type: ignore[no-any-return]
    return _equal(left, right, 1)


def _equal(left: Value, right: Value, depth: int) -> bool:
    if left is right:
        return True
    kind = type(left)
    if kind is not type(right):
        return kind in NUMBER_TYPES and type(right) in NUMBER_TYPES and identity(left) == identity(right)
    if kind is list:
        check_nesting(depth)
        return len(left) == len(right) and all(_equal(a, b, depth + 1) for a, b in zip(left, right, strict=True))
    if kind is dict:
        check_nesting(depth)
        return left.keys() == right.keys() and all(_equal(item, right[key], depth + 1) for key, item in left.items())
    return left == right  # type: ignore[no-any-return]


def identity(value: Value, depth: int = 1) -> Hashable:
    """A key that equal values share, for finding repeats in linear time."""
    kind = type(value)
    if kind is list:
        check_nesting(depth)
        return tuple([item if type(item) is str else identity(item, depth + 1) for item in value])
    if kind is dict:
        check_nesting(depth)
        return frozenset(
            [(key, item if type(item) is str else identity(item, depth + 1)) for key, item in value.items()]
        )
    if kind is bool:
        return (bool, value)  # Python holds that True is 1
    if kind is Decimal:
        return int(value) if value == int(value) else float(value)
    return value  # type: ignore[no-any-return]


def binary(content: bytes, content_type: str = OCTET_STREAM) -> dict[str, Value]:
    check_length(len(content) * 4 // 3)
    return {"$content-type": content_type, "$content": b2a_base64(content, newline=False).decode()}


def is_binary(value: Value) -> bool:
    return type(value) is dict and "$content-type" in value and type(value.get("$content")) is str


def content_of(value: dict[str, Value]) -> bytes:
    """The bytes of binary content. Raises ValueError if they are not base64."""
    return from_base64(value["$content"])


def from_base64(text: str) -> bytes:
    """White space is ignored, but padding is not optional. Raises ValueError."""
    digits = text.encode("ascii").translate(None, b" \t\r\n")
    if len(digits) % 4:
        raise ValueError("the length of base64 text must be a multiple of 4")
    return a2b_base64(digits, strict_mode=True)


def mend_surrogates(text: str) -> str:
    """Join each pair of UTF-16 surrogates into its character. A half alone cannot be stored, and becomes U+FFFD."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def to_utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return mend_surrogates(text).encode()


def to_text(value: Value) -> str:
    """A value as the cloud writes it into text. It never fails: malformed binary content counts as a plain object."""
    kind = type(value)
    if kind is str:
        return value  # type: ignore[no-any-return]
    if kind is int or kind is bool:
        return str(value)
    if value is None:
        return ""
    if kind is float:
        return _float_text(value)
    if kind is Decimal:
        return format(value, "f")
    try:
        return _content_text(value)
    except MalformedContentError:
        return to_json(value)


def _content_text(container: Value) -> str:
    if not is_binary(container):
        return to_json(container)
    try:
        return content_of(container).decode("utf-8", "replace")
    except ValueError:
        raise MalformedContentError from None


def join_texts(values: Sequence[Value], delimiter: str = "") -> str:
    """The text of each value, with the delimiter between them. Raises `MalformedContentError`."""
    if {*map(type, values)} == {str}:
        check_length(sum(map(len, values)) + len(delimiter) * (len(values) - 1))
        return delimiter.join(values)
    texts = []
    length, gap, most = -len(delimiter), len(delimiter), limits.VALUE_LENGTH
    for value in values:
        text = value if type(value) is str else _content_text(value) if type(value) is dict else to_text(value)
        texts.append(text)
        length += len(text) + gap
        if length > most:
            check_length(length)
    return delimiter.join(texts)


def to_json(value: Value) -> str:
    """Compact JSON, with numbers and escapes spelled as the cloud spells them."""
    text = _json_text(value, 1, 0)
    if not text.isascii():
        for character, escape in _LINE_BREAK_ESCAPES.items():
            text = text.replace(character, escape)
    return text


def _json_text(value: Value, depth: int, length: int) -> str:
    """`length` counts what the enclosing arrays and objects have written so far."""
    kind = type(value)
    if kind is not list and kind is not dict:
        return _scalar_json(value)
    check_nesting(depth)
    texts = []
    most = limits.VALUE_LENGTH
    keys = iter(value)
    for item in value.values() if kind is dict else value:
        text = encode_basestring(item) if type(item) is str else _json_text(item, depth + 1, length)
        if kind is dict:
            text = f"{encode_basestring(next(keys))}:{text}"
        texts.append(text)
        length += len(text) + 1
        if length > most:
            check_length(length)
    return f"{{{','.join(texts)}}}" if kind is dict else f"[{','.join(texts)}]"


def _scalar_json(value: Value) -> str:
    kind = type(value)
    if kind is int:
        return str(value)
    if kind is str:
        return encode_basestring(value)
    if value is None:
        return "null"
    if kind is bool:
        return "true" if value else "false"
    text = to_text(value)
    if kind is float and not isfinite(value):
        return f'"{text}"'
    return text if "." in text or "E" in text else text + ".0"


def _float_text(number: float) -> str:
    """The shortest digits that round-trip. .NET turns to an exponent one power of ten later than Python does."""
    if 1e16 <= abs(number) < 1e17:
        return format(Decimal(repr(number)), "f")
    text = repr(number)
    return _NON_FINITE.get(text) or text.removesuffix(".0").upper()
