"""Renaming a variable, a `const` or a loop's item in a `.ff.ts` file.

Automatic names follow, so that `Set_n` becomes `Set_count`, but an action that something refers to by name keeps it.
As for an action, the result is compiled, and refused unless it is the same flow but for the names.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dsl.expression.nodes import Call, Literal, named_argument
from dsl.generate.naming import identifier_for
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
from dsl.lsp.symbols import occurrence_at, occurrences
from dsl.model import Action, Binding, Flow
from dsl.source import Span
from dsl.typescript import syntax
from dsl.typescript.parser import parse_block
from dsl.typescript.scanner import Tokens
from flow_base.errors import FlowscopeError


class Use(NamedTuple):
    """A place where an identifier is written."""

    span: Span
    binding: Binding
    is_shorthand: bool = False  # as in `{ total }`, where it is the key too


def identifier_at(document: Document, offset: int) -> Use | None:
    """On the identifier, or on a string that names its variable."""
    if document.is_json or not document.flows:
        return None
    uses = _uses(document)
    if here := next((use for use in uses if use.span.start <= offset <= use.span.end), None):
        return here
    occurrence = occurrence_at(document, offset)
    if occurrence is None or occurrence.symbol.variable is None:
        return None
    named = (use.binding for use in uses if _variable_spelled_by(use.binding) == occurrence.symbol.name)
    return next((Use(occurrence.span, binding) for binding in named), None)


def rename_identifier(document: Document, here: Use, name: str) -> list[Edit]:
    [flow] = document.flows
    old = here.binding.identifier
    if name == old:
        return []
    _refuse_name(name, here.binding, flow)
    refuse_uncompiled_code(old, flow)
    tokens = Tokens(document.source, [])
    uses = [use for use in _uses(document) if use.binding is here.binding]
    new_texts = {use.span: f"{old}: {name}" if use.is_shorthand else name for use in uses}
    if _variable_spelled_by(here.binding):  # strings such as "@variables('n')" name it too
        for occurrence in occurrences(document):
            is_this_variable = occurrence.symbol.variable and occurrence.symbol.name == old
            if is_this_variable and occurrence.span not in new_texts and occurrence.span.text.lower() == old.lower():
                new_texts[occurrence.span] = replace_name(occurrence.span, name, tokens, occurrence.form).text
    edits = [Edit(span, text) for span, text in new_texts.items()]
    edits += [name_action(action, action.name, tokens) for action in _actions_to_keep_named(document, edits)]

    if not _is_the_same_flow(document, edited(document, edits)):
        problem = f"{old} cannot be renamed to {name} without changing what the flow does"
        raise FlowscopeError(problem, UNSAFE_RENAME_HINT)
    return sorted(edits, key=lambda edit: (edit.span.start, edit.span.end))


def _variable_spelled_by(binding: Binding) -> str | None:
    """With `@originalName`, the variable has a name of its own, which stays."""
    return binding.identifier if _variable_of(binding) == binding.identifier else None


def _variable_of(binding: Binding) -> str | None:
    """The variable that a `let` declares. None for any other binding, even `const a = ctx.variables('b')`.

    Only a `let` is visible at its own declaration, which is where its meaning is placed.
    """
    meaning, visible = binding.meaning, binding.visible
    is_hoisted = visible.start <= meaning.span.start <= visible.end
    if isinstance(meaning, Call) and meaning.name == "variables" and is_hoisted:
        return named_argument(meaning)
    return None


def _uses(document: Document) -> list[Use]:
    [flow] = document.flows
    if not flow.bindings:
        return []
    tokens = Tokens(document.source, [])
    in_body = flow.bindings[0].visible.start
    # A method's braces are those directly inside the class's. The last to open before a binding is the flow's body.
    braces = [
        at for at, token in enumerate(tokens) if token.text == "{" and token.depth == 1 and token.start <= in_body
    ]
    return list(_uses_in(parse_block(tokens, braces[-1]), flow.bindings)) if braces else []


def _uses_in(node: object, bindings: list[Binding]) -> Iterator[Use]:
    match node:
        case syntax.Name():
            if binding := _visible(node, bindings):
                yield Use(node.span, binding)
        case syntax.Declarator(name=name) | syntax.ForOf(variable=name):
            if binding := _declared(name, bindings, is_item=isinstance(node, syntax.ForOf)):
                yield Use(name.span, binding)
            yield from _uses_in([part for part in vars(node).values() if part is not name], bindings)
        case syntax.Object():
            for key, value in node.members:
                is_shorthand = key is not None and key.span == value.span
                yield from (use._replace(is_shorthand=is_shorthand) for use in _uses_in(value, bindings))
        case Span():
            pass
        case tuple() | list():
            for part in node:
                yield from _uses_in(part, bindings)
        case _ if hasattr(node, "span"):
            yield from _uses_in(list(vars(node).values()), bindings)


def _visible(name: syntax.Name, bindings: list[Binding]) -> Binding | None:
    same_name = [each for each in bindings if each.identifier == name.text]
    around = [each for each in same_name if each.visible.start <= name.span.start < each.visible.end]
    return max(around, key=lambda each: each.visible.start, default=None)


def _declared(name: syntax.Name, bindings: list[Binding], *, is_item: bool) -> Binding | None:
    """A variable or an item is visible where it is declared. A `const` is so from the end of its declaration."""
    known = _visible(name, bindings)
    if known and (is_item or _variable_of(known)):
        return known
    later = [each for each in bindings if each.identifier == name.text and each.visible.start >= name.span.end]
    return min(later, key=lambda each: each.visible.start, default=None)


def _refuse_name(name: str, binding: Binding, flow: Flow) -> None:
    if identifier_for(name) != name:
        raise FlowscopeError(f"'{name}' cannot be an identifier", f"Try {identifier_for(name)}.")
    for other in flow.bindings:
        overlaps = other.visible.start < binding.visible.end and binding.visible.start < other.visible.end
        variable = _variable_of(other) if _variable_spelled_by(binding) else None
        is_same_name = other.identifier == name or (variable or "").lower() == name.lower()
        if other is not binding and overlaps and is_same_name:
            raise FlowscopeError(f"the name {name} is taken", "The names of variables are compared without case.")


def _actions_to_keep_named(document: Document, edits: list[Edit]) -> list[Action]:
    """The actions whose automatic names would change, though something refers to them by name."""
    referred_to = {each.symbol.action for each in occurrences(document) if each.is_written_reference}
    pairs = zip(document.actions, edited(document, edits).actions, strict=False)
    return [old for old, new in pairs if old.name != new.name and old in referred_to]


def _is_the_same_flow(before: Document, after: Document) -> bool:
    if any(each.severity == "error" for flow in after.flows for each in flow.diagnostics):
        return False
    return _references(before) == _references(after) and _shape(before) == _shape(after)


def _references(document: Document) -> Counter[tuple[str, bool]]:
    """How often each action is referred to, and the variables of each. Ids are positions, which a rename keeps."""
    symbols = [each.symbol for each in occurrences(document) if not each.declares]
    actions = [(symbol.action.id, False) for symbol in symbols if symbol.action]
    return Counter(actions + [(symbol.variable.action.id, True) for symbol in symbols if symbol.variable])


def _shape(document: Document) -> list[object]:
    """Every node of the definition, leaving out what its strings say."""
    return [
        node.value if isinstance(node, Literal) and not isinstance(node.value, str) else type(node)
        for node in definition_nodes(document)
    ]
