"""XML read and written as .NET's XmlDocument does. A document type is refused, so no entity or file is ever loaded.

The tree keeps what the cloud's conversions can tell apart and lxml cannot: CDATA from text, and `<a/>` from `<a></a>`.
"""

from __future__ import annotations

import codecs
import re
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias
from xml.parsers import expat

from flow_engine.functions.errors import FunctionError
from flow_engine.values import Value, binary, check_nesting, to_utf8

XML_TYPE = "application/xml;charset=utf-8"
TEXT, CDATA, COMMENT, DECLARATION = "#text", "#cdata-section", "#comment", "?xml"
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([^"']*)""")
_TEXT_ESCAPES = {code: f"&#x{code:X};" for code in range(32) if chr(code) not in "\t\n\r"}
_TEXT_ESCAPES |= {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
_ATTRIBUTE_ESCAPES = _TEXT_ESCAPES | {ord('"'): "&quot;", ord("\n"): "&#xA;", ord("\r"): "&#xD;"}
_WRAPPERS = {CDATA: "<![CDATA[{}]]>", COMMENT: "<!--{}-->"}


class Leaf(NamedTuple):
    name: str  # TEXT, CDATA, COMMENT, or `?target` for a processing instruction
    text: str


@dataclass(slots=True)
class Element:
    """Also the document, which has no name, and its declaration, which is named DECLARATION."""

    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    namespaces: dict[str, str] = field(default_factory=dict)  # in scope, by prefix; the default one has ""
    children: list[Node] = field(default_factory=list)
    self_closing: bool = True


Node: TypeAlias = Element | Leaf


def scope(outer: dict[str, str], attributes: dict[str, str]) -> dict[str, str]:
    """The namespaces in scope at an element that has these attributes."""
    declared = {name[len("xmlns:") :]: uri for name, uri in attributes.items() if name.partition(":")[0] == "xmlns"}
    return outer | declared if declared else outer


def prefix_of(name: str) -> str:
    """The prefix that must be declared for the name; empty if there is none."""
    prefix = name.rpartition(":")[0]
    return "" if prefix in ("xml", "xmlns") else prefix


def escape(text: str) -> str:
    return text.translate(_TEXT_ESCAPES)


def decode(content: bytes) -> str:
    """The text of XML content, by its byte order mark or else its declaration."""
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        if declared := _DECLARED_ENCODING.match(content):
            encoding = declared[1].decode()
            if b"<?xml".decode(encoding) != "<?xml":
                raise LookupError
        return content.decode(encoding, "replace")
    except (LookupError, ValueError):
        raise FunctionError("must be XML in the encoding that it declares", 0) from None


def read(text: str) -> Element:
    reader = _Reader(to_utf8(text))
    try:
        return reader.document()
    except (expat.ExpatError, ValueError) as error:
        raise FunctionError(f"must be valid XML ({error})", 0) from None


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.open = [Element("")]
        self.texts: list[str] = []
        self.parser = expat.ParserCreate("utf-8")

    def document(self) -> Element:
        parser = self.parser
        parser.buffer_text = True
        parser.XmlDeclHandler = self._declaration
        parser.StartDoctypeDeclHandler = self._document_type
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self.texts.append
        parser.StartCdataSectionHandler = self._flush
        parser.EndCdataSectionHandler = lambda: self._flush(CDATA)
        parser.CommentHandler = lambda text: self._add(Leaf(COMMENT, text))
        parser.ProcessingInstructionHandler = lambda target, text: self._add(Leaf(f"?{target}", text))
        parser.Parse(self.data, True)
        return self.open[0]

    def _declaration(self, version: str, encoding: str | None, standalone: int) -> None:
        if version != "1.0":
            raise ValueError("the version must be 1.0")
        stated = {"version": version, "encoding": encoding, "standalone": {0: "no", 1: "yes"}.get(standalone)}
        self._add(Element(DECLARATION, {name: value for name, value in stated.items() if value}))

    def _document_type(self, *_: object) -> None:
        raise ValueError("a DOCTYPE is not allowed")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        check_nesting(len(self.open))
        element = Element(name, attributes, scope(self.open[-1].namespaces, attributes))
        for prefix in map(prefix_of, (name, *attributes)):
            if prefix and prefix not in element.namespaces:
                raise ValueError(f"the prefix {prefix} is not declared")
        self._add(element)
        self.open.append(element)

    def _end(self, _name: str) -> None:
        self._flush()
        element = self.open.pop()
        element.self_closing = not element.children and self.data.endswith(b"/>", 0, self.parser.CurrentByteIndex)

    def _add(self, node: Node) -> None:
        self._flush()
        self.open[-1].children.append(node)

    def _flush(self, name: str = TEXT) -> None:
        text = "".join(self.texts)
        self.texts.clear()
        if name == CDATA or text.strip(" \t\r\n") or (text and self._preserves_space()):
            self.open[-1].children.append(Leaf(name, text))

    def _preserves_space(self) -> bool:
        settings = [element.attributes["xml:space"] for element in self.open if "xml:space" in element.attributes]
        return settings[-1:] == ["preserve"]


def write(node: Node, declared: dict[str, str] | None = None) -> str:
    """An element taken from its document declares those of its ancestors' namespaces that it uses."""
    if isinstance(node, Leaf):
        if node.name == TEXT:
            return escape(node.text)
        return _WRAPPERS[node.name].format(node.text) if node.name in _WRAPPERS else f"<{node.name} {node.text}?>"
    attributes = node.attributes
    declared = scope(declared or {}, attributes)
    if node.namespaces and node.namespaces != declared:
        used = dict.fromkeys([prefix_of(node.name), *filter(None, map(prefix_of, attributes))])
        missing = [prefix for prefix in used if prefix in node.namespaces and prefix not in declared]
        attributes = attributes | {f"xmlns:{prefix}".rstrip(":"): node.namespaces[prefix] for prefix in missing}
        declared = scope(declared, attributes)
    opening = node.name + "".join(
        [f' {key}="{text.translate(_ATTRIBUTE_ESCAPES)}"' for key, text in attributes.items()]
    )
    inside = "".join([write(child, declared) for child in node.children])
    if not node.name:  # the document
        return inside
    if node.name == DECLARATION:
        return f"<{opening}?>"
    return f"<{opening} />" if node.self_closing and not node.children else f"<{opening}>{inside}</{node.name}>"


def to_content(node: Node) -> Value:
    return binary(to_utf8(write(node)), XML_TYPE)
