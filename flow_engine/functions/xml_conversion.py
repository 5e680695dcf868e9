"""Between XML and JSON, by Json.NET's rules: `@name` is an attribute, `#text` is text, and a repeated name an array."""

from __future__ import annotations

import re

from flow_engine.functions import xml_tree
from flow_engine.functions.errors import FunctionError, need_string
from flow_engine.functions.xml_tree import CDATA, COMMENT, DECLARATION, TEXT, XML_TYPE, Element, Leaf, Node
from flow_engine.values import Value, check_length, is_binary, mend_surrogates, to_json, to_text

_NAME_ESCAPE = re.compile(r"_[xX]([0-9a-fA-F]{4}|00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})_")
_NOT_IN_A_NAME = re.compile(rf"(?={_NAME_ESCAPE.pattern})_|^[\d.\xb7-]|[^\w.:\xb7-]|[ª²³µ¹º¼-¾\U00010000-\U0010ffff]")
_REFERENCE = re.compile(r"&(?:(lt|gt|amp|quot|apos)|#([0-9]{1,7})|#x([0-9a-fA-F]{1,6}));")
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}


def encode_xml_name(text: Value) -> str:
    def escape(found: re.Match[str]) -> str:
        code = ord(found[0])
        return f"_x{code:04X}_" if code <= 0xFFFF else f"_x{code:08X}_"

    return _NOT_IN_A_NAME.sub(escape, need_string(text, 0))


def decode_xml_name(text: Value) -> str:
    return mend_surrogates(_NAME_ESCAPE.sub(lambda found: chr(int(found[1], 16)), need_string(text, 0)))


def encode_xml_value(text: Value) -> str:
    check_length(len(need_string(text, 0)) + 4 * sum(map(text.count, "&<>")))
    return xml_tree.escape(text)


def decode_xml_value(text: Value) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1]:
            return _ENTITIES[found[1]]
        code = int(found[2]) if found[2] else int(found[3], 16)
        return chr(code) if code <= 0x10FFFF else found[0]

    return mend_surrogates(_REFERENCE.sub(character, need_string(text, 0)))


def xml(value: Value) -> Value:
    if type(value) is str:
        if value.startswith("\ufeff"):
            raise FunctionError("must not start with a byte order mark (trimByteOrderMark removes it)", 0)
        return xml_tree.to_content(xml_tree.read(value))
    if is_binary(value):
        return {"$content-type": XML_TYPE, "$content": value["$content"]}  # unchecked, as in the cloud
    if type(value) is not dict:
        raise FunctionError("must be a string, binary content or an object with one root property", 0)
    to_json(value)  # which keeps the walk below within the limits
    document = Element("")
    _fill(document, value)
    roots = [node for node in document.children if not node.name.startswith("?")]
    if len(roots) > 1 or any(key.startswith(("@", TEXT, CDATA)) for key in value):
        raise FunctionError('must have one root property, which is no array; wrap it, as in {"root": …}', 0)
    return xml_tree.to_content(document)


def _fill(element: Element, members: dict[str, Value]) -> None:
    for name, value in members.items():
        if not name.startswith("@"):
            element.children += _nodes(name, value, element.namespaces)


def _nodes(name: str, value: Value, namespaces: dict[str, str]) -> list[Node]:
    """The nodes for one property: one for each item if it is an array."""
    return [_node(name, item, namespaces) for item in (value if type(value) is list else [value])]


def _node(name: str, value: Value, namespaces: dict[str, str]) -> Node:
    if name == DECLARATION and type(value) is dict:
        stated = [key for key in ("version", "encoding", "standalone") if f"@{key}" in value]
        return Element(name, {key: _scalar_text(value[f"@{key}"]) for key in stated})
    if name in (TEXT, CDATA) or name.startswith("?"):
        text = _scalar_text(value)
        terminator = "]]>" if name == CDATA else "?>"
        if name != TEXT and terminator in text:
            raise FunctionError(f"must not hold text that would end its {name} early", 0)
        return Leaf(f"?{encode_xml_name(name[1:])}" if name[0] == "?" else name, text)
    members = value if type(value) is dict else {}
    attributes = {key[1:]: _scalar_text(item) for key, item in members.items() if key.startswith("@")}
    namespaces = xml_tree.scope(namespaces, attributes)
    attributes = {_name(key, namespaces): text for key, text in attributes.items()}
    element = Element(_name(name, namespaces), attributes, namespaces)
    if type(value) is dict:
        _fill(element, value)
    elif type(value) is list:
        element.children = _nodes(name, value, namespaces)
    elif value is not None:
        element.children = [Leaf(TEXT, _scalar_text(value))]
    return element


def _name(key: str, namespaces: dict[str, str]) -> str:
    """A prefix that nothing declares is dropped."""
    prefix = xml_tree.prefix_of(key)
    name = key if not prefix or prefix in namespaces else key[len(prefix) + 1 :]
    if not all(name.split(":")) or name.count(":") > 1:
        raise FunctionError("must not have a property whose name is empty or has a stray colon", 0)
    return encode_xml_name(name)


def _scalar_text(value: Value) -> str:
    if type(value) in (list, dict):
        raise FunctionError("must not have an array or object as an attribute or as text", 0)
    return to_json(value) if type(value) is bool else to_text(value)


def xml_to_json(content: bytes) -> Value:
    return _members(xml_tree.read(xml_tree.decode(content)))


def _json_of(node: Node) -> Value:
    if isinstance(node, Leaf):
        return node.text
    if not node.attributes and not node.children:
        return None if node.self_closing else ""
    if not node.attributes and len(node.children) == 1 and node.children[0].name == TEXT:
        return _json_of(node.children[0])
    return _members(node)


def _members(element: Element) -> dict[str, Value]:
    members: dict[str, Value] = {f"@{_decoded(name)}": text for name, text in element.attributes.items()}
    groups: dict[str, list[Value]] = {}
    for child in element.children:
        groups.setdefault(_decoded(child.name), []).append(_json_of(child))
    for name, values in groups.items():
        if name != COMMENT:
            members[name] = values if len(values) > 1 else values[0]
        elif len(values) > 1:
            members[name] = []  # Json.NET writes them as JSON comments, which leaves only the brackets
    return members


def _decoded(name: str) -> str:
    return decode_xml_name(name) if "_" in name else name
