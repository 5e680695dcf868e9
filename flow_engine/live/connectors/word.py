"""Word Online. Graph cannot fill a template, so we download it and fill its content controls here."""

from __future__ import annotations

import io
import re
import zipfile
from copy import deepcopy
from typing import Any

from lxml import etree

from flow_engine.live.connectors import graph
from flow_engine.live.connectors.call import OperationCall, Performer
from flow_engine.live.connectors.drives import the_document
from flow_engine.live.connectors.files import media_type
from flow_engine.live.connectors.wire import refusal
from flow_engine.live.connectors.zips import unzip
from flow_engine.port.messages import Reply
from flow_engine.values import Value, binary, content_of, is_binary, to_text

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/"
_PICTURE = "{http://schemas.openxmlformats.org/drawingml/2006/main}blip"
_FILLED_PARTS = re.compile(r"word/(document|header|footer)\d*\.xml")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Document:
    def __init__(self, content: bytes) -> None:
        self._files = unzip(content)
        self._trees: dict[str, Any] = {}
        if "word/document.xml" not in self._files:
            raise refusal(400, "BadRequest", "The file is not a Word document.")

    def fill(self, values: dict[str, Value]) -> bytes:
        for part in list(filter(_FILLED_PARTS.fullmatch, self._files)):
            self._fill_within(self._tree(part), values, part)
        for part, tree in self._trees.items():
            self._files[part] = etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)
        with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
            for name, content in self._files.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return saved.getvalue()

    def _tree(self, part: str, otherwise: str = "") -> Any:
        if part not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, no_network=True)
            try:
                self._trees[part] = etree.fromstring(self._files.get(part, otherwise), parser)
            except etree.XMLSyntaxError as error:
                raise refusal(400, "BadRequest", f"The document's {part} is damaged: {error}") from None
        return self._trees[part]

    def _fill_within(self, element: Any, values: dict[str, Value], part: str) -> None:
        for control in list(element.iter(f"{_W}sdt")):
            key, content = control.find(f"{_W}sdtPr/{_W}id"), control.find(f"{_W}sdtContent")
            value = None if key is None or content is None else values.get(key.get(f"{_W}val"))
            if value is None:
                continue
            # Word would show the placeholder, or the bound data, in place of what we write.
            etree.strip_elements(key.getparent(), f"{_W}showingPlcHdr", f"{_W}dataBinding")
            if isinstance(value, list):
                self._repeat(content, value, part)
            elif is_binary(value) and (picture := content.find(f".//{_PICTURE}")) is not None:
                picture.set(f"{{{_RELATIONS}}}embed", self._add_image(value, part))
            else:
                _write_text(content, to_text(value))

    def _repeat(self, section: Any, rows: list[Value], part: str) -> None:
        """Each row names the section's controls by id, title or tag."""
        template = list(section)[:1]
        section[:] = []
        for row in rows:
            for item in map(deepcopy, template):
                section.append(item)
                self._fill_within(item, _by_id(item, row if isinstance(row, dict) else {}), part)
                for key in item.findall(f".//{_W}sdtPr/{_W}id"):  # ids must be unique, and Word assigns missing ones
                    key.getparent().remove(key)

    def _add_image(self, image: Value, part: str) -> str:
        key = f"filled{len(self._files)}"
        path = f"media/{key}.{re.sub('[^a-z]', '', to_text(image['$content-type']).partition('/')[2])}"
        self._files[f"word/{path}"] = content_of(image)
        relations = self._tree(
            part.replace("/", "/_rels/") + ".rels", f'<Relationships xmlns="{_PACKAGE}relationships"/>'
        )
        etree.SubElement(
            relations, f"{{{_PACKAGE}relationships}}Relationship", Id=key, Type=f"{_RELATIONS}/image", Target=path
        )
        override = f"{{{_PACKAGE}content-types}}Override"
        etree.SubElement(
            self._tree("[Content_Types].xml"), override, PartName=f"/word/{path}", ContentType=image["$content-type"]
        )
        return key


def _by_id(item: Any, row: dict[str, Value]) -> dict[str, Value]:
    values = {}
    for properties in item.iter(f"{_W}sdtPr"):
        key, *names = (
            child.get(f"{_W}val") if (child := properties.find(_W + tag)) is not None else None
            for tag in ("id", "alias", "tag")
        )
        values[str(key)] = next((row[name] for name in (key, *names) if name in row), None)
    return values


def _write_text(content: Any, text: str) -> None:
    """Into the control's first run, which keeps its formatting."""
    runs = content.findall(f".//{_W}r")
    for extra in runs[1:]:
        extra.getparent().remove(extra)
    run: Any = runs[0] if runs else etree.SubElement(next(content.iter(f"{_W}p"), content), f"{_W}r")
    run[:] = run.findall(f"{_W}rPr")
    for style in run.findall(f"{_W}rPr/{_W}rStyle[@{_W}val='PlaceholderText']"):
        style.getparent().remove(style)
    for number, line in enumerate(re.split(r"\r?\n", _NOT_IN_XML.sub("", text))):
        if number:
            etree.SubElement(run, f"{_W}br")
        etree.SubElement(run, f"{_W}t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}).text = line


def _populate(call: OperationCall) -> Reply:
    filled = _Document(call.send().content).fill(call.members("dynamicFileSchema"))
    return Reply(200, body=binary(filled, media_type("filled.docx")))


PERFORMER = Performer(places={"file": the_document}, handlers={"CreateFileItem": _populate}, error=graph.wrapped_error)
