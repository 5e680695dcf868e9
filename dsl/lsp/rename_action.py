"""Renaming an action. The flow must come out the same but for that name, or nothing is changed.

Automatic names depend on each other: once `Set_n` has a name of its own, `Set_n_2` would become `Set_n`. So the edited
text is compiled, and each other action whose name has changed is given its old one in writing.
"""

from __future__ import annotations

from collections import Counter

from dsl.checks import refusals
from dsl.expression.nodes import Call, Literal, ObjectOf
from dsl.lsp.document import Document
from dsl.lsp.edits import (
    UNSAFE_RENAME_HINT,
    Edit,
    definition_nodes,
    edited,
    name_action,
    refuse_uncompiled_code,
    replace_name,
)
from dsl.lsp.symbols import NAMED_BY, Occurrence, occurrence_at, occurrences
from dsl.model import Action, Flow
from dsl.typescript.scanner import Tokens
from flow_base.errors import FlowscopeError


def renamable_action_at(document: Document, offset: int) -> Occurrence | None:
    """A trigger cannot be renamed, and a loop's item stands for its identifier, not for the loop."""
    occurrence = occurrence_at(document, offset)
    if occurrence is None or document.is_json or occurrence.symbol.action not in occurrence.symbol.flow.actions:
        return None
    return occurrence if occurrence.declares or occurrence.form != "implied" else None


def rename_action(document: Document, offset: int, name: str) -> list[Edit]:
    here = renamable_action_at(document, offset)
    if here is None or (action := here.symbol.action) is None:
        return []
    flow = here.symbol.flow
    _refuse_name(name, action, flow)
    refuse_uncompiled_code(action.name, flow)
    tokens = Tokens(document.source, [])
    uses = [each for each in occurrences(document) if each.symbol is here.symbol and each.is_written_reference]
    edits = [replace_name(each.span, name, tokens, each.form) for each in uses]

    wanted = {each: name if each is action else each.name for each in flow.actions}
    misnamed = {action}
    named_in_writing: set[Action] = set()
    while misnamed - named_in_writing:
        edits += [name_action(each, wanted[each], tokens) for each in misnamed - named_in_writing]
        named_in_writing |= misnamed
        result = edited(document, edits)
        misnamed = {old for old, new in zip(flow.actions, result.actions, strict=False) if new.name != wanted[old]}

    if misnamed or _reference_counts(result) != _reference_counts(document) or _literals(result) != _literals(document):
        raise FlowscopeError(f"{action.name} cannot be renamed without changing what the flow does", UNSAFE_RENAME_HINT)
    return sorted(set(edits), key=lambda edit: edit.span.start)


def _reference_counts(document: Document) -> Counter[str]:
    """How often each action is referred to. An action's id is its position, which a rename keeps."""
    return Counter(each.symbol.action.id for each in occurrences(document) if each.symbol.action)


def _literals(document: Document) -> list[object]:
    """Every literal but keys and names. One `const` can serve both as an action's name and as text."""
    nodes = definition_nodes(document)
    calls = [node for node in nodes if isinstance(node, Call) and node.name.lower() in NAMED_BY]
    uses_as_name = Counter(id(call.arguments[0]) for call in calls if call.arguments)
    uses_as_name.update(id(key) for node in nodes if isinstance(node, ObjectOf) for key, _ in node.members)
    literals: list[object] = []
    for node in nodes:  # a const's node stands in the tree once for each use
        uses_as_name[id(node)] -= 1
        if isinstance(node, Literal) and uses_as_name[id(node)] < 0:
            literals.append(node.value)
    return literals


def _refuse_name(name: str, action: Action, flow: Flow) -> None:
    if not name or name != name.strip():
        raise FlowscopeError("a name cannot be empty, or start or end with a space")
    trial = Flow("", flow.source, {"actions": {name: {"type": "Compose"}}})  # the checker knows the cloud's rules
    for refusal in refusals(trial):
        raise FlowscopeError(refusal.message, refusal.hint)
    for other in (*flow.triggers, *flow.actions):
        if other is not action and other.key == name.lower():
            problem = f"the name {other.name} is taken, on line {other.name_span.line}"
            raise FlowscopeError(problem, "Names are shared by the whole flow, and their case is ignored.")
