"""What the cloud saves, but is probably not what was meant. These are all warnings."""

from __future__ import annotations

from typing import Any

from dsl.action_types import ACTION_TYPES, APPEND_TO_ARRAY, APPEND_TO_STRING, COUNTERS, FOREACH, RESPONSE, UNTIL, Kind
from dsl.checks.reporting import Findings, Rule, is_literal, misspelt, place, place_in, warning
from dsl.checks.settings import within
from dsl.checks.survey import Survey
from dsl.checks.variables import self_reads
from dsl.durations import seconds_in
from dsl.expression.nodes import Interpolation
from dsl.located import span_of, tree_of
from dsl.model import Action, member
from dsl.source import Span
from flow_base.hints import option
from flow_base.suggest import nearest

_MANUAL_KINDS = ("button", "powerapp", "powerappv2")
_KEEP_ITS_TYPE = "Write @value without the braces, which turn it into text."


def _triggers(survey: Survey) -> Findings:
    flow = survey.flow
    if not flow.triggers:
        span = Span(flow.source, flow.span.start, flow.span.start + 1)
        yield warning("no-trigger", "nothing starts this flow", span, "Add a trigger.")
    for trigger in flow.triggers[1:]:
        problem = "the designer shows one trigger, and a local run uses the first"
        yield warning("several-triggers", problem, trigger.name_span, "Give each trigger a flow of its own.")


def _schema(survey: Survey) -> Findings:
    if survey.has_preview_schema:
        span = span_of(survey.flow.definition["$schema"], survey.flow.span)
        problem = "this preview schema orders actions by dependsOn and by what they read, and flowscope by runAfter"
        yield warning("preview-schema", problem, span, "Update the flow to the schema of 2016-06-01.")


def _action_types(survey: Survey) -> Findings:
    """There are many rare types, so only a near miss of a common one is reported."""
    for action in survey.flow.actions:
        if action.type_name.lower() in ACTION_TYPES:
            continue
        common = [known.name for known in ACTION_TYPES.values() if known.kind is not Kind.TRIGGER]
        alike = [name for name in common if abs(len(name) - len(action.type_name)) <= 2]
        if meant := nearest(action.type_name.lower(), alike):
            problem = f"{action.type_name} is not a known type of action"
            yield misspelt(warning("unknown-type", problem, place(action, "type"), ""), action.type_name, [meant])


def _until_loops(survey: Survey) -> Findings:
    for loop in survey.of_type(UNTIL):
        for found in within(loop, ("limit", "count"), 1, 5000, "until-limit"):
            yield found._replace(severity="warning")
        timeout = loop.setting("limit", "timeout")
        if timeout is not None and is_literal(timeout) and seconds_in(timeout) is None:
            problem = f"the timeout {timeout} is not a duration"
            yield warning("until-limit", problem, place(loop, "limit", "timeout"), "Write an hour as PT1H.")
        if not loop.blocks[0].actions:
            yield warning("empty-loop", f"{loop.name} repeats nothing", loop.name_span, "Give it a body, or remove it.")


def unknown_parameters(survey: Survey) -> Findings:
    flow = survey.flow
    known = [*flow.parameters, *flow.parameter_values]
    settled = {"$connections", "$authentication", *map(str.lower, known)}
    hint = f"Declare it, or give it with {option('parameters')}."
    if flow.app_settings is not None:
        hint = "Put it in parameters.json, and any app setting that it reads in local.settings.json."
    for use in survey.uses("parameters"):
        if use.name is not None and use.name.lower() not in settled:
            settled.add(use.name.lower())
            found = warning("unknown-parameter", f"the parameter {use.name} is not defined", use.name_span, hint)
            yield misspelt(found, use.name, known)


def _items(survey: Survey) -> Findings:
    for use in survey.uses("item"):
        action = use.action
        if not action.type.per_row and not any(outer.type is FOREACH for outer in action.enclosing()):
            hint = "It works inside a Foreach, and for each row of a Select, Filter array or table."
            yield warning("item-outside-loop", "item() has no item here", use.call.span, hint)


def _power_apps(survey: Survey) -> Findings:
    trigger = survey.flow.trigger
    responses = [action for action in survey.of_type(RESPONSE) if _kind(action) == "powerapp"]
    manual = [trigger] if trigger and _kind(trigger) in ("button", "powerappv2") else []
    for response in responses if trigger and _kind(trigger) not in _MANUAL_KINDS else ():
        problem = f"{response.name} answers an app, but no app or button starts this flow"
        yield warning("app-response", problem, response.name_span, "Use a manual trigger, or an HTTP response.")
    for action in manual + responses:
        fields = action.setting("inputs", "schema", "properties")
        names = fields if isinstance(fields, dict) else {}
        if hidden := [name for name in names if not member(names[name], "x-ms-dynamically-added")]:
            span = span_of(hidden[0], action.name_span)
            hint = 'Add "x-ms-dynamically-added": true to each.'
            yield warning("hidden-field", f"the designer will not show {', '.join(hidden)}", span, hint)


def _kind(action: Action) -> str:
    return str(action.setting("kind")).lower()


