"""What the cloud checks before a call goes out. It is checked here before a mock, a cassette or the network answers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote, urlsplit

from dsl.model import member
from flow_engine.interpreter.actions.blanks import is_left_open
from flow_engine.interpreter.actions.incomplete_requests import warn_of_incomplete_request
from flow_engine.interpreter.actions.inputs import given, given_text, wrong_input
from flow_engine.journal.errors import ActionError, StatusError
from flow_engine.journal.moment import Moment
from flow_engine.port.messages import Reply, Request
from flow_engine.port.removed_headers import is_removed
from flow_engine.values import Value, describe

if TYPE_CHECKING:
    from dsl.connectors.parameters import Fault

_METHOD = re.compile(r"[A-Za-z-]+")
_FILTER_IN_ADDRESS = re.compile(r"[?&](?:\$|%24)filter=(.*?)(?=&[$%\w.@-]+=|\Z)", re.DOTALL)
_CODES = {
    "blank": "WorkflowOperationParametersRuntimeMissingValue",
    "type": "OpenApiOperationParameterTypeConversionFailed",
}


def check_http(moment: Moment, *, is_mocked: bool) -> None:
    if not _METHOD.fullmatch(given_text(moment, "method")):
        raise wrong_input(moment, "method", "an HTTP method such as GET")
    uri = given(moment, "uri")
    if not (type(uri) is str and _is_absolute(uri.strip())):
        error = wrong_input(moment, "uri", "an absolute http or https address")
        if not (is_mocked and _excuse(moment, uri, error)):
            raise error
        return
    for name in ("headers", "queries"):
        if type(given(moment, name) or {}) is not dict:
            raise wrong_input(moment, name, "an object")
    if is_mocked:
        _check_filters(moment)
    _warn_of_removed_headers(moment)
    _warn_of_replaced_query(moment)
    warn_of_incomplete_request(moment)


def _excuse(moment: Moment, value: Value, error: ActionError) -> bool:
    """Warn instead of failing, if the value is a blank for whoever deploys the flow."""
    if not (error.node and is_left_open(value, error.node, moment.record.action, moment.frame.instance.flow)):
        return False
    moment.warn("unfilled-input", f"{error.message} Only its mock lets it pass; fill that in", error.node)
    return True


def _is_absolute(uri: str) -> bool:
    try:
        parts = urlsplit(uri)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _warn_of_removed_headers(moment: Moment) -> None:
    method = given(moment, "method").upper()
    removed = [name for name in given(moment, "headers") or {} if is_removed(name, method)]
    if given(moment, "body") is None:  # makers often set it out of habit, and nothing is lost
        removed = [name for name in removed if name.lower() != "content-type"]
    if removed:
        action = moment.record.action
        message = f"{action.name} is sent without {', '.join(removed)}, which the cloud removes from its headers"
        advice = "; give cookies in the `cookie` input" if "cookie" in map(str.lower, removed) else ""
        moment.warn("removed-header", message + advice, action.input("headers"))


def _warn_of_replaced_query(moment: Moment) -> None:
    """Microsoft's team confirms that `queries` replaces the address's own query, in Azure/logicapps issue 624."""
    if queries := given(moment, "queries"):
        own = parse_qsl(urlsplit(given(moment, "uri").strip()).query, keep_blank_values=True)
        if lost := [name for name in dict(own) if name not in queries]:
            action = moment.record.action
            message = f"the `queries` of {action.name} replace those in its address, as in the cloud"
            moment.warn("replaced-query", f"{message}; move {', '.join(lost)} into `queries`", action.input("uri"))


def check_connector_call(moment: Moment, request: Request, *, is_mocked: bool) -> None:
    from dsl.connectors.binding import bind
    from dsl.connectors.parameters import faults

    call = bind(request.connector, request.operation, request.inputs)
    for fault in faults(call) if call else ():
        error = _error_for(moment, request, fault)
        if is_mocked and _excuse(moment, fault.value, error):
            continue
        if isinstance(error, StatusError):
            said = "To Field cannot be null or empty" if fault.problem == "no recipient" else error.message
            moment.record.outputs = Reply(
                400, body={"status": 400, "message": said, "error": {"message": said}}
            ).outputs()
        raise error
    if is_mocked:
        _check_filters(moment)
    warn_of_incomplete_request(moment)


def _check_filters(moment: Moment) -> None:
    """Any OData service refuses a text that is never closed, as O'Brien gives it. A mock must not be kinder."""
    record = moment.record
    for path, text in _filters_in(record.inputs):
        if text.count("'") % 2:
            message = f"The $filter of {record.action.name} has a quote that is never closed: {describe(text)}."
            record.outputs = Reply(400, body={"error": {"message": message}}).outputs()
            written = next(
                (each for each in (("parameters", *path), path) if record.action.setting("inputs", *each)), ()
            )
            raise StatusError(f"{message} Write each ' in a value twice.", node=record.action.tree("inputs", *written))


def _filters_in(inputs: Value) -> Iterator[tuple[tuple[str, ...], str]]:
    for path in (("$filter",), ("queries", "$filter"), ("uri",), ("parameters/uri",)):
        text = member(inputs, *path)
        if type(text) is str and path[-1] == "$filter":
            yield path, text
        elif type(text) is str and not member(inputs, "queries") and (found := _FILTER_IN_ADDRESS.search(text)):
            yield path, unquote(found[1])


def _error_for(moment: Moment, request: Request, fault: Fault) -> ActionError:
    from dsl.connectors.written import ParameterSource, written_call

    action = moment.record.action
    written = written_call(action, request.connector)
    node, path = (written and written.source_of(fault.parameter)) or ParameterSource(action.tree("inputs"))
    problem = f"must be {fault.wanted}" if fault.problem == "type" else "may not be null or empty"
    message = f"The '{fault.parameter}' of {action.name} {problem}, but it is {describe(fault.value)}."
    if request.operation and fault.problem in _CODES:
        return ActionError(message, _CODES[fault.problem], node=node, path=path)
    # The cloud's engine does not check these. The connector does, so the action has a reply.
    return StatusError(message, node=node, path=path)


def warn_of_newer_version(moment: Moment, request: Request) -> None:
    from dsl.connectors.binding import newer_version

    if newer := newer_version(request.connector, request.operation):
        message = f"{request.operation} ran as {newer}, whose reply may have other members than in the cloud"
        moment.warn("older-operation", f"{message}; update the action to {newer}")
