"""The parameters of the call that the cursor is in, and which of them is being typed."""

from __future__ import annotations

from lsprotocol import types

from dsl.lsp import entries
from dsl.lsp.completion import callee_entry
from dsl.lsp.cursor import cursor_at
from dsl.lsp.document import Document


def signature_help(document: Document, offset: int) -> types.SignatureHelp | None:
    cursor = cursor_at(document, offset)
    call = cursor.call
    if call is None or (cursor.language == "code" and len(call.path) == 1):  # in code, functions belong to ctx
        return None
    entry = callee_entry(call)
    if entry is None or entry.parameters is None:
        return None
    places, start = [], entry.detail.index("(")
    for parameter in entry.parameters:
        start = entry.detail.index(parameter, start)
        places.append(types.ParameterInformation((start, start + len(parameter))))
        start += len(parameter)
    active = min(len(call.arguments), len(places) - 1) if entry.repeats else len(call.arguments)
    return types.SignatureHelp(
        [types.SignatureInformation(entry.detail, entries.markup(entry.documentation), places)], 0, active
    )
