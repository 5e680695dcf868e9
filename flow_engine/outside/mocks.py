"""Mocks: answers that stand in for actions. `mock_cases` has the forms that one may take."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dsl.action_names import resolve
from dsl.located import plain
from dsl.model import Action, Flow, member
from flow_base.errors import FlowscopeError, UsageError
from flow_base.jsonc import read_json
from flow_engine.journal.errors import StoppedError
from flow_engine.journal.records import ABSENT, AnsweredBy, Journal, Record
from flow_engine.port.messages import Mock, NoReplyError, OutsideCall, Reply, Ticket
from flow_engine.port.protocols import Layer
from flow_engine.values import Value

if TYPE_CHECKING:
    from flow_engine.outside.mock_cases import Answer, Picker


class Mocks:
    """The first layer of one run's port. It also answers with a flow's own static results.

    `made_up` says for which other actions a layer below stands in as a mock would.
    """

    def __init__(
        self,
        below: Layer,
        given: Mapping[str, Value],
        flows: Sequence[Flow],
        made_up: Callable[[Action], bool] | None = None,
    ) -> None:
        self._below = below
        self._made_up = made_up
        self.answers: dict[Action, Picker] = {}
        self._attempts: dict[Record, _Script | None] = {}  # None where no case fits
        by_name = {name: resolve(name, flows, "mocks") for name in given}
        mocked_by: dict[tuple[Action, bool], str] = {}
        for name in sorted(given, key=lambda name: "/" in name):  # a mock for one flow's action wins
            from flow_engine.outside.mock_cases import read_mock

            for action in by_name[name]:
                if (other := mocked_by.setdefault((action, "/" in name), name)) != name:
                    raise UsageError(f"{action.name} is mocked twice, as '{other}' and '{name}'", "Keep one of them.")
                self.answers[action] = read_mock(name, given[name], action)

    def covers(self, action: Action) -> bool:
        if action in self.answers or action.static_result is not None:
            return True
        return self._made_up is not None and self._made_up(action)

    def goes_live(self, call: OutsideCall) -> bool:
        return not self._is_mocked(call.record.action) and self._below.goes_live(call)

    def send(self, call: OutsideCall) -> Ticket:
        record = call.record
        if not self._is_mocked(record.action):
            return self._below.send(call)
        if record not in self._attempts:
            answer = self._pick(record)
            if isinstance(answer, Mock):
                return Ticket(answer.source).settle(answer)
            self._attempts[record] = answer and _Script(answer.outcomes)
        script = self._attempts[record]
        return Ticket(AnsweredBy.MOCK).settle(script.next(call)) if script else self._pass_on(call)

    def answer(self, record: Record) -> Mock:
        answer = self._pick(record)
        if not isinstance(answer, Mock):
            raise StoppedError(record, "unmatched-mock")
        return answer

    def _is_mocked(self, action: Action) -> bool:
        return action in self.answers or action.static_result is not None

    def _pick(self, record: Record) -> Answer | None:
        pick = self.answers.get(record.action)
        return pick(record.inputs) if pick else _static_result(record)

    def _pass_on(self, call: OutsideCall) -> Ticket:
        """No case fits. Any layer but the network may still answer a call."""
        with suppress(StoppedError):
            if call.record.action.type.is_call:
                return self._below.send(call)
        raise StoppedError(call.record, "unmatched-mock")


class _Script:
    """The attempts of one execution. The last repeats for retries, but would make polling or paging endless."""

    def __init__(self, outcomes: list[Reply | NoReplyError]) -> None:
        self._remaining = iter(outcomes)
        self._last = outcomes[-1]

    def next(self, call: OutsideCall) -> Reply | NoReplyError | Mock:
        if not call.request.connector:  # a replay that does not perform the action, and needs only its result
            if isinstance(self._last, Reply):
                return Mock(AnsweredBy.MOCK, self._last.outputs())
            return _failure(self._last)
        leads_on = call.link and isinstance(self._last, Reply) and self._last.status < 400
        used_up = NoReplyError("MockExhausted", "The action follows a link, and its mock has no more $attempts.")
        return next(self._remaining, used_up if leads_on else self._last)


def _failure(error: NoReplyError) -> Mock:
    return Mock(AnsweredBy.MOCK, error={"code": error.code, "message": error.message})


def _static_result(record: Record) -> Mock:
    name, source = str(record.action.static_result), AnsweredBy.STATIC_RESULT
    result = plain(member(record.frame.instance.flow.definition, "staticResults", name))
    if not isinstance(result, dict):
        return Mock(
            source, code="BadRequest", error={"message": f"The definition has no static result named '{name}'."}
        )
    status = str(result.get("status", "Succeeded")).lower()
    error = None if status == "succeeded" else result.get("error") or {}
    return Mock(source, result.get("outputs", ABSENT), result.get("code"), error, status == "timedout")


def read_mock_file(path: Path) -> Value:
    try:
        return read_json(path)
    except FlowscopeError as error:
        raise UsageError(error.message, error.hint) from None


def read_mocks(path: Path) -> dict[str, Value]:
    mocks = read_mock_file(path)
    if not isinstance(mocks, dict):
        hint = 'Write {"Action_name": {"statusCode": 200, "body": {}}}.'
        raise UsageError(f"{path}:1: a mocks file maps action names to their outputs", hint)
    return mocks


def unreached_mocks(mocks: Mapping[str, Value], flows: Sequence[Flow], journal: Journal) -> list[Action]:
    """Those that the user wrote. A generated file covers every branch, and no run takes them all."""
    reached = {record.action for record in journal.steps} if mocks else set()
    unreached = {name: actions[0] for name in mocks if reached.isdisjoint(actions := resolve(name, flows, "mocks"))}
    flow, named = flows[0], {name.lower() for name in mocks}
    calls = (action for action in flow.actions if action.type.is_call and action.static_result is None)
    if unreached and all(any(each.key in named for each in (call, *call.enclosing())) for call in calls):
        from dsl.samples import samples_for

        generated = samples_for(flow, {}).mocks
        if generated.keys() <= mocks.keys() and any(mocks[name] == generated[name] for name in generated):
            return []
    return list(unreached.values())
