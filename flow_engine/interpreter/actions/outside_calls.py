"""Http, connector and foreign actions. They decide what to send and when; the port does the sending."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from dsl.model import member
from flow_base import limits
from flow_base.errors import LimitError
from flow_engine.interpreter.actions.attempts import Attempts
from flow_engine.interpreter.actions.call_checks import check_connector_call, check_http, warn_of_newer_version
from flow_engine.interpreter.actions.inputs import given, wrong_input
from flow_engine.interpreter.actions.mocked import how_to_mock, take_mock
from flow_engine.interpreter.pitfalls import check_pages, warn_of_unread_pages
from flow_engine.interpreter.scheduler import Work
from flow_engine.interpreter.secure_data import learn_from_link
from flow_engine.journal.errors import ActionError
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import AnsweredBy
from flow_engine.port.following import inputs_for_link, next_link, without_policy
from flow_engine.port.messages import HTTP_CONNECTOR, Mock, NoReplyError, OutsideCall, Reply, Request
from flow_engine.port.statuses import check_status
from flow_engine.values import Value, check_length

if TYPE_CHECKING:
    from flow_engine.interpreter.run import Run

_POLL_SECONDS = 10
_SHORTEST_POLL_SECONDS = 0.1


def http(run: Run, moment: Moment) -> Work:
    action = moment.record.action
    check_http(moment, is_mocked=run.port.calls.covers(action))
    caller = _Caller(run, moment, _tracking_headers(moment))
    method = str(given(moment, "method")).upper()
    reply = yield from caller.call(Request(HTTP_CONNECTOR, method, _inputs_of(moment)))
    if isinstance(reply, Reply):
        if not (action.has_option("DisableAsyncPattern") or moment.frame.instance.flow.stateless):
            reply = yield from _poll(caller, reply)
        if wanted := _minimum_items(moment):
            reply = yield from _read_pages(run, caller, moment, reply, wanted)
    _conclude(run, moment, reply)


def _tracking_headers(moment: Moment) -> dict[str, str]:
    action, instance = moment.record.action, moment.frame.instance
    if action.has_option("SuppressWorkflowHeaders"):
        return {}
    name = str(instance.flow.workflow_id or instance.flow.name)
    return {
        "x-ms-workflow-id": name,
        "x-ms-workflow-name": name,
        "x-ms-workflow-run-id": instance.run_id,
        "x-ms-workflow-operation-name": str(action.name),
        "x-ms-client-tracking-id": instance.tracking_id,
    }


def _poll(caller: _Caller, reply: Reply) -> Work:
    location = member(reply.headers, "Location")
    while reply.status == 202 and location:
        yield from caller.attempts.pause(max(caller.attempts.asked_delay(reply, _POLL_SECONDS), _SHORTEST_POLL_SECONDS))
        reply = yield from caller.follow(location)
        location = member(reply.headers, "Location") or location
    return reply


def _read_pages(run: Run, caller: _Caller, moment: Moment, reply: Reply, wanted: int) -> Work:
    items: list[Value] = []
    seen: set[str] = set()
    length = empty = 0
    while reply.status < 400 and type(member(reply.body, "value")) is list:
        page = member(reply.body, "value")
        length += run.sizes.add(page)
        check_length(length)
        items += page
        empty += not page
        if link := next_link(reply.body):
            if empty > limits.EMPTY_PAGES:
                name = moment.record.action.name
                moment.warn("unread-pages", f"{name} stopped reading a list after {limits.EMPTY_PAGES:,} empty pages")
            elif link in seen or len(items) >= min(wanted, limits.PAGED_ITEMS):
                warn_of_unread_pages(moment)
            else:
                seen.add(link)
                reply = yield from caller.follow(link)
                continue
        return replace(reply, body={"value": items})
    return reply


def connector(run: Run, moment: Moment) -> Work:
    from dsl.connectors import connector_of

    action, inputs = moment.record.action, moment.record.inputs
    if type(inputs) is not dict:
        raise wrong_input(moment, "parameters", "an object")
    operation = action.setting("inputs", "host", "operationId") or ""
    if action.type.connector == "provider":
        operation = member(inputs, "serviceProviderConfiguration", "operationId") or ""
    name = connector_of(action, moment.frame.instance.flow)
    request = Request(name, str(operation), _inputs_of(moment), _minimum_items(moment))
    check_connector_call(moment, request, is_mocked=run.port.calls.covers(action))
    reply = yield from _Caller(run, moment).call(request)
    if isinstance(reply, Reply) and moment.record.answered_by != AnsweredBy.MOCK:
        warn_of_newer_version(moment, request)
    _conclude(run, moment, reply)


def foreign(run: Run, moment: Moment) -> Work:
    """An action that only a mock can answer. It takes its turn like any call."""
    action = moment.record.action
    if not run.port.calls.covers(action):
        problem = f"flowscope cannot perform an action of type '{action.type_name}'."
        raise ActionError(f"{problem} {how_to_mock(action)}", "ActionNotSupportedLocally")
    ticket = yield OutsideCall(moment.record, Request("", action.type_name, _inputs_of(moment)))
    take_mock(run, moment, ticket.outcome)


class _Caller:
    def __init__(self, run: Run, moment: Moment, tracking: dict[str, str] | None = None) -> None:
        self._tracking = tracking or {}
        self._record = record = moment.record
        self.attempts = Attempts(run, moment)
        self._volatile = record.volatile
        record.volatile = False  # its outputs are a reply, which a cassette gives back as it was

    def follow(self, link: str) -> Work:
        """GET an address that a reply gave."""
        learn_from_link(self._record, link)
        return self.call(Request(HTTP_CONNECTOR, "GET", inputs_for_link(self._record.inputs, link)), link)

    def call(self, request: Request, link: str | None = None) -> Work:
        def attempt() -> Work:
            timed = replace(request, timeout=min(request.timeout, self.attempts.seconds_left), tracking=self._tracking)
            ticket = yield OutsideCall(self._record, timed, self._volatile, link)
            self._record.answered_by, outcome = ticket.source, ticket.outcome
            if isinstance(outcome, LimitError):
                raise outcome
            if isinstance(outcome, NoReplyError) and outcome.code == "OperationNotSupportedLocally":
                return NoReplyError(outcome.code, f"{outcome.message} {how_to_mock(self._record.action)}")
            return outcome

        return self.attempts.until_answered(attempt)


def _inputs_of(moment: Moment) -> dict[str, Value]:
    inputs = moment.record.inputs
    return without_policy(inputs) if type(inputs) is dict else {}


def _minimum_items(moment: Moment) -> int | None:
    count = moment.record.action.setting("runtimeConfiguration", "paginationPolicy", "minimumItemCount")
    return count if type(count) is int else None


def _conclude(run: Run, moment: Moment, reply: Reply | Mock) -> None:
    if isinstance(reply, Mock):
        take_mock(run, moment, reply)
        return
    moment.record.outputs = reply.outputs()
    check_status(moment.record, reply.status)
    check_pages(run.plan, moment)
