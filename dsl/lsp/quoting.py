"""Quoting and escaping a name so that it reads back the same, in each place where a flow can hold one."""

from __future__ import annotations

import json
import re

from dsl.typescript.builder import unquote
from dsl.typescript.scanner import Token


def text_of(token: Token) -> str:
    return unquote(token.text) if token.type == "STRING" else token.text


def quote_of(token: Token) -> str:
    """The quote around a string or a template. A template's later parts start with the `}` of a value."""
    return token.text[0].replace("}", "`")


def escaped(text: str, quote: str) -> str:
    """The text between these quotes of the file's own language."""
    if quote == '"':
        return json.dumps(text, ensure_ascii=False)[1:-1]
    if not quote:
        return text
    special = r"[\\']" if quote == "'" else r"`|\$(?=\{)"
    return re.sub(special, r"\\\g<0>", text)


def in_expression(name: str, quote: str) -> str:
    """The name in a string of an expression, which itself stands between these quotes."""
    return escaped(name.replace("'", "''"), quote)


def as_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_$][\w$]*", name, re.ASCII) else "'" + escaped(name, "'") + "'"


def in_run_after(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if re.search(r'[\s:@"]', name) else name


def in_action_tag(name: str) -> str:
    """FlowForger takes no quotes here, so they are used only where the name would be misread without."""
    return json.dumps(name, ensure_ascii=False) if re.search(r'^"|(?<!\S)@', name) else name
