"""Percent-encoding, the parts of a URI as .NET normalises them, and `data:` URIs."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes, urlsplit

from flow_engine.functions.content import base64, decode_base64, media_type, read_json
from flow_engine.functions.errors import FunctionError, need_string
from flow_engine.values import Value, binary, check_length, is_binary, join_texts, to_text, to_utf8

_UNRESERVED = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"
_RESERVED = "%:/?[]@!$&'()*+,;="
_USUAL_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21, "ldap": 389, "mailto": 25}
_HOST = re.compile(r"[\w.-]*|[0-9a-f:.]+")
_PERCENT = re.compile(r"%([0-9a-fA-F]{2})?")
_NAME = r"[\w!#$%&'*+.^`|~-]+"
_CONTENT_TYPE = re.compile(rf'{_NAME}/{_NAME}(?:; *{_NAME}(?:=(?:{_NAME}|"[^"]*"))?)*', re.ASCII)
_CHARSET = re.compile(r'; *charset="?([^;"]*)', re.IGNORECASE)


def uri_component(*values: Value) -> str:
    data = to_utf8(join_texts(values))
    check_length(len(data) + 2 * len(data.translate(None, _UNRESERVED)))
    return quote(data, safe="")


def uri_component_to_binary(text: Value) -> Value:
    return binary(_unescape(need_string(text, 0)))


def uri_component_to_string(text: Value) -> str:
    return _unescape(need_string(text, 0)).decode("utf-8", "replace")


def _unescape(text: str) -> bytes:
    return unquote_to_bytes(to_utf8(text.replace("+", " ")))


class _Uri(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str
    query: str


def _read_uri(value: Value) -> _Uri:
    invalid = FunctionError("must be an absolute URI, such as 'https://example.com/path'", 0)
    without_fragment = need_string(value, 0).strip().partition("#")[0]
    address, mark, query = without_fragment.partition("?")
    try:
        parts = urlsplit(address.replace("\\", "/"))
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise invalid from None
    needs_host = parts.scheme in _USUAL_PORTS and parts.scheme != "mailto"
    if not parts.scheme or not _HOST.fullmatch(host) or (needs_host and not host):
        raise invalid
    path = _normal_escapes(parts.path)
    return _Uri(
        parts.scheme,
        f"[{host}]" if ":" in host else host,
        _USUAL_PORTS.get(parts.scheme, -1) if port is None else port,
        _without_dot_segments(path) if host else path,
        mark + _normal_escapes(query),
    )


def _normal_escapes(text: str) -> str:
    def normal(found: re.Match[str]) -> str:
        if found[1] is None:
            return "%25"
        return chr(code) if (code := int(found[1], 16)) in _UNRESERVED else found[0]

    return quote(to_utf8(_PERCENT.sub(normal, text)), safe=_RESERVED)


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if path.endswith(("/.", "/..")) else kept)


def uri_scheme(uri: Value) -> str:
    return _read_uri(uri).scheme


def uri_host(uri: Value) -> str:
    return _read_uri(uri).host


def uri_port(uri: Value) -> int:
    return _read_uri(uri).port


def uri_path(uri: Value) -> str:
    return _read_uri(uri).path


def uri_query(uri: Value) -> str:
    return _read_uri(uri).query


def uri_path_and_query(uri: Value) -> str:
    return uri_path(uri) + uri_query(uri)


class _DataUri(NamedTuple):
    content_type: str
    in_base64: bool
    data: str

    def content(self) -> bytes:
        return decode_base64(self.data) if self.in_base64 else _unescape(self.data)

    def charset(self) -> str | None:
        """Python's name for the character set, if one is stated. Fails unless the whole type is valid."""
        if not _CONTENT_TYPE.fullmatch(self.content_type):
            raise FunctionError("must have a valid media type, such as text/plain", 0)
        stated = _CHARSET.search(self.content_type)
        if stated is None:
            return None
        try:
            name = codecs.lookup(stated[1]).name
            b"\xff-\xff".decode(name, "replace")  # Python also has codecs that are no character sets, such as hex
        except (LookupError, ValueError):
            raise FunctionError("must name a known character set", 0) from None
        return name


def _read_data_uri(value: Value) -> _DataUri:
    header, comma, data = need_string(value, 0).partition(",")
    segments = header[5:].split(";")
    if header[:5].lower() != "data:" or not comma or "" in segments[1:]:
        raise FunctionError("must be a data URI, such as 'data:text/plain;base64,aGk='", 0)
    in_base64 = segments[-1].lower() == "base64"
    if in_base64:
        segments.pop()
    stated, *parameters = segments or [""]
    return _DataUri(";".join([stated or "text/plain", *parameters]), in_base64, data)


def data_uri(value: Value) -> str:
    if is_binary(value):
        content_type = to_text(value["$content-type"])
    else:
        content_type = f"{'text/plain' if type(value) is str else 'application/json'};charset=utf-8"
    return f"data:{content_type};base64,{base64(value)}"


def data_uri_to_binary(text: Value) -> Value:
    uri = _read_data_uri(text)
    uri.charset()  # only to refuse an invalid type
    if uri.in_base64:
        return {"$content-type": uri.content_type, "$content": uri.data}  # unchecked, as in the cloud
    return binary(uri.content(), uri.content_type)


def data_uri_to_string(text: Value) -> str:
    uri = _read_data_uri(text)
    # The cloud looks for a character set only directly after the media type, and knows only UTF-8.
    stated = _CHARSET.match(uri.content_type, max(uri.content_type.find(";"), 0))
    if stated and stated[1].lower() != "utf-8":
        raise FunctionError("must have the character set utf-8", 0)
    return uri.content().decode("utf-8", "replace")


def decode_data_uri(text: Value) -> Value:
    uri = _read_data_uri(text)
    charset, kind = uri.charset(), media_type(uri.content_type)
    is_json = kind.endswith(("/json", "+json"))
    if not is_json and not kind.startswith("text/"):
        return binary(uri.content(), uri.content_type + ("" if charset else ";charset=us-ascii"))
    decoded = uri.content().decode(charset or "utf-8", "replace")
    return read_json(decoded) if is_json else decoded
