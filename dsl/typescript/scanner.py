"""Cutting TypeScript into tokens. Each knows its bracket depth, so code that a flow ignores can be stepped over.

Scanning goes on after a mistake, and a bracket left open is given up at the next `;` or `}`, so that a half-typed
statement spoils nothing after it.

Most of a flow's code is three idioms: `ctx.name` before a bracket, `ctx.name('text')` and `?.['key']`. The compiler
takes each as one token, which nearly halves their number. The editor needs their parts.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from operator import attrgetter
from sys import intern

from dsl.diagnostics import CompileError, Diagnostic
from dsl.source import Source, Span
from flow_base import limits

_GAP = r"\s*+(?:(?://[^\n]*|/\*[\s\S]*?\*/|\ufeff)\s*+)*+"
_IDIOMS = r"""
     ctx\.[A-Za-z]\w*+(?:(?P<REFERENCE>\('[^'\\\n]*'\))|(?P<CALLEE>(?=\()))
    |\?(?P<KEY>\.\['[^'\\\n]*'\])
"""
_KINDS = r"""
     (?P<MARK>[(),;:{}\[\]]|\?\.(?!\d)|[=!]==?|=>|\.\.\.|\.(?!\d)|\+\+|--
             |(?:&&|\|\||\?\?|\*\*|[-+*%<>]|/(?!\*))=?|[^\w$\#'"./])
    |(?P<NAME>(?:[^\W\d]|[$\#])[\w$]*)
    |(?P<STRING>'(?:[^'\\\n]+|\\\r?[\s\S])*+'|"(?:[^"\\\n]+|\\\r?[\s\S])*+")
    |(?P<NUMBER>\.?\d(?:[eE][+-]\d|\w)*+(?:\.(?:[eE][+-]\d|\w)*+)?)
    |(?P<UNCLOSED>['"][^\n]*|/\*[\s\S]*)
    |(?P<END>\Z)
"""
_TEMPLATE_TEXT = r"(?:[^`\\$]+|\\[\s\S]?|\$(?!\{))*+(`|\$\{)?"
_REGULAR_EXPRESSION = r"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\]){1,2000}+/\w*"
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_VALUES = frozenset({"NAME", "STRING", "NUMBER", "TEMPLATE", "TEMPLATE_TAIL", "OPAQUE", "UNCLOSED", "REFERENCE", "KEY"})
_CONTINUING_WORDS = frozenset({"else", "catch", "finally", "as", "satisfies"})
_WORDS_BEFORE_A_VALUE = frozenset(
    {"return", "typeof", "case", "throw", "in", "instanceof", "void", "delete", "else", "do", "await", "yield"}
)
_OPEN_ANNOTATION = r"\b(?:let|const|var)\s+[\w$]+\s*:[^=;\n]*<[^=;\n]*\Z"
_START = attrgetter("start")
_LONGEST_ANNOTATION = 300
_DEEPEST = limits.VALUE_NESTING + limits.ACTION_NESTING


class Token:
    """`type` is the grammar's terminal. A pair of brackets has the depth of what lies outside it."""

    __slots__ = ("depth", "end", "start", "text", "type")

    def __init__(self, kind: str, text: str, start: int, end: int, depth: int) -> None:
        self.type = kind
        self.text = text
        self.start = start
        self.end = end
        self.depth = depth


class Tokens(list[Token]):
    """All the tokens of a source. The last is END, at depth -1."""

    def __init__(self, source: Source, diagnostics: list[Diagnostic], *, join_idioms: bool = False) -> None:
        self.source = source
        self.diagnostics = diagnostics
        self._open: list[int] = []
        self._closing_braces: dict[int, int] = {}  # by the opening one, so that a long body is stepped over at once
        kinds = f"{_IDIOMS}|{_KINDS}" if join_idioms else _KINDS
        pattern = re.compile(f"({_GAP})(?:{kinds})", re.VERBOSE)
        position: int | None = 0
        while position is not None:
            position = self._scan(pattern, position)
        self[-1].depth = -1

    def span(self, first: int, last: int | None = None) -> Span:
        return Span(self.source, self[first].start, self[first if last is None else last].end)

    def gap_before(self, offset: int) -> Span:
        """The spaces and comments before the first token that starts at `offset` or later."""
        index = min(bisect_left(self, offset, key=_START), len(self) - 1)
        return Span(self.source, self[index - 1].end if index else 0, self[index].start)

    def starts_line(self, index: int) -> bool:
        return self.source.text.find("\n", self[index - 1].end, self[index].start) >= 0

    def ends_value(self, index: int) -> bool:
        token = self[index]
        if token.text in _WORDS_BEFORE_A_VALUE:
            return index > 0 and self[index - 1].text in (".", "?.")
        return token.type in _VALUES or token.text in (")", "]", "}", "++", "--")

    def after(self, index: int) -> int:
        """The index after this token, or after the whole group that it opens."""
        if index in self._closing_braces:
            return self._closing_braces[index] + 1
        first = self[index]
        if first.text not in ("(", "[", "{") and first.type != "TEMPLATE_HEAD":
            return index + (first.type != "END")
        index += 1
        while self[index].depth > first.depth:
            index += 1
        last = self[index]
        return index + (last.depth == first.depth and (last.text in _OPENER_OF or last.type == "TEMPLATE_TAIL"))

    def end_of_statement(self, index: int, depth: int, stops: tuple[str, ...] = (";",)) -> int:
        """The index of the token that ends, or follows, the statement at `depth` in which `index` lies."""
        while self[index].depth > depth or (self[index].depth == depth and self[index].text not in stops):
            index += 1
            token = self[index]
            opens = token.text in ("@", "++", "--") or (token.text[:1].isidentifier() and self.ends_value(index - 1))
            if opens and token.depth == depth and token.text not in _CONTINUING_WORDS and self.starts_line(index):
                break
        return index

    def _scan(self, pattern: re.Pattern[str], position: int) -> int | None:
        """Add tokens up to the end, or up to one that does not end where the pattern has it. Then say where it does."""
        code, opened = self.source.text, self._open
        for found in pattern.finditer(code, position):
            kind, start, end = found.lastgroup or "", found.end(1), found.end()
            text = intern(code[start:end])
            token = Token(kind, text, start, end, len(opened))
            if text in _STRUCTURAL:
                _STRUCTURAL[text](self, token)
            elif kind in ("CALLEE", "REFERENCE") and self and self[-1].text in (".", "?."):  # a property called ctx
                self._extend(token, "NAME", token.start + len("ctx"))
            elif kind == "UNCLOSED":
                self._unclosed(token, "comment" if text[0] == "/" else "string")
            self.append(token)
            if token.end != end:
                return token.end
            if not text:
                break
        return None

    def _end_statement(self, semicolon: Token) -> None:
        self._give_up_brackets()
        semicolon.depth = len(self._open)

    def _open_template(self, token: Token) -> None:
        self._template(token, "TEMPLATE", "TEMPLATE_HEAD")

    def _end_type_arguments(self, token: Token) -> None:
        """In `let rows: Array<Row>= []` the two characters are two tokens."""
        if re.search(_OPEN_ANNOTATION, self.source.text[max(token.start - _LONGEST_ANNOTATION, 0) : token.start]):
            self._extend(token, token.type, token.start + 1)

    def _divides(self, slash: Token) -> bool:
        """Whether a value stands before the slash. Otherwise it opens a regular expression."""
        index = len(self) - 1
        if index > 0 and self[index].text == "!" and self[index - 1].end == self[index].start:
            index -= 1
        if index < 0 or not self.ends_value(index):
            return False
        if self[index].text == "}":
            return "\n" not in self.source.text[self[index].end : slash.start]
        if self[index].text != ")" or (word := self._opener(index) - 1) < 0:
            return True
        return self[word].text not in ("if", "for", "while") or self[word - 1].text == "."

    def _opener(self, closer: int) -> int:
        index = closer - 1
        while index > 0 and self[index].depth > self[closer].depth:
            index -= 1
        return index

    def _regular_expression(self, slash: Token) -> None:
        if self._divides(slash):
            return
        if literal := re.compile(_REGULAR_EXPRESSION).match(self.source.text, slash.end):
            self._extend(slash, "OPAQUE", literal.end())

    def _innermost(self) -> str:
        return self[self._open[-1]].text if self._open else ""

    def _give_up_brackets(self) -> None:
        while self._innermost() in ("(", "[") and self[self._open[-1] - 1].text != "for":
            self._open.pop()

    def _enter(self, token: Token) -> None:
        self._open.append(len(self))
        if len(self._open) > _DEEPEST:
            problem, span = f"brackets are nested more than {_DEEPEST} deep", Span(self.source, token.start, token.end)
            raise CompileError([Diagnostic("too-deep", problem, span, "Split it over several actions.")])

    def _leave(self, token: Token) -> None:
        opened = self._open
        while token.text == "}" and self._innermost() in ("(", "["):
            opened.pop()
        if opened and self[opened[-1]].text == _OPENER_OF[token.text]:
            opener = opened.pop()
            token.depth = len(opened)
            if token.text == "}":
                self._closing_braces[opener] = len(self)
        elif token.text == "}" and self._open:
            self._template(token, "TEMPLATE_TAIL", "TEMPLATE_MIDDLE")

    def _template(self, token: Token, if_closed: str, if_open: str) -> None:
        found = re.compile(_TEMPLATE_TEXT).match(self.source.text, token.end)
        assert found is not None
        self._extend(token, if_open if found[1] == "${" else if_closed, found.end())
        if token.type == "TEMPLATE_HEAD":
            self._enter(token)
        elif token.type == "TEMPLATE_TAIL":
            self._open.pop()
            token.depth = len(self._open)
        if not found[1]:
            self._unclosed(token, "template")

    def _mark_arrow(self, _: Token) -> None:
        """Only `=>` tells that what came before it was a list of parameters."""
        index = len(self) - 1
        if index > 0 and self[index].text == ")":
            index = self._opener(index)
        if index > 0 and self[index - 1].text == "async":
            index -= 1
        if self and (self[index].type == "NAME" or self[index].text == "("):
            self[index].type = "ARROW"

    def _extend(self, token: Token, kind: str, end: int) -> None:
        token.type, token.end, token.text = kind, end, self.source.text[token.start : end]

    def _unclosed(self, token: Token, what: str) -> None:
        token.type = "UNCLOSED"
        if token.text.rstrip().endswith(";"):
            self._give_up_brackets()
        closer = {"comment": "*/", "template": "`"}.get(what, f"{token.text[0]} on the same line")
        span = Span(self.source, token.start, token.start + 1)
        self.diagnostics.append(
            Diagnostic("syntax-error", f"this {what} is never closed", span, f"End it with {closer}.")
        )


_STRUCTURAL: dict[str, Callable[[Tokens, Token], None]] = {
    **dict.fromkeys("([{", Tokens._enter),
    **dict.fromkeys(")]}", Tokens._leave),
    ";": Tokens._end_statement,
    "`": Tokens._open_template,
    "/": Tokens._regular_expression,
    "=>": Tokens._mark_arrow,
    ">=": Tokens._end_type_arguments,
}
