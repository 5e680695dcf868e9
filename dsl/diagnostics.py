"""What we have to say about a flow's source. A diagnostic is data; only the edge turns it into text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from dsl.source import Span
from flow_base.errors import FlowscopeError
from flow_base.strings import cut

Severity = Literal["error", "warning", "info", "hint"]
_EXCERPT_WIDTH = 110


class Diagnostic(NamedTuple):
    code: str  # stable, and named for the problem: "unknown-action"
    message: str
    span: Span
    hint: str | None = None
    severity: Severity = "error"
    replacement: str | None = None  # text that mends the problem when put in the span's place

    def render(self) -> str:
        lines = [f"{self.span}: {self.message} [{self.code}]", excerpt(self.span)]
        return "\n".join(filter(None, [*lines, self.hint and f"hint: {self.hint}"]))


class CompileError(FlowscopeError):
    """The source cannot become a flow."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        *earlier, last = self.diagnostics
        super().__init__("\n".join(each.render() for each in (*earlier, last._replace(hint=None))), last.hint)


def excerpt(span: Span) -> str:
    """The span's first line with the span underlined. A long line is cut to the part around it."""
    if not span.source.text:
        return ""
    number, column = span.source.position(span.start)
    line, start = span.source.line(number).replace("\t", " "), column - 1
    indent = min(start, len(line) - len(line.lstrip()))
    line, start = line[indent:], start - indent
    if len(line) > _EXCERPT_WIDTH and start > _EXCERPT_WIDTH // 3:
        dropped = start - _EXCERPT_WIDTH // 3
        line, start = "…" + line[dropped + 1 :], start - dropped
    line = cut(line, _EXCERPT_WIDTH)
    marked = line[start : start + span.end - span.start]
    gutter = " " * len(str(number))
    return f"  {number} | {line}\n  {gutter} | {' ' * _width(line[:start])}{'^' * max(1, _width(marked))}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(2 if east_asian_width(character) in "WF" else not combining(character) for character in text)
