"""Judging a finished run by what its case expects.

A run that was cut short, or an action that failed unexpectedly, is reported alone: whatever else differs most likely
follows from it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from dsl.action_names import resolve
from dsl.action_types import RESPONSE
from dsl.expression.nodes import Call, Literal, Node
from dsl.model import Action, Flow
from flow_base.errors import FlowscopeError
from flow_base.located_yaml import Keys
from flow_base.strings import counted
from flow_base.suggest import choices
from flow_engine.expressions.evaluation import evaluate
from flow_engine.expressions.references import body_of, inputs_of, outputs_of
from flow_engine.interpreter.actions.mocked import mock_skeleton
from flow_engine.interpreter.run import Run
from flow_engine.journal.errors import ActionError
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import FAILED, SKIPPED, STATUSES, SUCCEEDED, TIMED_OUT, Frame, Record
from flow_engine.results.explain.failures import describe_failure, innermost
from flow_engine.results.explain.why import why_action
from flow_engine.results.redactor import Redactor, shown_inputs, shown_part, shown_result
from flow_engine.testing.cases import Case, as_list
from flow_engine.testing.coverage import has_run
from flow_engine.testing.patterns import ANY_ORDER, EACH
from flow_engine.testing.references import expressions_of, parse_expression
from flow_engine.testing.unmet import Subject, Unmet, compare

_MOST_FAILURES = 3
_MOST_UNMET = 10
_LONGEST_REQUEST = 2000
# These warnings are no fault of the flow: a file's mocks serve all its cases, and a case asks for what is made up.
_ABOUT_THE_CASE = ("unused-mock", "made-up")


def unmet(case: Case, run: Run, flows: Sequence[Flow]) -> list[Unmet]:
    """Empty if the case passes. `flows` are the program's, and `check_case` must have found nothing wrong."""
    judge = _Judge(case, run, flows)
    fundamental = list(judge.early_end()) or list(islice(judge.unexpected_failures(), _MOST_FAILURES))
    return fundamental or list(islice(judge.everything_else(), _MOST_UNMET))


