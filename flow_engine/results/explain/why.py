"""The answers to "why": of a run, a failure, a skipped action, a warning or a value. Each is short enough to read."""

from __future__ import annotations

import json
from collections.abc import Mapping

from dsl.expression.nodes import Node
from flow_base.errors import FlowscopeError
from flow_base.strings import counted
from flow_base.suggest import choices
from flow_engine.expressions.evaluation import evaluate
from flow_engine.expressions.references import skip_reason
from flow_engine.interpreter.run import Run
from flow_engine.journal.errors import ActionError, StoppedError
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import ABSENT, CANCELLED, NEVER, SKIPPED, SUCCEEDED, Record, RunWarning
from flow_engine.results.explain import decisions
from flow_engine.results.explain.causes import causes, failures_leading_to, was_sent
from flow_engine.results.explain.chain import Chain, Lead, spell_path
from flow_engine.results.explain.failures import (
    add_expression,
    as_written,
    describe_failure,
    shown,
    shown_value,
    spelling,
)
from flow_engine.results.explain.handled import failure_behind, is_handled
from flow_engine.results.explain.origins import follow
from flow_engine.results.explain.stops import stop_reason
from flow_engine.results.explain.traps import trap_in
from flow_engine.results.explain.wording import headline
from flow_engine.results.places import Json, describe_warning, place_of
from flow_engine.results.redactor import Redactor, shown_inputs, shown_outputs, shown_result
from flow_engine.values import Value
from flow_engine.values.selection import Path

_MOST_BYTES = 3600
_LONGEST_WARNING = 400
_LONGEST_MENTION = 160
_MOST_MENTIONS = 5


def why_run(run: Run) -> Json:
    """Why it failed; else its first failure, though that was handled; else why it was cut short, or may be wrong."""
    root, journal = run.root, run.journal
    if root.cause:
        return why_root(root.cause)
    if journal.failures:
        return why_root(journal.failures[0 if run.finished else -1], _outcome(run))
    if run.stopped:
        record, chain = run.stopped.record, Chain(run.stopped.record)
        return _answer(_stopped(run.stopped), _place(record), chain, decisions.enclosing_decision(chain, record))
    if root.terminated_by and root.status == CANCELLED:
        return _why_terminated(root.terminated_by, _place(root.terminated_by))
    warnings = [warning for warning in journal.warnings.values() if warning.record]
    if not warnings:
        return {"summary": "Nothing has failed. Ask about an expression or an action.", "chain": []}
    first, *others = sorted(warnings, key=lambda each: each.node is None)  # an expression can be explained
    return _why_warning("Nothing failed the run, but", first, others)


def why_root(record: Record, outcome: str = "") -> Json:
    """The failure that this one only follows from, or else this one, with what it led to."""
    root, *later = failures_leading_to(record)
    journal = root.frame.instance.journal
    ended_by = journal.root.terminated_by
    asked_of_the_terminate = record is ended_by and record is journal.root.cause
    if asked_of_the_terminate and record is not root:
        later.append(record)
    facts: Json = {}
    if later:
        facts["ledTo"] = [_mention(each) for each in later[-_MOST_MENTIONS:]]
        outcome = f"That led to {_consequence(later[-1])}. {outcome}".strip()
    firsts = {each.action: each for each in reversed(journal.failures)}
    told = {each.action for each in (root, *later)}
    if others := sorted((each for each in firsts.values() if each.action not in told), key=lambda each: each.step):
        facts["otherFailures"] = [_mention(each) for each in others[:_MOST_MENTIONS]]
    return _why_failed(root, outcome, facts)


def why_action(record: Record) -> Json:
    instance = record.frame.instance
    if record.status == SKIPPED:
        return _why_skipped(record)
    if record.failed or instance.cause is record:
        *earlier, own = failures_leading_to(record)
        if not earlier:
            return _why_failed(own, "", {})
        note = f"It follows from the failure of {earlier[0].action.name}; ask why of that."
        return _why_failed(own, note, {"followsFrom": _mention(earlier[0])})
    if warning := warning_on(record):
        return _why_warning(f"{record.action.name} did not fail, but", warning, [])
    outcome = "has not finished" if record.done == NEVER else f"ended {record.status}"
    chain = Chain(record)
    return _answer(f"{record.action.name} {outcome}.", _place(record), chain, decisions.decision(chain, record))


def why_value(node: Node, moment: Moment) -> Json:
    value, lead = shown_value(node, moment), Lead(node, moment, is_blamed=True)
    outcome = f"is {value}."
    try:
        evaluate(node, moment)
    except ActionError as error:
        is_secured = shown_result(node, moment, "") != ""
        reason = Redactor.at(moment).text(error.message, _LONGEST_WARNING)
        outcome = "fails." if is_secured else f"fails. {reason}"
    return _answer(f"{spelling(node, moment)} {outcome}", {"value": value}, Chain(moment), [lead])


def why_cell(path: Path, moment: Moment) -> Json:
    """`path` is a local table's name, a row's index at this step, and perhaps a column."""
    from flow_engine.results.explain.rows import cell_origin
    from flow_engine.results.tables import TablesAt

    journal = moment.frame.instance.journal
    tables = TablesAt(journal, moment.step)
    value: Value = tables
    for key in path:
        known = _keys_in(value)
        if key not in known:
            hint = f"It has {counted(len(known), 'row')}." if isinstance(known, range) else choices(str(key), known)
            raise FlowscopeError(f"The tables have nothing at {spell_path(path)}.", hint)
        value = value[key]
    if len(path) < 2:
        raise FlowscopeError("Why explains one row of a table, or one cell.", "Ask of tables.Name[0].Column.")
    table, rows = tables.by_position(str(path[0]))
    changes = [change for change in (journal.tables.changes if journal.tables else ()) if change.step <= moment.step]
    chain, text = Chain(moment), shown(value, moment)
    leads = cell_origin(chain, journal.root.trigger, changes, table, list(rows)[int(path[1])], path[2:])
    return _answer(f"{spell_path(path)} is {text}.", {"value": text}, chain, leads)


