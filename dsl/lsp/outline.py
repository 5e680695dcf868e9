"""A flow's trigger and actions as a tree, for the editor's outline and breadcrumbs."""

from __future__ import annotations

from lsprotocol import types
from lsprotocol.types import SymbolKind as Kind

from dsl.action_types import FOREACH, IF, INITIALIZE_VARIABLE, SCOPE, SWITCH, UNTIL, VARIABLE_WRITERS
from dsl.located import span_of
from dsl.lsp.document import Document
from dsl.lsp.entries import type_of
from dsl.lsp.symbols import declaration
from dsl.model import Action, Block, Flow
from dsl.source import Span

_KINDS = {
    **dict.fromkeys((INITIALIZE_VARIABLE, *VARIABLE_WRITERS), Kind.Variable),
    **dict.fromkeys((FOREACH, UNTIL), Kind.Array),
    IF: Kind.Boolean,
    SWITCH: Kind.Enum,
    SCOPE: Kind.Namespace,
}


def outline(document: Document) -> list[types.DocumentSymbol]:
    flows = document.flows
    if len(flows) == 1:
        return _flow(document, flows[0])
    return [_symbol(document, flow.name, Kind.Module, flow.span, _flow(document, flow)) for flow in flows]


def _flow(document: Document, flow: Flow) -> list[types.DocumentSymbol]:
    return [*(_action(document, trigger, Kind.Event) for trigger in flow.triggers), *_block(document, flow.body)]


def _block(document: Document, block: Block) -> list[types.DocumentSymbol]:
    actions = [_action(document, action, _KINDS.get(action.type, Kind.Function)) for action in block.actions]
    if block.role == "actions" or not (actions or block.name):
        return actions
    span = span_of(block.definition, block.actions[0].span if actions else document.span(0, 0))
    return [_symbol(document, block.name or block.role, Kind.EnumMember, span, actions)]


def _action(document: Document, action: Action, kind: Kind) -> types.DocumentSymbol:
    children = [symbol for block in action.blocks for symbol in _block(document, block)]
    return _symbol(document, action.name, kind, action.span, children, declaration(action)[0], type_of(action))


def _symbol(
    document: Document,
    name: str,
    kind: Kind,
    whole: Span,
    children: list[types.DocumentSymbol],
    name_span: Span | None = None,
    detail: str | None = None,
) -> types.DocumentSymbol:
    """An editor drops the whole outline over a blank name, or a name that lies outside its symbol, as a tag does."""
    selection = document.range(name_span or Span(whole.source, whole.start, whole.start))
    parts = [document.range(whole), selection, *(child.range for child in children)]
    extent = types.Range(min(part.start for part in parts), max(part.end for part in parts))
    return types.DocumentSymbol(str(name).strip() or "(no name)", kind, extent, selection, detail, children=children)
