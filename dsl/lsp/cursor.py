"""What is being typed at an offset. Only the text before it is read, so the file need not parse."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from dsl.diagnostics import CompileError
from dsl.lsp.document import Document
from dsl.lsp.spelling import escaped, in_expression, quote_of, text_of
from dsl.source import Source
from dsl.typescript.builder import unquote
from dsl.typescript.scanner import Token, Tokens

_BEFORE_AN_OBJECT = frozenset({"=", "+=", "?", "??", "return"})
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.?)*+)("?)')
_EXPRESSION_TOKEN = re.compile(r"'(?P<text>(?:[^']|'')*+)(?P<closed>'?)|(?P<word>[\w$]+)|\S")
_INTERPOLATION = re.compile(r"@@\{|@\{(?P<inside>(?:[^'}]|'[^']*+'?)*+)(?P<closed>\}?)")


class OpenCall(NamedTuple):
    """A call whose closing bracket has not come yet."""

    path: tuple[str, ...]  # ("ctx", "body"), or ("body",) in an expression
    arguments: tuple[str, ...]  # those that are finished: the text of a string literal, else empty
    awaited: bool = False
    keys: tuple[str, ...] | None = None  # where a key of an object argument is being typed: the keys around it
    nested: bool = False  # the cursor is in a part of the argument


@dataclass(frozen=True)
class Cursor:
    offset: int
    language: Literal["code", "expression", "jsdoc", "none"] = "none"
    typed: str = ""  # the word so far, or the text of the string; in a JSDoc, the line
    quoted: bool = False  # it is in a string of that language
    quote: str = ""  # of the file's own string around it
    path: tuple[str, ...] = ()  # the names before its dot: "" for any other value, "@" for a decorator
    awaited: bool = False
    call: OpenCall | None = None
    statement: int = 0  # where the statement, or the string of a JSON file, starts
    blocks: int = 0  # how many are open around the statement

    def spell(self, text: str) -> str:
        """The text as it must be written here."""
        return (in_expression if self.language == "expression" else escaped)(text, self.quote)


def cursor_at(document: Document, offset: int) -> Cursor:
    if document.is_json:
        line = max(document.text.rfind("\n", 0, offset), 0)
        return _in_json_string(Cursor(offset), document.text[line:offset]) or Cursor(offset)
    try:
        return _in_typescript(Tokens(Source("", document.text[:offset]), []))
    except CompileError:
        return Cursor(offset)


def _in_json_string(cursor: Cursor, line: str) -> Cursor | None:
    string = next((found for found in _JSON_STRING.finditer(line) if not found[2]), None)
    if string is None:
        return None
    start = cursor.statement or cursor.offset - len(string[0])
    return _in_string(replace(cursor, quote='"', statement=start), unquote(f'{string[0]}"'))


def _in_string(cursor: Cursor, text: str, *, evaluated: bool = False) -> Cursor | None:
    """None unless the cursor is in an expression. `evaluated` text, that of `ctx.eval`, needs no @."""
    if text.startswith("@") and not text.startswith(("@@", "@{")):
        return _in_expression(cursor, text[1:])
    if evaluated and "@{" not in text:
        return _in_expression(cursor, text)
    unclosed = next((found for found in _INTERPOLATION.finditer(text) if found["closed"] == ""), None)
    return _in_expression(cursor, unclosed["inside"]) if unclosed else None


def _in_expression(cursor: Cursor, text: str) -> Cursor:
    tokens = list(_EXPRESSION_TOKEN.finditer(text))
    typed, quoted = "", bool(tokens) and tokens[-1]["closed"] == ""
    if quoted or (tokens and tokens[-1]["word"] and tokens[-1].end() == len(text)):
        last = tokens.pop()
        typed = last["word"] or last["text"].replace("''", "'")
    calls: list[OpenCall] = []  # an index counts as a call with no path
    before = ""
    for token in tokens:
        if token[0] in "([":
            calls.append(OpenCall((before,) if token[0] == "(" else (), ()))
        elif token[0] in ")]":
            del calls[-1:]
        elif token[0] == "," and calls:
            calls[-1] = calls[-1]._replace(arguments=(*calls[-1].arguments, ""))
        before = token[0]
    call = next((each._replace(nested=each is not calls[-1]) for each in reversed(calls) if each.path), None)
    path = () if before in ("", "(", "[", ",") else ("",)
    return replace(cursor, language="expression", typed=typed, quoted=quoted, path=path, awaited=False, call=call)


def _in_typescript(tokens: Tokens) -> Cursor:
    text, end = tokens.source.text, len(tokens) - 1
    last = tokens[end - 1]
    # The token that the cursor is in or at the end of, or else END.
    here = end - 1 if end and last.end == len(text) and last.type in ("NAME", "UNCLOSED") else end
    token = tokens[here]
    openers = _openers(tokens, here)
    blocks = next((count for count, index in enumerate(openers) if not _opens_block(tokens, index)), len(openers))
    start = _statement_start(tokens, openers[blocks - 1] + 1 if blocks else 0, here, blocks, len(openers) > blocks)
    cursor = Cursor(len(text), statement=tokens[start].start, blocks=blocks)
    if token.text.startswith("/*"):
        return _in_comment(cursor, token.text)
    gap = re.sub(r"(?s)/\*.*?\*/|//[^\n]*\n", "", tokens.gap_before(token.start).text)
    if "//" in gap:
        return cursor
    path, awaited = _path_before(tokens, here)
    call = _call_around(tokens, openers[blocks:], here)
    cursor = replace(cursor, language="code", typed=token.text, path=path, awaited=awaited, call=call)
    return _in_literal(cursor, token) if token.type == "UNCLOSED" else cursor


def _in_comment(cursor: Cursor, comment: str) -> Cursor:
    if not comment.startswith("/**"):
        return cursor
    line = comment[len("/**") :].rpartition("\n")[2]
    return ("{" in line and _in_json_string(cursor, line)) or replace(cursor, language="jsdoc", typed=line)


def _in_literal(cursor: Cursor, token: Token) -> Cursor:
    quote = quote_of(token)
    text = unquote(token.text + quote) if quote != "`" else token.text[1:]
    cursor = replace(cursor, typed=text, quoted=True, quote=quote)
    if token.text[0] == "}":  # the rest of a template, where a leading @ is text
        text = " " + text
    return _in_string(cursor, text, evaluated=bool(cursor.call and cursor.call.path == ("ctx", "eval"))) or cursor


def _is_opener(token: Token) -> bool:
    return token.text in ("(", "[", "{") or token.type == "TEMPLATE_HEAD"


def _openers(tokens: Tokens, here: int) -> list[int]:
    """The brackets that are open at a token, outermost first."""
    openers: list[int] = []
    for index, token in enumerate(tokens[:here]):
        del openers[token.depth :]
        if _is_opener(token):
            openers.append(index)
    return openers


def _opens_block(tokens: Tokens, index: int) -> bool:
    return tokens[index].text == "{" and tokens[index - 1].text not in _BEFORE_AN_OBJECT


def _statement_start(tokens: Tokens, start: int, here: int, depth: int, in_brackets: bool) -> int:
    for index in range(start, here + 1):
        token = tokens[index]
        if token.depth != depth and (index < here or in_brackets):
            continue
        if token.text in (";", "}") or (token.text == ":" and tokens[start].text in ("case", "default")):
            start = index + 1
        elif token.type != "MARK" and tokens.starts_line(index) and tokens.ends_value(index - 1):
            start = index
    return start


def _path_before(tokens: Tokens, index: int) -> tuple[tuple[str, ...], bool]:
    """The names that lead up to a token through dots, and whether `await` stands before them."""
    path: tuple[str, ...] = ()
    while index > 1 and tokens[index - 1].text in (".", "?."):
        if tokens[index - 2].type != "NAME":
            return ("", *path), False
        index -= 2
        path = (tokens[index].text, *path)
    before = tokens[index - 1].text
    return ("@", *path) if before == "@" else path, before == "await"


def _callee(tokens: Tokens, opener: int) -> int | None:
    """The name that a round bracket calls, type arguments apart."""
    index = opener - 1
    if tokens[index].text == ">":
        index = next((at for at in range(index, max(index - 40, 0), -1) if tokens[at].text == "<"), opener) - 1
    return index if tokens[opener].text == "(" and tokens[index].type == "NAME" else None


def _call_around(tokens: Tokens, openers: list[int], here: int) -> OpenCall | None:
    for count, opener in reversed(list(enumerate(openers, 1))):
        if (callee := _callee(tokens, opener)) is None:
            continue
        inner, depth = openers[count:], tokens[opener].depth + 1
        commas = [at for at in range(opener, here) if tokens[at].text == "," and tokens[at].depth == depth]
        arguments = tuple(text_of(tokens[at - 1]) if tokens[at - 1].type == "STRING" else "" for at in commas)
        at_key = inner and tokens[here - 1].text in ("{", ",") and all(tokens[at].text == "{" for at in inner)
        keys = tuple(text_of(tokens[at - 2]) for at in inner[1:]) if at_key else None
        path, awaited = _path_before(tokens, callee)
        return OpenCall((*path, tokens[callee].text), arguments, awaited, keys, bool(inner))
    return None