def _keys_in(value: Value) -> range | list[str]:
    if isinstance(value, list):
        return range(len(value))
    return list(value) if isinstance(value, Mapping) else []


def warning_on(record: Record) -> RunWarning | None:
    warnings = record.frame.instance.journal.warnings.values()
    return next((warning for warning in warnings if warning.record is record), None)


def _outcome(run: Run) -> str:
    """What became of a run that has had a failure, and has not failed."""
    if run.stopped:
        return _stopped(run.stopped)
    if not run.finished:
        return ""
    if any(warning.code == "unreported-failure" for warning in run.journal.warnings.values()):
        return "The run succeeded without reporting every failure."
    was_caught = run.root.status == SUCCEEDED or is_handled(run.journal.failures[0])
    return f"{'The flow handled that, and the' if was_caught else 'The'} run ended {run.root.status}."


def _stopped(stop: StoppedError) -> str:
    summary = f"The run was stopped before {stop.record.action.name}, {stop_reason(stop)}."
    return f"{summary} {stop.because}" if stop.because else summary


def _consequence(record: Record) -> str:
    name = record.action.name
    return f"the failure of {name}" if record.failure else f"{name}, which ended the run"


def _why_failed(record: Record, note: str, facts: Json) -> Json:
    failure, error = describe_failure(record), record.failure
    if error is None:
        return _why_terminated(record, {"failure": failure, **facts}, note)
    chain = Chain(record)
    if error.node and error.moment:
        chain.name_trap(trap_in(as_written(error.node, record), error.moment))
    chain.names_traps = not was_sent(record)  # of all that went into a request, no part is known to be at fault
    facts = {"failure": failure, **_exchange(record), **facts}
    return _answer(headline(failure), facts, chain, causes(chain, record), note)


def _why_terminated(record: Record, facts: Json, note: str = "") -> Json:
    summary, chain = f"{record.action.name} ended the run as {record.frame.instance.status}.", Chain(record)
    return _answer(summary, facts, chain, decisions.enclosing_decision(chain, record), note)


def _exchange(record: Record) -> Json:
    if not was_sent(record):
        return {}
    moment, outputs = Moment.before(record), shown_outputs(record)
    exchange = {"request": shown(shown_inputs(record), moment)}
    if outputs is not ABSENT:
        exchange["reply"] = shown(outputs.get("body") if isinstance(outputs, dict) else outputs, moment)
    return exchange


def _why_skipped(record: Record) -> Json:
    chain = Chain(record)
    leads = decisions.skips(chain, record)
    summary = f"{record.action.name} was skipped: {skip_reason(record)}."
    if failed := failure_behind(record):
        return _answer(summary, {"failure": describe_failure(failed)}, chain, [])
    return _answer(summary, {}, chain, leads)


def _why_warning(opening: str, warning: RunWarning, others: list[RunWarning]) -> Json:
    assert warning.record
    described, chain, leads = describe_warning(warning), Chain(warning.record), []
    described["message"] = chain.redactor.text(warning.message, _LONGEST_WARNING)
    summary = f"{opening} {described['message'].removesuffix('.')}."
    facts: Json = {"warning": described}
    if warning.node and warning.moment:
        add_expression(described, warning.node, warning.moment)
        leads = decisions.compared(chain, warning.node, warning.moment)
    if others:
        summary += f" Other warnings: {len(others)}; ask why of each one's action."
        facts["otherWarnings"] = [_mention_warning(other) for other in others[:_MOST_MENTIONS]]
    return _answer(summary, facts, chain, leads)


def _mention_warning(warning: RunWarning) -> Json:
    assert warning.record
    return {"code": warning.code, "action": warning.record.action.name, "line": warning.span.line}


def _mention(record: Record) -> Json:
    """Another failure, or a Terminate, in brief."""
    message = record.failure.message if record.failure else "It ended the run."
    message = Redactor.at(record).text(message, _LONGEST_MENTION)
    return {"action": record.action.name, "line": record.action.span.line, "step": record.step, "message": message}


def _place(record: Record) -> Json:
    return dict(place_of(record.action.span, record))


def _answer(summary: str, facts: Json, chain: Chain, leads: list[Lead], note: str = "") -> Json:
    follow(chain, leads)
    links = chain.redactor.report(chain.links)
    sentences = [summary, *chain.traps[:1]]
    if chain.traps:
        facts = {**facts, "trap": chain.traps[0]}
    if beginning := next((link for link in links if link.get("nullBegins")), None):
        sentences.append(f"The null begins at step {beginning['step']}: {beginning['what']}.")
    summary = " ".join([*sentences, note]).strip()
    answer: Json = {**chain.redactor.report({"summary": summary, **facts}), "chain": links}
    while _size_of(answer) > _MOST_BYTES and len(links) > 2:
        del links[_link_to_drop(links, beginning)]
        answer["linksLeftOut"] = answer.get("linksLeftOut", 0) + 1
    return answer


def _link_to_drop(links: list[Json], beginning: Json | None) -> int:
    """The link nearest the middle, of a branch if there is one. Nulls and traps go last, and the first null never."""

    def worth(index: int) -> tuple[bool, bool, float]:
        link = links[index]
        return "nullBegins" in link or "trap" in link, "depth" not in link, abs(index - len(links) / 2)

    return min((index for index, link in enumerate(links) if link is not beginning), key=worth)


def _size_of(answer: Json) -> int:
    return len(json.dumps(answer, ensure_ascii=False).encode(errors="replace"))
