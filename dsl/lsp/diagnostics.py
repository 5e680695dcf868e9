"""`validate`'s diagnostics in the protocol's form, and a quick fix for each that suggests a spelling."""

from __future__ import annotations

import re
from functools import lru_cache

from lsprotocol import types

from dsl.checks import check_flow
from dsl.diagnostics import Diagnostic
from dsl.lsp.document import Document
from dsl.lsp.edits import Edit
from dsl.source import Span
from flow_base.suggest import nearest

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}


def diagnostics(document: Document) -> list[types.Diagnostic]:
    return [_for_protocol(document, problem) for problem in _problems(document)]


def quick_fixes(document: Document, within: types.Range) -> list[types.CodeAction]:
    start, end = document.offset(within.start), document.offset(within.end)
    fixes = []
    for problem in _problems(document):
        span = problem.span
        is_in_range = span.source is document.source and span.start <= end and start <= span.end
        if is_in_range and (fix := _fix(problem)):
            edit = types.TextEdit(document.range(fix.span), fix.text)
            fixes.append(
                types.CodeAction(
                    f"Change to {fix.text}" if fix.text else "Remove it",
                    types.CodeActionKind.QuickFix,
                    [_for_protocol(document, problem)],
                    is_preferred=True,
                    edit=types.WorkspaceEdit({document.uri: [edit]}),
                )
            )
    return fixes


@lru_cache(maxsize=1)  # an editor asks for fixes whenever the cursor moves
def _problems(document: Document) -> list[Diagnostic]:
    flows, problems = document.compiled
    return [*problems, *(problem for flow in flows for problem in check_flow(flow))]


def _for_protocol(document: Document, problem: Diagnostic) -> types.Diagnostic:
    span = problem.span
    if span.start == span.end and span.source is document.source:
        # An automatic name has no width, and a mark needs some to be seen.
        span = document.span(span.start, document.end_of(r"[\w$]{0,80}", span.end))
    message = f"{problem.message}\n{problem.hint}" if problem.hint else problem.message
    severity = _SEVERITIES[problem.severity]
    return types.Diagnostic(document.range(span), message, severity, problem.code, source="flowscope")


def _fix(problem: Diagnostic) -> Edit | None:
    span = problem.span
    if problem.replacement is not None:
        return Edit(span, problem.replacement)
    suggestion = re.fullmatch(r"Did you mean (\w+)\?", problem.hint or "")
    marked = re.fullmatch(r"""(['"]?)(?P<word>\w+)\1""", span.text)
    if suggestion and marked and nearest(marked["word"], [suggestion[1]]):
        word = Span(span.source, span.start + marked.start("word"), span.start + marked.end("word"))
        return Edit(word, suggestion[1])
    return None
