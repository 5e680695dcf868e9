"""What is being typed at an offset. Only the text before it is read, so the file need not parse."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from dsl.diagnostics import CompileError
from dsl.lsp.document import Document
from dsl.lsp.quoting import escaped, in_expression, quote_of, text_of
from dsl.source import Source
from dsl.typescript.builder import unquote
from dsl.typescript.scanner import Token, Tokens

_BEFORE_AN_OBJECT = frozenset({"=", "+=", "?", "??", "return"})
_MOST_TOKENS_IN_TYPE_ARGUMENTS = 40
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
    """Where the cursor is, in terms of syntax: all that completion, hover and signature help need to know."""

    offset: int
    language: Literal["code", "expression", "jsdoc", "none"] = "none"
    typed: str = ""  # the word so far, or the text of the string; in a JSDoc, the line
    quoted: bool = False  # it is in a string of that language
    quote: str = ""  # of the file's own string around it
    path: tuple[str, ...] = ()  # the names before its dot: "" for any other value, "@" for a decorator
    awaited: bool = False
    call: OpenCall | None = None
    statement: int = 0  # where the statement, or the string of a JSON file, starts
    open_blocks: int = 0  # how many are around the statement

    def spell(self, text: str) -> str:
        """The text as it must be written here."""
        return in_expression(text, self.quote) if self.language == "expression" else escaped(text, self.quote)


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
    typed, quoted = "", False
    if tokens and tokens[-1]["closed"] == "":
        typed, quoted = tokens.pop()["text"].replace("''", "'"), True
    elif tokens and tokens[-1]["word"] and tokens[-1].end() == len(text):
        typed = tokens.pop()["word"]
    before = [token[0] for token in tokens]
    starts_a_value = not before or before[-1] in ("(", "[", ",")
    path = () if starts_a_value else ("",)
    call = _open_function_call(before)
    return replace(cursor, language="expression", typed=typed, quoted=quoted, path=path, awaited=False, call=call)


def _open_function_call(tokens: list[str]) -> OpenCall | None:
    """The innermost call that is still open after these tokens of an expression."""
    calls: list[OpenCall] = []  # an index counts as a call with no path
    for previous, token in pairwise(["", *tokens]):
        if token in ("(", "["):
            calls.append(OpenCall((previous,) if token == "(" else (), ()))
        elif token in (")", "]"):
            del calls[-1:]
        elif token == "," and calls:
            calls[-1] = calls[-1]._replace(arguments=(*calls[-1].arguments, ""))
    for call in reversed(calls):
        if call.path:
            return call._replace(nested=call is not calls[-1])
    return None


def _in_typescript(tokens: Tokens) -> Cursor:
    here = _token_being_typed(tokens)
    token = tokens[here]
    openers = _openers(tokens, here)
    blocks = list(takewhile(lambda index: _opens_block(tokens, index), openers))
    brackets = openers[len(blocks) :]  # those that the statement itself has opened
    start = _statement_start(tokens, here, blocks, in_brackets=bool(brackets))
    cursor = Cursor(len(tokens.source.text), statement=tokens[start].start, open_blocks=len(blocks))
    if token.text.startswith("/*"):
        return _in_comment(cursor, token.text)
    gap = re.sub(r"(?s)/\*.*?\*/|//[^\n]*\n", "", tokens.gap_before(token.start).text)
    if "//" in gap:  # the only comment left is one that has not ended
        return cursor
    path, awaited = _path_before(tokens, here)
    call = _call_around(tokens, brackets, here)
    cursor = replace(cursor, language="code", typed=token.text, path=path, awaited=awaited, call=call)
    return _in_literal(cursor, token) if token.type == "UNCLOSED" else cursor


def _token_being_typed(tokens: Tokens) -> int:
    """The name, or the unclosed string or comment, that the text ends in. If there is none, the END token."""
    end = len(tokens) - 1
    last = tokens[end - 1]
    is_being_typed = end > 0 and last.end == len(tokens.source.text) and last.type in ("NAME", "UNCLOSED")
    return end - 1 if is_being_typed else end


def _in_comment(cursor: Cursor, comment: str) -> Cursor:
    if not comment.startswith("/**"):
        return cursor
    line = comment[len("/**") :].rpartition("\n")[2]
    in_json_of_tag = _in_json_string(cursor, line) if "{" in line else None
    return in_json_of_tag or replace(cursor, language="jsdoc", typed=line)


def _in_literal(cursor: Cursor, token: Token) -> Cursor:
    quote = quote_of(token)
    text = unquote(token.text + quote) if quote != "`" else token.text[1:]
    cursor = replace(cursor, typed=text, quoted=True, quote=quote)
    if token.text[0] == "}":  # the rest of a template, where a leading @ is text
        text = " " + text
    is_evaluated = cursor.call is not None and cursor.call.path == ("ctx", "eval")
    return _in_string(cursor, text, evaluated=is_evaluated) or cursor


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


def _statement_start(tokens: Tokens, here: int, blocks: list[int], *, in_brackets: bool) -> int:
    """The first token of the statement that `here` is in. A line break ends a statement too, after a value."""
    start = blocks[-1] + 1 if blocks else 0
    for index in range(start, here + 1):
        token = tokens[index]
        if token.depth != len(blocks) and (index < here or in_brackets):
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
    if before == "@":
        path = ("@", *path)
    return path, before == "await"


def _callee(tokens: Tokens, opener: int) -> int | None:
    """The name that a round bracket calls, type arguments apart."""
    index = opener - 1
    if tokens[index].text == ">":
        backwards = range(index, max(index - _MOST_TOKENS_IN_TYPE_ARGUMENTS, 0), -1)
        index = next((at for at in backwards if tokens[at].text == "<"), opener) - 1
    return index if tokens[opener].text == "(" and tokens[index].type == "NAME" else None


def _call_around(tokens: Tokens, openers: list[int], here: int) -> OpenCall | None:
    for count, opener in reversed(list(enumerate(openers, 1))):
        if (callee := _callee(tokens, opener)) is None:
            continue
        inner, depth = openers[count:], tokens[opener].depth + 1
        commas = [at for at in range(opener, here) if tokens[at].text == "," and tokens[at].depth == depth]
        arguments = tuple(text_of(tokens[at - 1]) if tokens[at - 1].type == "STRING" else "" for at in commas)
        keys = _keys_around(tokens, inner, here)
        path, awaited = _path_before(tokens, callee)
        return OpenCall((*path, tokens[callee].text), arguments, awaited, keys, bool(inner))
    return None


def _keys_around(tokens: Tokens, openers: list[int], here: int) -> tuple[str, ...] | None:
    """`("a", "b")` where the next key of `{ a: { b: { ` is typed. None unless a key of an object is being typed."""
    in_objects_only = bool(openers) and all(tokens[at].text == "{" for at in openers)
    if not in_objects_only or tokens[here - 1].text not in ("{", ","):
        return None
    return tuple(text_of(tokens[at - 2]) for at in openers[1:])
