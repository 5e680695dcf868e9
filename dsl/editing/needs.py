"""What an edit newly needs from its export, and does not find there. Only the definition is ever written."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from dsl.action_types import WORKFLOW
from dsl.checks import check_flow
from dsl.checks.reporting import is_literal, warning
from dsl.children import reference_in
from dsl.connectors import connection_of
from dsl.diagnostics import Diagnostic
from dsl.exports.bundles import Bundle
from dsl.exports.documents import text_at
from dsl.exports.project_files import project_connections
from dsl.exports.solution_files import variable_names
from dsl.exports.solutions import neighbour_named
from dsl.located import span_of
from dsl.model import Action, Flow, member, object_at

_SAID_HERE = ("unknown-connection", "missing-connection", "missing-child")


def new_findings(old: Flow, new: Flow, around: Callable[[], Bundle | None] = lambda: None) -> list[Diagnostic]:
    """What the checks and the rules below say of `new` but not of `old`. `around` gives the export's other files."""
    around = cache(around)

    def findings(flow: Flow) -> list[Diagnostic]:
        checked = [each for each in check_flow(flow) if each.code not in _SAID_HERE]
        lacking = [*_children(flow, old), *_connections(flow, old, around), *_variables(flow, old, around)]
        return [*checked, *lacking, *_fixed_template_values(flow, old)]

    found = findings(new)
    known = {(each.code, each.message) for each in findings(old)} if found else set()
    return [*(each for each in found if (each.code, each.message) not in known), *_overridden_defaults(new, old)]


def _connections(flow: Flow, old: Flow, around: Callable[[], Bundle | None]) -> Iterator[Diagnostic]:
    known = {*old.connection_references, *object_at(old.parameter_values, "$connections")}
    known |= {*object_at(old.parameters, "$connections", "defaultValue")}
    known |= {connection_used_by(action) for action in (*old.triggers, *old.actions)}
    for action in (*flow.triggers, *flow.actions):
        name = connection_used_by(action)
        if not name or not is_literal(name) or name.lower() in map(str.lower, known):
            continue
        known.add(name)
        if (bundle := around()) is None or name not in project_connections(bundle):
            problem = f"{action.name} needs the connection {name}, which the export lacks"
            hint = "Add an action of that connector in the designer, export the flow again, and repeat the edit."
            yield warning("missing-connection", problem, action.name_span, hint)


def connection_used_by(action: Action) -> str:
    built_in = text_at(action.definition, "inputs", "serviceProviderConfiguration", "connectionName")
    return built_in or connection_of(action)


def _variables(flow: Flow, old: Flow, around: Callable[[], Bundle | None]) -> Iterator[Diagnostic]:
    known = {text_at(declaration, "metadata", "schemaName") for declaration in old.parameters.values()}
    for name, declaration in flow.parameters.items():
        variable = text_at(declaration, "metadata", "schemaName")
        if not variable or variable in known:
            continue
        if (bundle := around()) is None or variable.lower() not in variable_names(bundle):
            problem = f"the parameter {name} needs the environment variable {variable}, which the export lacks"
            hint = "Add it to the solution, or see that the environment has it before you import."
            yield warning("missing-environment-variable", problem, span_of(name, flow.span), hint)


def _children(flow: Flow, old: Flow) -> Iterator[Diagnostic]:
    known = {reference_in(action.setting("inputs")) for action in old.actions if action.type is WORKFLOW}
    for action in flow.actions:
        reference = reference_in(action.setting("inputs")) if action.type is WORKFLOW else ""
        if reference and reference not in known and is_literal(reference) and not neighbour_named(flow, reference):
            problem = f"{action.name} needs the child flow {reference}, which the export lacks"
            hint = "Add it to the solution, or import the solution that has it first."
            yield warning("missing-child", problem, action.name_span, hint)


def _fixed_template_values(flow: Flow, old: Flow) -> Iterator[Diagnostic]:
    """A copy of an action has the values of the original's template expressions, and not the expressions."""
    computed = {text: span_of(text).text for text in _texts(old.definition) if text and _is_computed(text)}
    for text in _texts(flow.definition) if computed else ():
        if text in computed and not _is_computed(text):
            problem = f"this is a fixed value, where the template elsewhere has {computed[text]}"
            yield warning("template-value", problem, span_of(text), "Write that expression here, if you meant it.")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _is_computed(text: str) -> bool:
    return span_of(text).text.startswith('"[') and not text.startswith("[")


def _overridden_defaults(flow: Flow, old: Flow) -> Iterator[Diagnostic]:
    for name, declaration in flow.parameters.items():
        has_changed = member(declaration, "defaultValue") != member(old.parameters, name, "defaultValue")
        if has_changed and name in old.parameter_values and name in old.parameters:
            problem = f"the export gives {name} a value of its own, so the new default has no effect"
            hint = "Change that value: the environment variable, or the parameter's value beside the definition."
            yield warning("overridden-default", problem, span_of(name, flow.span), hint)