def _parallel_writes(survey: Survey) -> Findings:
    """One warning for a loop. Only the outermost Foreach can be parallel, and counting is safe in any order.

    With no setting, Power Automate runs a loop in turn, and Logic Apps at once.
    """
    changed: dict[Action, dict[str, Action]] = {}
    for action, name in survey.writes:
        loops = [outer for outer in action.enclosing() if outer.type is FOREACH]
        if loops and action.type not in COUNTERS:
            changed.setdefault(loops[-1], {}).setdefault(name, action)
    for loop, writers in changed.items():
        at_once = loop.setting("runtimeConfiguration", "concurrency", "repetitions")
        is_in_turn = survey.is_power_automate if at_once is None else str(at_once) == "1"
        if not is_in_turn and not loop.has_option("Sequential"):
            problem = (
                f"{loop.name} {'runs' if at_once else 'may run'} items at once, and they share {', '.join(writers)}"
            )
            hint = "Set the loop's concurrency to 1 repetition, or use Compose or Select in place of the variable."
            first = min(writers.values(), key=lambda action: action.span.start)
            yield warning("parallel-write", problem, first.name_span, hint)


def _impossible_waits(survey: Survey) -> Findings:
    for action in survey.flow.actions:
        if len(action.run_after) > 1 and (torn := _needed_both_ways(survey, action)):
            problem = f"{action.name} can never run: what it waits for needs {torn.name} to end in two different ways"
            hint = "Allow Skipped as well for the branch that will not run."
            yield warning("never-runs", problem, place(action, "runAfter"), hint)


def _needed_both_ways(survey: Survey, action: Action) -> Action | None:
    """An action that has to have run brings its own conditions with it."""
    allowed: dict[Action, frozenset[str]] = {}
    must_run, pending = {action}, [action]
    for current in pending:
        for key, statuses in current.run_after.items():
            if statuses and (earlier := survey.by_key.get(key)):
                allowed[earlier] = allowed.get(earlier, statuses) & statuses
                if not allowed[earlier]:
                    return earlier
                if "skipped" not in allowed[earlier] and earlier not in must_run:
                    must_run.add(earlier)
                    pending.append(earlier)
    return None


def _response_on_success(survey: Survey) -> Findings:
    responses = survey.of_type(RESPONSE)
    if responses and survey.off_the_success_path.issuperset(responses):
        problem = "no Response runs when every action succeeds, so the caller gets an error"
        hint = "Add one for success, or let this one also run after Skipped."
        yield warning("no-response", problem, responses[-1].name_span, hint)


def _variable_use(survey: Survey) -> Findings:
    reads = survey.uses("variables")
    read = {use.name and use.name.lower() for use in reads}
    for key, variable in survey.variables.items() if None not in read else ():
        if key not in read:
            span = span_of(variable.name, variable.action.name_span)
            yield warning("unused-variable", f"the variable {variable.name} is never read", span, "Remove it.")
    uses = [(use.action, use.name, use.name_span) for use in reads if use.name and use.key != "trackedProperties"]
    for action, name, span in uses + [(action, name, action.name_span) for action, name in survey.writes]:
        start = survey.variables[name.lower()].action if name.lower() in survey.variables else None
        if start and not start.parent.owner and start is not action and not survey.finishes_before(start, action):
            problem = f"{name} may not be initialised yet when {action.name} runs"
            yield warning("variable-too-early", problem, span, f"Move {start.name} to the start of the flow.")


def _self_reading_appends(survey: Survey) -> Findings:
    """That a SetVariable is refused for this is well attested. Of appending there is only one report."""
    for use in self_reads(survey, APPEND_TO_ARRAY, APPEND_TO_STRING):
        problem = f"{use.action.name} reads {use.name}, which it appends to; the cloud may refuse that"
        yield warning("self-reading-variable", problem, use.call.span, "Work the value out in a Compose first.")


def _values_as_text(survey: Survey) -> Findings:
    for variable, holder, action in survey.assignments:
        if _is_interpolated(member(holder, "value")) and variable.type != "string":
            problem = f"this is text, but {variable.name} is of type {variable.type}"
            yield warning("text-for-value", problem, place_in(holder, ["value"], action.name_span), _KEEP_ITS_TYPE)


def _arrays_as_text(survey: Survey) -> Findings:
    over_rows = [each for each in ACTION_TYPES.values() if each.made_from == "from"]
    for action in survey.of_type(FOREACH, *over_rows):
        path = ("foreach",) if action.type is FOREACH else ("inputs", "from")
        if _is_interpolated(action.setting(*path)):
            problem = f"this is text, but {action.name} needs an array"
            yield warning("text-for-value", problem, place(action, *path), _KEEP_ITS_TYPE)


def _is_interpolated(value: Any) -> bool:
    return isinstance(value, str) and isinstance(tree_of(value), Interpolation)


RULES: tuple[Rule, ...] = (
    *(_triggers, _schema, _action_types, _until_loops, unknown_parameters, _items, _power_apps, _parallel_writes),
    *(_impossible_waits, _response_on_success, _variable_use, _self_reading_appends),
    *(_values_as_text, _arrays_as_text),
)
