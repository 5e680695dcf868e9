"""What both kinds of rename need: edits that write a name, and the document that results from them."""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

from dsl.checks.survey import Survey
from dsl.expression.nodes import Invalid, Node, walk
from dsl.located import tree_of
from dsl.lsp.document import Document
from dsl.lsp.quoting import as_key, escaped, in_action_tag, in_expression, in_run_after, quote_of
from dsl.lsp.symbols import declaration
from dsl.model import Action, Flow
from dsl.source import Span
from dsl.typescript.scanner import Tokens
from dsl.typescript.tags import comments_in, is_jsdoc
from flow_base.errors import FlowscopeError

UNSAFE_RENAME_HINT = "Give each variable a let of its own, and write each name as a plain string."


class Edit(NamedTuple):
    span: Span
    text: str


def edited(document: Document, edits: list[Edit]) -> Document:
    text = document.text
    last_first = sorted(set(edits), key=lambda edit: (edit.span.start, edit.span.end), reverse=True)
    for edit in last_first:
        text = text[: edit.span.start] + edit.text + text[edit.span.end :]
    return document.with_text(text)


def definition_nodes(document: Document) -> list[Node]:
    return [node for flow in document.flows for node in walk(tree_of(flow.definition))]


def refuse_uncompiled_code(name: str, flow: Flow) -> None:
    """A reference in code that did not compile would be missed."""
    spans = [each.span for each in flow.diagnostics if each.severity == "error" or each.code == "malformed-tag"]
    invalid = [each for each in Survey(flow).expressions if isinstance(each.tree, Invalid)]
    spans += [each.tree.span for each in invalid if name.lower() in each.text.lower()]
    if spans:
        raise FlowscopeError(f"line {spans[0].line} has a mistake that may hide a reference", "Mend it first.")


def replace_name(span: Span, name: str, tokens: Tokens, form: str) -> Edit:
    """Put `name` in the place of the name at `span`, quoted and escaped as that place needs."""
    token = tokens[bisect_right(tokens, span.start, key=lambda token: token.start) - 1]
    if span.start == token.start:  # a bare key
        return Edit(span, as_key(name))
    if span.start < token.end:
        is_whole_string = span.start == token.start + 1
        quote = quote_of(token)
        return Edit(span, escaped(name, quote) if is_whole_string else in_expression(name, quote))
    # The name is in a comment, so it is part of a tag.
    before = span.source.text[span.start - 1]
    if before == '"':
        return Edit(span, escaped(name, '"'))
    if before == "'":  # in an expression in the tag's JSON
        return Edit(span, in_expression(name, '"'))
    return Edit(span, in_run_after(name) if form == "runAfter" else in_action_tag(name))


def name_action(action: Action, name: str, tokens: Tokens) -> Edit:
    """Replace the action's name. If it has an automatic one, add an `@action` tag."""
    span, is_written = declaration(action)
    if is_written:
        return replace_name(span, name, tokens, "name")
    text, tag = span.source.text, f"@action {in_action_tag(name)}"
    jsdocs = [comment for comment in comments_in(tokens.gap_before(span.start)) if is_jsdoc(comment)]
    at = jsdocs[-1].end - len("*/") if jsdocs else span.start
    line_break = _line_break_at(text, at)
    if not jsdocs:
        written = f"/** {tag} */{line_break or ' '}"
    elif line_break:
        written = f"* {tag}{line_break}"
    else:
        written = f"{tag} " if text[at - 1].isspace() else f" {tag} "
    return Edit(Span(span.source, at, at), written)


def _line_break_at(text: str, offset: int) -> str | None:
    """The file's line ending and this line's indent, or None unless only the indent stands before the offset."""
    indent = text[text.rfind("\n", 0, offset) + 1 : offset]
    if indent.strip():
        return None
    return ("\r\n" if "\r\n" in text else "\n") + indent
