"""Every place where a flow names an action, a variable or a parameter. Definition, references and rename read it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from dsl.checks.survey import Survey, Variable
from dsl.expression.nodes import Call, named_argument, walk
from dsl.functions import FUNCTIONS
from dsl.located import span_of, tree_of
from dsl.lsp.document import Document
from dsl.lsp.quoting import text_of
from dsl.model import Action, Flow
from dsl.source import Span
from dsl.typescript.scanner import Tokens

# function -> what its first argument names
NAMED_BY = {"variables": "variable", "parameters": "parameter"} | {
    key: "action"
    for key, function in FUNCTIONS.items()
    if function.parameters[:1] in (("actionName",), ("loopName",), ("blockName",))
}
_IN_QUOTES = re.compile(r"""(?s)\\?(['"`])(.*?)\\?\1""")
_HEAD_OF_STATEMENT = re.compile(r"[\w$]+(?:\s*(?:[-+]?=|\+\+|--|\.push))?|\S")


@dataclass(eq=False)
class Symbol:
    """An action, a variable or, if it is neither, a parameter."""

    name: str
    flow: Flow
    action: Action | None = None
    variable: Variable | None = None


class Occurrence(NamedTuple):
    """One place where a symbol is declared or referred to."""

    symbol: Symbol
    span: Span  # without quotes
    declares: bool = False
    # `implied` is a place that stands for the symbol without spelling it: a loop's item, or a statement with no name.
    form: Literal["name", "runAfter", "implied"] = "name"

    @property
    def is_written_reference(self) -> bool:
        return not self.declares and self.form != "implied"


def occurrence_at(document: Document, offset: int) -> Occurrence | None:
    around = (
        occurrence for occurrence in occurrences(document) if occurrence.span.start <= offset <= occurrence.span.end
    )
    return min(around, key=lambda occurrence: occurrence.span.end - occurrence.span.start, default=None)


def occurrences_of_symbol_at(document: Document, offset: int) -> list[Occurrence]:
    here = occurrence_at(document, offset)
    return [occurrence for occurrence in occurrences(document) if here and occurrence.symbol is here.symbol]


@lru_cache(maxsize=2)
def occurrences(document: Document) -> list[Occurrence]:
    """In the order of the source."""
    found = [each for flow in document.flows for each in _occurrences_in(flow, document)]
    unique = {(each.symbol, each.span): each for each in reversed(found) if each.span.source is document.source}
    return sorted(unique.values(), key=lambda occurrence: occurrence.span.start)


def declaration(action: Action) -> tuple[Span, bool]:
    """Where the action is named, and whether its name is written there. If not, it is the head of its statement."""
    span = action.name_span
    if span.start < span.end:
        return _unquoted(span), True
    head = _HEAD_OF_STATEMENT.match(span.source.text, span.start)
    return Span(span.source, span.start, head.end() if head else span.end), False


def _occurrences_in(flow: Flow, document: Document) -> Iterator[Occurrence]:
    survey = Survey(flow)
    symbols: dict[tuple[str, str], Symbol] = {}
    for kind, occurrence in _declarations(survey):
        symbols.setdefault((kind, occurrence.symbol.name.lower()), occurrence.symbol)
        yield occurrence
    for action in flow.actions:
        for name in action.definition.get("runAfter") or ():
            if symbol := symbols.get(("action", name.lower())):
                yield Occurrence(symbol, _unquoted(span_of(name)), form="runAfter")
    for name, span in _designer_ids(document):
        if symbol := symbols.get(("action", name.lower())):
            yield Occurrence(symbol, span)
    for _, name in survey.writes:
        if symbol := symbols.get(("variable", name.lower())):
            yield Occurrence(symbol, _unquoted(span_of(name)))
    for call in _calls(survey):
        kind, name = NAMED_BY[call.name.lower()], named_argument(call) or ""
        if symbol := symbols.get((kind, name.lower())):
            yield from _occurrences_in_call(symbol, call)


def _declarations(survey: Survey) -> Iterator[tuple[str, Occurrence]]:
    flow = survey.flow
    for action in (*flow.actions, *flow.triggers):
        span, is_written = declaration(action)
        symbol = Symbol(action.name, flow, action=action)
        yield "action", Occurrence(symbol, span, declares=True, form="name" if is_written else "implied")
    for variable in survey.declarations:
        symbol = Symbol(variable.name, flow, variable=variable)
        yield "variable", Occurrence(symbol, _unquoted(span_of(variable.name)), declares=True)
    for name in flow.parameters:
        yield "parameter", Occurrence(Symbol(name, flow), _unquoted(span_of(name)), declares=True)


def _calls(survey: Survey) -> Iterator[Call]:
    """Those that name something: in actions, in the flow's outputs, and in a `const` even if nothing uses it."""
    flow = survey.flow
    yield from (use.call for use in survey.uses(*NAMED_BY))
    for tree in (tree_of(flow.definition.get("outputs")), *(binding.meaning for binding in flow.bindings)):
        yield from (node for node in walk(tree) if isinstance(node, Call) and node.name.lower() in NAMED_BY)


def _occurrences_in_call(symbol: Symbol, call: Call) -> Iterator[Occurrence]:
    """Where the call's first argument names the symbol."""
    span = call.arguments[0].span
    if span != call.span:
        yield Occurrence(symbol, _unquoted(span), form="name" if _IN_QUOTES.fullmatch(span.text) else "implied")
    elif re.fullmatch(r"[\w$]+", span.text):
        yield Occurrence(symbol, span, form="implied")
    else:  # escapes or line ends have left the compiler only the whole string to point at
        name = "".join(rf"\\?{re.escape(character)}" for character in symbol.name.replace("'", "''"))
        written = re.compile(rf"(?i)\b{call.name}\s*\(\s*\\?'({name})\\?'(?!\\?')")
        for found in written.finditer(span.source.text, span.start, span.end):
            yield Occurrence(symbol, Span(span.source, found.start(1), found.end(1)))


def _designer_ids(document: Document) -> Iterator[tuple[str, Span]]:
    """The keys of `ctx.flow.operationMetadataIds`, which are names of actions."""
    if document.is_json or "operationMetadataIds" not in document.text:
        return
    tokens = Tokens(document.source, [])
    for index in (at for at, token in enumerate(tokens) if token.text == "operationMetadataIds"):
        if [token.text for token in tokens[index + 1 : index + 3]] == ["=", "{"]:
            for key in range(index + 3, tokens.after(index + 2) - 1):
                if tokens[key + 1].text == ":":
                    yield text_of(tokens[key]), _unquoted(tokens.span(key))


def _unquoted(span: Span) -> Span:
    quoted = _IN_QUOTES.fullmatch(span.text)
    return Span(span.source, span.start + quoted.start(2), span.start + quoted.end(2)) if quoted else span
