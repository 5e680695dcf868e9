"""Hover and signature help."""

from __future__ import annotations

from lsprotocol import types

from dsl.lsp import entries
from dsl.lsp.completion import callee_entry, candidates
from dsl.lsp.cursor import cursor_at
from dsl.lsp.document import Document
from dsl.lsp.entries import Entry
from dsl.lsp.symbols import mention_at
from dsl.source import Span


def hover(document: Document, offset: int) -> types.Hover | None:
    found = _name_in_flow(document, offset) or _word_in_catalogue(document, offset)
    if found is None:
        return None
    entry, span = found
    return types.Hover(entries.markup(entry.markdown), document.range(span))


def _name_in_flow(document: Document, offset: int) -> tuple[Entry, Span] | None:
    mention = mention_at(document, offset)
    if mention is None:
        return None
    symbol = mention.symbol
    if symbol.action:
        return entries.action(symbol.action), mention.span
    if symbol.variable:
        return entries.variable(symbol.variable), mention.span
    return entries.parameter(symbol.name, symbol.flow.parameters[symbol.name]), mention.span


def _word_in_catalogue(document: Document, offset: int) -> tuple[Entry, Span] | None:
    """A word means what completion would have offered in its place."""
    end = document.end_of(r"@?[\w$]*", offset)
    cursor = cursor_at(document, end)
    typed, found = candidates(document, cursor)
    fold = str.lower if cursor.language == "expression" else str
    entry = next((entry for entry in found if fold(entry.name) == fold(typed) and entry.markdown), None)
    return (entry, document.span(end - len(cursor.spell(typed)), end)) if entry else None


def signature(document: Document, offset: int) -> types.SignatureHelp | None:
    cursor = cursor_at(document, offset)
    call = cursor.call
    if call is None or (cursor.language == "code" and len(call.path) == 1):  # in code, functions belong to ctx
        return None
    entry = callee_entry(call)
    if entry is None or entry.parameters is None:
        return None
    places, start = [], entry.heading.index("(")
    for parameter in entry.parameters:
        start = entry.heading.index(parameter, start)
        places.append(types.ParameterInformation((start, start + len(parameter))))
        start += len(parameter)
    active = min(len(call.arguments), len(places) - 1) if entry.repeats else len(call.arguments)
    return types.SignatureHelp(
        [types.SignatureInformation(entry.heading, entries.markup(entry.about), places)], 0, active
    )