class _Judge:
    def __init__(self, case: Case, run: Run, flows: Sequence[Flow]) -> None:
        self._case, self._expect = case, case.expect
        self._run, self._journal, self._flows = run, run.journal, flows
        self._redactor = Redactor.of(run.journal)
        self._statuses = [STATUSES[each.lower()] for each in as_list(self._expect.get("status", self._usual_status()))]
        self._actions = {name: _in_full(given) for name, given in self._expect.get("actions", {}).items()}
        self._executions: dict[Action, list[Record]] = defaultdict(list)
        for record in filter(has_run, run.journal.steps):
            self._executions[record.action].append(record)

    def early_end(self) -> Iterator[Unmet]:
        stop, refusal = self._run.stopped, self._run.refusal
        if refusal:
            yield Unmet((), self._redactor.text(refusal.message), hint=refusal.hint)
        elif stop and stop.reason == "unmatched-mock":
            action, sent = stop.record.action, self._redactor.json_text(shown_inputs(stop.record), _LONGEST_REQUEST)
            yield Unmet((), f"No case of {action.name}'s $match fits what it sent.", action.span, actual=sent)
        elif stop and stop.reason != "stop-before":
            action = stop.record.action
            message = f"Nothing answers {action.name}, and a test never reaches the network."
            if stop.because:
                message = f"The run stopped before {action.name}. {self._redactor.text(stop.because)}"
            hint = f"Add it under `mocks:`, as in {mock_skeleton(action)[1:-1]}"
            yield Unmet((), message, action.span, hint=hint)

    def unexpected_failures(self) -> Iterator[Unmet]:
        allowed = {action for name in as_list(self._expect.get("mayFail", [])) for action in self._named(name)}
        settled = {
            action
            for name, wanted in self._actions.items()
            if wanted.get("status") in (FAILED, TIMED_OUT)
            for action in self._named(name)
        }
        cause = self._run.root.cause
        ended_the_run = innermost(cause) if cause else None
        for record in self._journal.failures:
            only_follows = record.cause is not None and innermost(record).failure is not None
            is_allowed = any(each.action in allowed for each in (record, *record.enclosing()))
            is_the_expected_end = innermost(record) is ended_the_run and self._statuses == [FAILED]
            if not (only_follows or is_allowed or is_the_expected_end or record.action in settled):
                settled.add(record.action)  # a loop would repeat it
                yield _failure(record, was_caught=innermost(record) is not ended_the_run)

    def everything_else(self) -> Iterator[Unmet]:
        yield from self._status()
        yield from self._response()
        for name, wanted in self._actions.items():
            yield from self._action(name, wanted)
        for name, value in self._expect.get("variables", {}).items():
            reading = Call("variables", [Literal(name)])
            yield from self._value(f"The variable {name}", reading, value, ("variables", name))
        for keys, text, value in expressions_of(self._case):
            yield from self._value(text, parse_expression(text, self._run.flow), value, keys)
        yield from self._tables()
        yield from self._warnings()

    def _usual_status(self) -> str:
        return FAILED if "error" in self._expect else SUCCEEDED

    def _status(self) -> Iterator[Unmet]:
        run, root = self._run, self._run.root
        if run.stopped and not self._expect.keys() & {"status", "error"}:
            return
        if run.spec.stop_before and not run.stopped:
            yield Unmet((), f"The run never reached {' or '.join(run.spec.stop_before)}, where it was to stop.")
        elif root.status not in self._statuses:
            wanted, ender = " or ".join(self._statuses), root.cause or root.terminated_by
            message = f"The run should end as {wanted}, but it ended as {root.status}."
            why = why_action(ender) if ender else None
            yield Unmet(("status",), message, ender.action.span if ender else None, wanted, root.status, why)
        elif "error" in self._expect and root.cause:
            yield from self._error(self._expect["error"], "The run's error", root.cause, ("error",))
        elif "error" in self._expect:
            yield Unmet(("error",), f"The run ended as {root.status}, with no error.")

    def _error(self, expected: Any, name: str, record: Record, keys: Keys) -> Iterator[Unmet]:
        """A Terminate states its own error. Otherwise the cloud's says only that an action failed, so ours is used."""
        stated = record.frame.instance.error if record is record.frame.instance.terminated_by else None
        failure = describe_failure(record)
        error = stated or {"code": failure["code"], "message": failure["message"]}
        pattern = {"message": {"$contains": expected}} if isinstance(expected, str) else expected
        shown = shown_part(record, "inputs", error) if stated else error
        yield from compare(pattern, Subject(name, error, shown, innermost(record)), keys, self._journal)

    def _response(self) -> Iterator[Unmet]:
        expected, root = self._expect.get("response"), self._run.root
        record, reply = root.response, root.responded
        if expected is False and record:
            message = f"There should be no response, but {record.action.name} gave one."
            yield Unmet(("response",), message, record.action.span, why=why_action(record))
        elif expected not in (None, False) and not (record and reply):
            responses = (action for action in self._run.flow.actions if action.type is RESPONSE)
            yield self._about(next(responses, None), Unmet(("response",), "The caller got no response."))
        elif isinstance(expected, dict) and record and reply:
            sent = {"statusCode": reply.status, "headers": reply.headers, "body": reply.body}
            origin = (record.action.tree("inputs"), Moment.before(record))
            shown = shown_part(record, "outputs", shown_part(record, "inputs", sent))
            subject = Subject("The response", sent, shown, record, origin)
            yield from compare(expected, subject, ("response",), self._journal)

    def _action(self, name: str, wanted: dict[str, Any]) -> Iterator[Unmet]:
        actions, keys = self._named(name), ("actions", name)
        records = sorted((record for each in actions for record in self._executions[each]), key=lambda each: each.step)
        status, count = wanted.get("status"), wanted.get("runs", 0 if wanted.get("status") == SKIPPED else None)
        if len(records) != count and (count is not None or not records):
            should = f"run {counted(count, 'time')}" if count else "run"
            if count == 0:
                should = "not run"
            did = f"ran {counted(len(records), 'time')}" if records else "never did"
            found = Unmet(keys, f"{name} should {should}, but it {did}.")
            yield self._about(actions[0], found, records[0] if records else None)
            return
        if odd := _against_status(records, status):
            message = f"{name} should end as {status}, but it ended as {odd.status}."
            yield Unmet((*keys, "status"), message, odd.action.span, status, odd.status, why_action(odd))
            return
        for part in ("sent", "outputs", "body"):
            if part in wanted:
                subjects = [_subject(record, part, number, len(records)) for number, record in enumerate(records, 1)]
                yield from self._each(wanted[part], subjects, (*keys, part))
        if "error" in wanted:
            failed = [record for record in records if record.failed]
            if not failed:
                yield Unmet((*keys, "error"), f"{name} did not fail, so it has no error.", actions[0].span)
            for record in failed:
                yield from self._error(wanted["error"], f"The error of {name}", record, (*keys, "error"))

    def _each(self, expected: Any, subjects: list[Subject], keys: Keys) -> Iterator[Unmet]:
        """`$each` and `$anyOrder` list the executions. Anything else must hold for every one."""
        listed = expected.get(EACH) if isinstance(expected, dict) else None
        if listed is not None and len(listed) == len(subjects):
            for index, subject in enumerate(subjects):
                yield from compare(listed[index], subject, (*keys, EACH, index), self._journal)
        elif isinstance(expected, dict) and expected.keys() & {EACH, ANY_ORDER}:
            values, shown = [each.value for each in subjects], [each.shown for each in subjects]
            first = subjects[0].record if subjects else None
            whole = Subject(f"The list of {keys[-2]}'s executions", values, shown, first)
            yield from compare(expected, whole, keys, self._journal)
        else:
            found = (list(compare(expected, subject, keys, self._journal)) for subject in subjects)
            yield from next(filter(None, found), ())

    def _value(self, name: str, node: Node, expected: Any, keys: Keys) -> Iterator[Unmet]:
        root = self._run.root
        moment = Moment(root.frame, len(self._journal.steps), root.trigger, self._journal.clock)
        try:
            value = evaluate(node, moment)
        except (ActionError, FlowscopeError) as error:
            is_secured = shown_result(node, moment, "") != ""
            yield Unmet(keys, self._redactor.text(f"{name} has no value. {'' if is_secured else error.message}"))
            return
        subject = Subject(name, value, shown_result(node, moment, value), None, (node, moment))
        yield from compare(expected, subject, keys, self._journal)

    def _tables(self) -> Iterator[Unmet]:
        if not self._expect.keys() & {"tables", "messages"}:
            return
        from flow_engine.results.tables import TablesAt, tables_json
        from flow_engine.testing.writers import sender_of, writer_of

        tables = TablesAt(self._journal)
        for name, expected in self._expect.get("tables", {}).items():
            if known := next((each for each in tables if each.lower() == name.lower()), None):
                rows, writer = tables[known], partial(writer_of, self._journal, known)
                subject = Subject(f"The table {known}", rows, rows, writer_of=writer)
                yield from compare(expected, subject, ("tables", name), self._journal)
            else:
                yield Unmet(("tables", name), f"There is no table {name}.", hint=choices(name, tables))
        if "messages" in self._expect:
            held = tables_json(self._journal)["messages"]
            subject = Subject("The list of messages", held, held, writer_of=partial(sender_of, self._journal, held))
            yield from compare(self._expect["messages"], subject, ("messages",), self._journal)

    def _warnings(self) -> Iterator[Unmet]:
        unwanted = self._expect.get("noWarnings", False)
        codes = [code.lower() for code in unwanted] if isinstance(unwanted, list) else []
        for warning in self._journal.warnings.values():
            if warning.code in codes or (unwanted is True and warning.code not in _ABOUT_THE_CASE):
                message = self._redactor.text(f"The run gave a warning: {warning.message} [{warning.code}]")
                why = {**why_action(warning.record), "summary": None} if warning.record else None
                yield Unmet(("noWarnings",), message, warning.span, why=why)

    def _named(self, name: str) -> list[Action]:
        return list(dict.fromkeys(resolve(name, self._flows, "actions")))

    def _about(self, action: Action | None, found: Unmet, record: Record | None = None) -> Unmet:
        """Add what decided whether the action ran."""
        if action is None:
            return found
        if record is None:
            frames = (frame for instance in self._journal.instances for frame in _frames_in(instance.frame))
            skipped = next((frame.results[action] for frame in frames if action in frame.results), None)
            return replace(found, span=action.span, why=why_action(skipped) if skipped else None)
        decider = next((outer for outer in record.enclosing() if outer.detail is not None), None)
        return replace(found, span=action.span, why={"chain": why_action(decider)["chain"]} if decider else None)


