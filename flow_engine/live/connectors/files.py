"""File content on its way in and out."""

from __future__ import annotations

import json
from functools import cache
from mimetypes import MimeTypes
from pathlib import PurePosixPath

from flow_base.jsonc import check_nesting
from flow_engine.port.messages import Reply
from flow_engine.values import OCTET_STREAM, Value, binary, is_binary, to_text

_OFFICE = "application/vnd.openxmlformats-officedocument."
# Where the connectors differ from Python's table, or Python's versions from each other.
_TYPES = {
    ".xml": "text/xml",
    ".csv": "application/vnd.ms-excel",
    ".zip": "application/x-zip-compressed",
    ".js": "application/x-javascript",
    ".md": OCTET_STREAM,
    ".docx": _OFFICE + "wordprocessingml.document",
    ".xlsx": _OFFICE + "spreadsheetml.sheet",
    ".pptx": _OFFICE + "presentationml.presentation",
}


def media_type(name: str) -> str:
    suffix = PurePosixPath(name).suffix.lower()
    return _TYPES.get(suffix) or _standard_types().get(suffix, OCTET_STREAM)


@cache
def _standard_types() -> dict[str, str]:
    """Python's own table, without the machine's, so that a run is the same everywhere."""
    return MimeTypes().types_map[True]


def upload_of(value: Value, content_type: str = "") -> Value:
    """Binary content as it is, and anything else as its UTF-8 text. A string is never taken for base64."""
    content = value if is_binary(value) else binary(to_text(value).encode(errors="replace"))
    return {**content, "$content-type": content_type} if content_type else content


def file_reply(content: bytes, name: str, infer_type: bool) -> Reply:
    content_type = media_type(name) if infer_type else OCTET_STREAM
    return Reply(200, {"Content-Type": content_type}, _typed(content, content_type))


def _typed(content: bytes, content_type: str) -> Value:
    try:
        if content_type == "application/json":
            check_nesting(value := json.loads(content, parse_constant=int), "the file")
            return value
        if content_type.startswith("text/"):
            return content.decode("utf-8-sig")
    except (ValueError, RecursionError):
        pass  # the name promised more than the bytes hold; as binary content, none of them is lost
    return binary(content, content_type)
