"""Checking a connector's operation and parameters, as the cloud does on saving.

A finding is an error only where the catalogue is known to be complete. In a `.ff.ts` file it is always a warning,
since such a flow may be meant to run only on this machine.
"""

from __future__ import annotations

from difflib import get_close_matches
from typing import TYPE_CHECKING

from dsl.checks.reporting import Findings, is_literal, misspelt, place, warning
from dsl.connectors import table_of
from dsl.connectors.binding import BoundCall, connector_calls, operation_of, unversioned
from dsl.connectors.operation import Connector
from dsl.connectors.parameters import faults
from dsl.connectors.written import WrittenCall, written_call
from dsl.diagnostics import Diagnostic
from dsl.located import span_of
from dsl.model import Action

if TYPE_CHECKING:
    from dsl.checks.survey import Survey

_TYPO_SIMILARITY = 0.9  # a name that is less like any known one may be an operation that the catalogue lacks
# The designer hides these or adds them by itself, on whichever operations it likes.
_HIDDEN = ("x-ms-", "queryparameterssingleencoded", "extractsensitivitylabel", "fetchsensitivitylabelmetadata")


def check_connector_calls(survey: Survey) -> Findings:
    is_typescript = survey.flow.source.name.lower().endswith(".ts")
    for action, connector, call in connector_calls(survey.flow):
        table, name = table_of(connector), operation_of(action)
        if table and name and is_literal(name):
            for finding in _check_call(action, connector, table, call):
                yield _as_warning(finding) if is_typescript else finding


def _check_call(action: Action, connector: str, table: Connector, call: BoundCall | None) -> Findings:
    name, span = operation_of(action), place(action, "inputs", "host", "operationId")
    message = f"{table.title} has no operation {name}"
    if call is None:
        yield from _unknown_operation(Diagnostic("unknown-operation", message, span), name, table)
        return
    entry = call.operation
    if entry.local:
        hint = "It runs on this machine only. For the cloud, use an HttpRequest operation or the Http action."
        yield warning("local-operation", f"the cloud's {message}", span, hint)
    elif name in (entry.name, *entry.other_ids):
        written = written_call(action, connector)
        if written and isinstance(action.setting("inputs", "parameters") or {}, dict):
            yield from _extra_parameters(action, call)
            yield from _missing_parameters(action, written)
            yield from _wrong_constants(action, call, written)
    elif name.lower() == entry.name.lower():
        yield warning("unknown-operation", message, span, f"The cloud spells it {entry.name}.")
    elif unversioned(name) != unversioned(entry.name):  # else it may be an older version
        yield Diagnostic("unknown-operation", message, span, f"The cloud calls it {entry.name}.")


def _unknown_operation(finding: Diagnostic, name: str, table: Connector) -> Findings:
    known = [entry.name for entry in table.operations if not entry.local] + list(table.other_operations or ())
    if unversioned(name) in map(unversioned, known):
        return
    if table.other_operations is not None:
        yield misspelt(finding._replace(hint="Copy the operationId from the designer's code view."), name, known)
    elif get_close_matches(name, known, cutoff=_TYPO_SIMILARITY):
        yield _as_warning(misspelt(finding, name, known))


def _extra_parameters(action: Action, call: BoundCall) -> Findings:
    entry = call.operation
    if not call.table.lists_all_parameters:
        return
    declared = [name for name, _ in entry.parameters]
    for key in action.setting("inputs", "parameters") or {}:
        if key.lower().startswith(_HIDDEN) or not is_literal(key) or any(_covers(name, key) for name in declared):
            continue
        message = f"{entry.name} has no parameter {key}"
        hint = f"It has: {', '.join(declared)}." if declared else "It has none."
        finding = Diagnostic("extra-parameter", message, span_of(key, action.name_span), hint)
        # Microsoft's client gives a body's members, but not the name that the cloud gives the body.
        same_member = next((name for name in declared if _last_part(name) == _last_part(key)), None)
        if same_member is None:
            yield misspelt(finding, key, declared)
        else:
            finding = finding._replace(hint=f"Did you mean {same_member}?")
            yield _as_warning(finding) if "/" in key else finding


def _covers(declared: str, key: str) -> bool:
    """Whether the key names this parameter, a part of it, or an object that holds it."""
    declared, key = declared.lower().removesuffix("/*") + "/", key.lower() + "/"
    return key.startswith(declared) or declared.startswith(key)


def _last_part(name: str) -> str:
    return name.rpartition("/")[2].lstrip("$").lower()


def _missing_parameters(action: Action, written: WrittenCall) -> Findings:
    entry, keys = written.call.operation, action.setting("inputs", "parameters") or {}
    required = [name for name, required in entry.parameters if required]
    if entry.needs_one_of and not any(map(written.source_of, entry.needs_one_of)):
        required.append(entry.needs_one_of[0])
    for name in required:
        if not written.source_of(name) and not any(_covers(name, key) for key in keys):
            message = f"{action.name} lacks the parameter {name}, which {entry.name} needs"
            finding = Diagnostic("missing-parameter", message, place(action, "inputs", "parameters"), "Add it.")
            yield finding if written.call.table.lists_all_parameters else _as_warning(finding)


def _wrong_constants(action: Action, call: BoundCall, written: WrittenCall) -> Findings:
    """A warning, since a template is exported with blanks for its user to fill in."""
    for fault in faults(call):
        source = written.source_of(fault.parameter)
        if source and not isinstance(fault.value, dict | list) and is_literal(fault.value):
            message = f"the parameter {fault.parameter} of {call.operation.name} needs {fault.wanted}"
            yield warning("wrong-parameter", message, source.node.span, f"As it is, {action.name} fails.")


def _as_warning(finding: Diagnostic) -> Diagnostic:
    return finding._replace(severity="warning")