def _in_full(given: str | int | dict[str, Any]) -> dict[str, Any]:
    if isinstance(given, int):
        return {"runs": given}
    wanted: dict[str, Any] = {"status": given} if isinstance(given, str) else given
    status = wanted.get("status", FAILED if "error" in wanted else None)
    return {**wanted, "status": status and STATUSES[status.lower()]}


def _against_status(records: list[Record], status: str | None) -> Record | None:
    """Succeeded is asked of every execution, and any other status of at least one."""
    if status is None or not records or (status != SUCCEEDED and any(each.status == status for each in records)):
        return None
    return next((each for each in records if each.status != status), None)


def _failure(record: Record, was_caught: bool) -> Unmet:
    error, name = record.failure, record.action.name
    span = error.node.span if error and error.node else record.action.span
    ending = ", though the flow went on." if was_caught else "."
    hint = f"If it should fail, expect `actions: {{{name}: {record.status}}}`."
    message = f"{name} failed, and the case does not expect that{ending}"
    return Unmet((), message, span, why=why_action(record), hint=hint)


def _subject(record: Record, part: str, number: int, count: int) -> Subject:
    action = record.action
    name = f"What {action.name} sent" if part == "sent" else f"The {part} of {action.name}"
    name += f" (execution {number} of {count})" if count > 1 else ""
    if part == "sent":
        value = inputs_of(record)
        origin = (action.tree("inputs"), Moment.before(record))
        return Subject(name, value, shown_part(record, "inputs", value), record, origin)
    value = outputs_of(record) if part == "outputs" else body_of(record)
    afterwards = Moment(record.frame, record.done, record, record.ended)
    return Subject(
        name, value, shown_part(record, "outputs", value), record, (Call(part, [Literal(action.name)]), afterwards)
    )


def _frames_in(frame: Frame) -> Iterator[Frame]:
    yield frame
    for action, record in frame.results.items():
        for iteration in (record.inner or ()) if action.type.is_loop else ():
            yield from _frames_in(iteration)
