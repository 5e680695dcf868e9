"""The files that a run asks to have saved: Composes marked `@@ff:saveFile`."""

from __future__ import annotations

import re
from binascii import a2b_base64

from dsl.action_types import COMPOSE
from flow_base.errors import FlowscopeError
from flow_engine.journal.records import Journal, Record
from flow_engine.values import OCTET_STREAM, Value, is_binary, to_text, to_utf8

_MARKS = ("@ff:saveFile", "@@ff:saveFile")  # evaluation takes off one @
# By the first of these words that the content type holds.
_SUFFIXES = {
    "xml": "xml",
    "json": "json",
    "csv": "csv",
    "html": "html",
    "pdf": "pdf",
    "png": "png",
    "jpeg": "jpg",
    "jpg": "jpg",
    "zip": "zip",
    "text/": "txt",
}
_BASE64 = r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"


class Artifact:
    def __init__(self, file_name: str, content_type: str, content: str, encoding: str) -> None:
        self.file_name = file_name
        self.content_type = content_type
        self.content = content
        self.encoding = encoding  # "utf8" or "base64"

    def as_json(self) -> dict[str, Value]:
        return {
            "fileName": self.file_name,
            "contentType": self.content_type,
            "content": self.content,
            "encoding": self.encoding,
        }

    def data(self) -> bytes:
        try:
            return a2b_base64(self.content) if self.encoding == "base64" else to_utf8(self.content)
        except ValueError:
            raise FlowscopeError(f"{self.file_name}: the content is not base64", "Give encoding: 'utf8'.") from None


def artifacts_of(journal: Journal) -> list[Artifact]:
    return [
        _artifact(record)
        for record in journal.steps
        if type(record.outputs) is dict
        and record.action.type is COMPOSE
        and (record.outputs.get(_MARKS[0]) is True or record.outputs.get(_MARKS[1]) is True)
    ]


def _artifact(record: Record) -> Artifact:
    asked = record.outputs
    content, content_type, encoding = asked.get("content"), to_text(asked.get("contentType")), asked.get("encoding")
    if is_binary(content):
        content_type = content_type or to_text(content["$content-type"])
        content, encoding = content["$content"], "base64"
    content, content_type = to_text(content), content_type or OCTET_STREAM
    if not encoding:
        is_textual = re.search(r"^text/|[/+](?:json|xml|csv|html)\b", content_type.lower())
        encoding = "base64" if not is_textual and content and re.fullmatch(_BASE64, content) else "utf8"
    suffix = next((suffix for word, suffix in _SUFFIXES.items() if word in content_type.lower()), "bin")
    name = to_text(asked.get("fileName")) or f"{record.action.name}.{suffix}"
    return Artifact(name, content_type, content, "base64" if encoding == "base64" else "utf8")
