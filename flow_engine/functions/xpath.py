"""XPath 1.0. lxml evaluates the path, on text that our own reader has already accepted and rewritten."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from lxml import etree

from flow_engine.functions import xml_tree
from flow_engine.functions.content import bytes_of, is_xml
from flow_engine.functions.errors import FunctionError, need_string
from flow_engine.functions.xml_tree import DECLARATION, XML_TYPE, Element
from flow_engine.values import Value, binary, check_length, to_utf8

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[0-9]+\.?[0-9]*|\.[0-9]+|[^\W\d][\w.-]*(?:\s*\()?|//?|::|\.\.|\S""")
_NODE_TESTS = ("text", "node", "comment", "processing-instruction")
_STEP_JOINERS = ("/", "//", "::", "@", ":", "$")
_OPERAND_ENDS = ")].*'\""


class _Document(NamedTuple):
    ours: Element
    tree: Any
    elements: dict[Any, Element]  # from lxml's to ours


def xpath(content: Value, path: Value) -> Value:
    if not is_xml(content):
        raise FunctionError("must be XML content, such as xml() gives", 0)
    document = _load(bytes_of(content))
    anchored = _from_document(need_string(path, 1))
    if anchored.strip() in ("/", "/."):  # lxml cannot return the document itself
        return [xml_tree.to_content(document.ours)]
    may_select_attributes = "@" in path or "attribute" in path  # which only lxml's slower "smart" strings can tell
    try:
        result: Any = etree.XPath(anchored, regexp=False, smart_strings=may_select_attributes)(document.tree)
    except (etree.XPathError, ValueError) as error:
        raise FunctionError(f"must be a valid XPath 1.0 expression ({error})", 1) from None
    if type(result) is not list:
        return str(result) if isinstance(result, str) else result
    values, length = [], 0
    for node in result:
        value = _value_of(node, document)
        length += len(value if type(value) is str else value["$content"])
        check_length(length)
        values.append(value)
    return values


def _value_of(node: Any, document: _Document) -> Value:
    """Text is a string. Any other node is its own markup, as XML content."""
    if getattr(node, "is_attribute", False):
        owner = node.getparent()
        names = [name for name in document.elements[owner].attributes if name.partition(":")[0] != "xmlns"]
        markup = f'{names[owner.keys().index(node.attrname)]}="{node}"'  # unescaped, as .NET leaves it
    elif isinstance(node, str):
        return str(node)
    elif isinstance(node, tuple):  # a namespace's prefix and URI
        markup = f'xmlns:{node[0]}="{node[1]}"' if node[0] else f'xmlns="{node[1]}"'
    elif node in document.elements:
        markup = xml_tree.write(document.elements[node])
    else:  # a comment or a processing instruction
        markup = etree.tostring(node, encoding="unicode", with_tail=False)
    return binary(to_utf8(markup), XML_TYPE)


@lru_cache(maxsize=2)  # a loop asks the same document many questions
def _load(content: bytes) -> _Document:
    ours = xml_tree.read(xml_tree.decode(content))
    text = "".join(xml_tree.write(node) for node in ours.children if node.name != DECLARATION)
    try:
        root = etree.fromstring(to_utf8(text), etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise FunctionError(f"must be valid XML ({error.msg})", 0) from None
    return _Document(ours, root.getroottree(), dict(zip(root.iter("*"), _descendants(ours), strict=True)))


def _descendants(parent: Element) -> Iterator[Element]:
    for child in parent.children:
        if isinstance(child, Element) and child.name != DECLARATION:
            yield child
            yield from _descendants(child)


@lru_cache(maxsize=256)
def _from_document(path: str) -> str:
    """Put `/` before each relative path outside a predicate: .NET starts at the document, and lxml at its root."""
    pieces = []
    copied = 0  # how much of the path is in `pieces`
    open_predicates = 0
    previous, after_operand = "", False
    for found in _TOKEN.finditer(path):
        token = found[0]
        is_name = token[0].isalpha() or token[0] == "_"
        is_operator = after_operand and (is_name or token == "*")  # such as `and`, `div` or a multiplication
        is_call = token.endswith("(") and token[:-1].strip() not in _NODE_TESTS
        is_step = (is_name or token in ("*", "@", ".", "..")) and not is_operator and not is_call
        if is_step and not open_predicates and previous not in _STEP_JOINERS:
            pieces += [path[copied : found.start()], "/"]
            copied = found.start()
        open_predicates += (token == "[") - (token == "]")
        ends_operand = is_name or token[-1].isdigit() or token[-1] in _OPERAND_ENDS
        previous, after_operand = token, ends_operand and not is_operator and not token.endswith("(")
    return "".join(pieces) + path[copied:]
