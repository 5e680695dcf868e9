"""Conversions among text, JSON, base64 and binary content."""

from __future__ import annotations

from codecs import BOM_UTF8

from flow_engine.functions.errors import FunctionError, need_string
from flow_engine.values import OCTET_STREAM, Value, binary, content_of, from_base64, is_binary, to_text, to_utf8


def bytes_of(value: Value) -> bytes:
    """The bytes of a first argument: of binary content, or else of its text."""
    if value is None:
        raise FunctionError("must have a value", 0)
    if not is_binary(value):
        return to_utf8(to_text(value))
    try:
        return content_of(value)
    except ValueError:
        raise FunctionError("must have base64 text as its $content", 0) from None


def decode_base64(text: Value) -> bytes:
    try:
        return from_base64(need_string(text, 0))
    except ValueError:
        raise FunctionError("must be valid base64, with its padding", 0) from None


def media_type(content_type: Value) -> str:
    """`text/xml` for `Text/XML; charset=utf-8`."""
    return to_text(content_type).partition(";")[0].strip().lower()


def is_xml(value: Value) -> bool:
    return is_binary(value) and media_type(value["$content-type"]).endswith(("/xml", "+xml"))


def read_json(text: str) -> Value:
    from flow_engine.values.json_reader import read_lenient

    try:
        return read_lenient(text)
    except ValueError as error:
        raise FunctionError(f"must be valid JSON ({error})", 0) from None


def string(value: Value) -> str:
    return bytes_of(value).decode("utf-8", "replace") if is_binary(value) else to_text(value)


def trim_byte_order_mark(content: Value) -> Value:
    if is_binary(content):
        data = bytes_of(content)
        if not data.startswith(BOM_UTF8):
            return content
        return content | binary(data.removeprefix(BOM_UTF8), content["$content-type"])
    if content is not None and type(content) is not str:
        raise FunctionError("must be a string, binary content or null", 0)
    return to_text(content).removeprefix("\ufeff")


def binary_(value: Value) -> Value:
    return binary(bytes_of(value))


def base64(value: Value) -> Value:
    return binary_(value)["$content"]


def base64_to_binary(text: Value) -> Value:
    decode_base64(text)
    return {"$content-type": OCTET_STREAM, "$content": text}


def base64_to_string(text: Value) -> str:
    return decode_base64(text).decode("utf-8", "replace")


def base64_to_json(text: Value) -> Value:
    return read_json(base64_to_string(text))


def json(value: Value) -> Value:
    if type(value) is str:
        return read_json(value)
    if is_xml(value):
        from flow_engine.functions.xml_conversion import xml_to_json

        return xml_to_json(bytes_of(value))
    if is_binary(value):
        return read_json(bytes_of(value).decode("utf-8-sig", "replace"))
    raise FunctionError("must be a string, XML or binary content", 0)
