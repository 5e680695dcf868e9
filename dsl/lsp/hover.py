"""What the editor shows when the mouse rests on a name."""

from __future__ import annotations

from lsprotocol import types

from dsl.lsp import entries
from dsl.lsp.completion import candidates
from dsl.lsp.cursor import cursor_at
from dsl.lsp.document import Document
from dsl.lsp.entries import Entry
from dsl.lsp.symbols import occurrence_at
from dsl.source import Span


def hover(document: Document, offset: int) -> types.Hover | None:
    found = _name_in_flow(document, offset) or _word_in_catalogue(document, offset)
    if found is None:
        return None
    entry, span = found
    return types.Hover(entries.markup(entry.markdown), document.range(span))


def _name_in_flow(document: Document, offset: int) -> tuple[Entry, Span] | None:
    occurrence = occurrence_at(document, offset)
    if occurrence is None:
        return None
    symbol = occurrence.symbol
    if symbol.action:
        return entries.action(symbol.action), occurrence.span
    if symbol.variable:
        return entries.variable(symbol.variable), occurrence.span
    return entries.parameter(symbol.name, symbol.flow.parameters[symbol.name]), occurrence.span


def _word_in_catalogue(document: Document, offset: int) -> tuple[Entry, Span] | None:
    """A word means what completion would have offered in its place."""
    end = document.end_of(r"@?[\w$]*", offset)
    cursor = cursor_at(document, end)
    typed, found = candidates(document, cursor)
    fold = str.lower if cursor.language == "expression" else str
    entry = next((entry for entry in found if fold(entry.name) == fold(typed) and entry.markdown), None)
    return (entry, document.span(end - len(cursor.spell(typed)), end)) if entry else None
