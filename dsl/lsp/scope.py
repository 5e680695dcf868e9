"""The names that can be used at the cursor.

The statement being typed seldom compiles, and an unclosed bracket or template can take the rest of the file with it.
So the text is cut off before that statement, a harmless action is put in its place, and the open blocks are closed.
"""

from __future__ import annotations

import re
from functools import cached_property

from dsl.action_types import UNTIL, ActionType
from dsl.checks.survey import Survey, Variable
from dsl.loading import flows_in_text
from dsl.lsp.cursor import Cursor
from dsl.lsp.document import Document
from dsl.model import Action, Binding, Flow
from dsl.source import Source
from flow_base.errors import FlowscopeError

_STAND_IN = "await ctx.compose('<here>', 0);"
_JSON_PART = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//[^\n]*|[][{}]')


class Scope:
    def __init__(self, document: Document, cursor: Cursor) -> None:
        self.document, self.cursor = document, cursor

    @cached_property
    def _flow(self) -> Flow:
        """The flow around the cursor, or an empty one."""
        document, start = self.document, self.cursor.statement
        if document.is_json:
            flows = document.flows or self._compile(_closed_json(document.text[:start]))
            flows = [flow for flow in flows if flow.span.start <= start <= flow.span.end]
        else:
            flows = self._compile(self._closed_typescript())
        return flows[0] if flows else Flow("", document.source, {})

    def _compile(self, text: str) -> list[Flow]:
        try:
            return flows_in_text(Source(self.document.source.name, text))
        except FlowscopeError:
            return []

    def _closed_typescript(self) -> str:
        text, start = self.document.text, self.cursor.statement
        end_of_do = "while (true);" if re.compile(r"while\b").match(text, start) else ""
        return f"{text[:start]}{end_of_do}{_STAND_IN}{'}' * self.cursor.open_blocks}"

    @cached_property
    def _action_here(self) -> Action | None:
        start = self.cursor.statement
        return next((each for each in reversed(self._flow.actions) if each.span.start <= start < each.span.end), None)

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self._flow)

    def readable_actions(self) -> list[Action]:
        """The nearest first."""
        here, actions = self._action_here, self._flow.actions[::-1]
        if here is None:
            return actions
        if "runAfter" not in here.definition:  # it has yet to be typed
            return [action for action in actions if action not in (here, *here.enclosing())]
        inside = set(here.descendants()) if here.type is UNTIL else set()
        return [action for action in actions if action in inside or self._survey.finishes_before(action, here)]

    def siblings(self) -> list[Action]:
        here = self._action_here
        return [action for action in reversed(here.parent.actions) if action is not here] if here else []

    def blocks_around(self, *types: ActionType) -> list[Action]:
        return [outer for outer in self._action_here.enclosing() if outer.type in types] if self._action_here else []

    def variables(self) -> list[Variable]:
        return list(self._survey.variables.values())

    def bindings(self) -> list[Binding]:
        start = self.cursor.statement
        return [binding for binding in self._flow.bindings if binding.visible.start <= start <= binding.visible.end]

    def flows(self) -> list[Flow]:
        """Where to look for what the constructor declares, which may stand below the cursor."""
        document = self.document
        if document.is_json:
            return [self._flow]
        end_of_line = document.end_of(r".*", self.cursor.offset)
        without_statement = document.text[: self.cursor.statement] + document.text[end_of_line:]
        return [self._flow, *document.flows, *document.with_text(without_statement).flows]


def _closed_json(text: str) -> str:
    closers: list[str] = []
    for part in _JSON_PART.findall(text):
        if part in "[{":
            closers.append("]" if part == "[" else "}")
        elif part in "]}":
            del closers[-1:]
    return text + '""' + "".join(reversed(closers))
