"""Recording and replaying calls."""

import json
import logging
from contextlib import closing
from itertools import count

import pytest

from flow_base import limits
from flow_base.run_spec import RunSpec
from flow_engine.runner import Session
from flowscope import FlowscopeError
from tests.support.running import (
    call_child,
    change,
    compose,
    declare,
    foreach,
    http,
    respond,
    run_live,
    secured,
    write_flow,
)

STAMPED = "@{triggerBody()}?t=@{utcNow()}"
STAMPED_ROWS = {"type": "Select", "inputs": {"from": [1, 2], "select": {"path": STAMPED, "n": "@item()"}}}
# Ways for a time or a guid to reach a call, together with the payload. Each ends in the value to send.
ROUTES = {
    "directly": ({}, STAMPED),
    "functions": (
        {},
        "@concat(triggerBody(), formatDateTime(addDays(utcNow(), -7), 'o'), toUpper(guid()), rand(0, 9999))",
    ),
    "a key": ({}, {"@{guid()}": "@triggerBody()"}),
    "a compose": ({"Made": compose({"path": STAMPED})}, "@outputs('Made')?['path']"),
    "a variable": ({"Made": declare("path", "string", STAMPED)}, "@uriComponent(variables('path'))"),
    "appends": (
        {
            "Made": declare("all", "array", []),
            "Each": foreach([1, 2], {"Add": change("AppendToArray", "all", STAMPED)}),
        },
        "@variables('all')",
    ),
    "a counter": (
        {"Made": declare("n", "integer", "@ticks(utcNow())"), "Add": change("Increment", "n", "@triggerBody()")},
        "@variables('n')",
    ),
    "a select": ({"Made": STAMPED_ROWS}, "@last(body('Made'))"),
    "a filter and a join": (
        {
            "Made": STAMPED_ROWS,
            "Some": {"type": "Query", "inputs": {"from": "@body('Made')", "where": "@equals(item().n, 2)"}},
            "Text": {"type": "Join", "inputs": {"from": "@body('Some')", "joinWith": ","}},
        },
        "@body('Text')",
    ),
    "a table": (
        {"Made": {"type": "Table", "inputs": {"from": [1], "format": "CSV", "columns": [{"value": STAMPED}]}}},
        "@body('Made')",
    ),
    "parsed text": (
        {"Made": {"type": "ParseJson", "inputs": {"content": f'{{"path": "{STAMPED}"}}', "schema": {}}}},
        "@body('Made').path",
    ),
    "a loop's item": (
        {"Made": STAMPED_ROWS, "Each": foreach("@body('Made')", {"One": compose("@item()")})},
        "@outputs('One')",
    ),
    "an expression action": (
        {"Made": {"type": "Expression", "kind": "CurrentTime"}},
        ["@body('Made')", "@triggerBody()"],
    ),
    "a child flow": ({"Made": call_child("child", {"path": STAMPED})}, "@body('Made')"),
    "the outputs of a change to a variable": (
        {"Start": declare("v", "string", ""), "Made": change("Set", "v", STAMPED)},
        "@body('Made').value",
    ),
    "actions()": ({"Made": compose(STAMPED)}, ["@actions('Made').outputs", "@actions('Made').endTime"]),
}


@pytest.fixture
def cassette(tmp_path):
    return tmp_path / "calls.json"


def stored(cassette):
    return json.loads(cassette.read_text())["calls"]


@pytest.mark.parametrize(("actions", "sent"), ROUTES.values(), ids=ROUTES)
def test_only_the_volatile_part_is_ignored(server, tmp_path, cassette, actions, sent):
    write_flow(tmp_path, {"Reply": respond(["@triggerBody().path", "@guid()"])}, "child")
    path = write_flow(tmp_path, {**actions, "Call": http(server.url, "POST", body=sent)})
    replayed = [run_live(path, item, cassette=cassette)["Call"].replayed for item in (7, 7, 8)]
    assert (replayed, len(server.requests)) == ([False, True, False], 2)


def test_a_miss_inside_a_child_flow_is_explained(server, tmp_path, cassette, caplog):
    caplog.set_level(logging.INFO, "flowscope")
    write_flow(tmp_path, {"Get": http(server.url + "/items/@{triggerBody()}"), "Reply": respond(1)}, "child")
    path = write_flow(tmp_path, {"Call": call_child("child", STAMPED)})
    run_live(path, 7, cassette=cassette)
    assert run_live(path, 7, cassette=cassette, live=False).succeeded
    assert run_live(path, 8, cassette=cassette, live=False).stopped_before == "Get"
    assert f'uri was "{server.url}/items/7?t=<utcNow()>" and is "{server.url}/items/8?t=<utcNow()>"' in caplog.text


def test_polls_replay_although_a_header_is_a_fresh_guid(server, tmp_path, cassette):
    server.routes["/"] = (202, None, {"Location": "/job", "Retry-After": "0"})
    path = write_flow(tmp_path, {"Call": http(server.url, headers={"X-Request-Id": "@guid()"})})
    run_live(path, cassette=cassette)
    assert run_live(path, cassette=cassette, live=False)["Call"].body["target"] == "/job"


def test_equal_calls_are_answered_in_order_and_new_ones_are_added(server, tmp_path, cassette):
    numbers = count()
    server.routes["/"] = lambda request: next(numbers)
    path = write_flow(tmp_path, {"Each": foreach("@range(0, triggerBody())", {"Call": http(server.url)})})
    answers = [
        [each.body for each in run_live(path, times, cassette=cassette).executions("Call")] for times in (2, 1, 3)
    ]
    assert (answers, len(stored(cassette))) == ([[0, 1], [0], [0, 1, 2]], 3)


def test_neither_the_action_name_nor_key_order_matters(server, tmp_path, cassette):
    run_live(write_flow(tmp_path, {"Old": http(server.url, "POST", body={"a": 1, "b": 2})}), cassette=cassette)
    path = write_flow(tmp_path, {"New": http(server.url, "post", body={"b": 2, "a": 1})})
    assert run_live(path, cassette=cassette, budget=0)["New"].replayed


def test_an_error_is_replayed_as_one_but_a_401_is_not_kept(server, tmp_path, cassette):
    server.routes |= {"/404": (404, "gone"), "/401": (401, "who")}
    path = write_flow(tmp_path, {"Call": http(server.url + "/@{triggerBody()}")})
    messages = [run_live(path, status, cassette=cassette).failure.message for status in (404, 401, 404, 401)]
    assert messages[2] == "The reply was 404 NotFound (replayed from the cassette): gone"
    assert server.targets == ["/404", "/401", "/401"]


def test_credentials_are_not_matched_and_other_secrets_are(server, tmp_path, cassette):
    key, basic = "@{triggerBody().key}", {"type": "Basic", "username": "u", "password": "@triggerBody().key"}
    first = http(f"{server.url}/?sig={key}", headers={"x-api-key": key}, cookie=key, authentication=basic)
    second = http(server.url, "POST", secured("inputs"), queries={"api_key": key}, body="@triggerBody().salary")
    path = write_flow(tmp_path, {"First": first, "Second": second})
    run_live(path, {"key": "first-key", "salary": "salary-1"}, cassette=cassette)
    assert run_live(path, {"key": "other-key", "salary": "salary-1"}, cassette=cassette, live=False).succeeded
    other = run_live(path, {"key": "first-key", "salary": "salary-2"}, cassette=cassette, live=False)
    assert other.stopped_before == "Second"
    assert "first-key" not in cassette.read_text()
    assert "salary-1" not in cassette.read_text()


def test_a_value_that_turns_out_to_be_secret_is_neither_stored_nor_sent_twice(server, tmp_path, cassette):
    late = compose("late-secret", **secured("inputs"))
    path = write_flow(tmp_path, {"Call": http(server.url, "POST", body="late-secret"), "Late": late})
    with closing(Session(RunSpec(file=path, cassette=cassette), print)) as session:
        for _ in range(2):
            list(session.new_run().events())
    assert run_live(path, cassette=cassette)["Call"].replayed
    assert len(server.requests) == 1
    assert "late-secret" not in cassette.read_text()


@pytest.mark.parametrize(
    ("cut_short", "kept"), [({}, 1), ({"stop_before": ["End"]}, 2), ({"budget": 0}, 2)], ids=["whole", "stop", "budget"]
)
def test_a_fresh_recording_replaces_a_fuller_one_only_if_it_is_whole(server, tmp_path, cassette, cut_short, kept):
    run_live(write_flow(tmp_path, {"A": http(server.url), "B": http(server.url)}), cassette=cassette)
    path = write_flow(tmp_path, {"A": http(server.url), "End": compose(1)})
    with closing(Session(RunSpec(file=path, cassette=cassette, mode="live", **cut_short), print)) as session:
        run = session.new_run()
        list(run.events())
        session.conclude(run)
    assert len(stored(cassette)) == kept


def test_two_sessions_on_one_cassette_keep_both_recordings(server, tmp_path, cassette):
    paths = [write_flow(tmp_path, {"Call": http(f"{server.url}/{name}")}, name) for name in "ab"]
    sessions = [Session(RunSpec(file=path, cassette=cassette), print) for path in paths]
    for session in sessions:
        list(session.new_run().events())
        session.close()
    assert [call["inputs"]["uri"][-1] for call in stored(cassette)] == ["a", "b"]


def test_a_full_cassette_drops_its_oldest_calls(server, tmp_path, cassette, monkeypatch):
    monkeypatch.setattr(limits, "CASSETTE_CALLS", 2)
    run_live(
        write_flow(tmp_path, {"Each": foreach([1, 2, 3], {"Call": http(server.url + "/@{item()}")})}), cassette=cassette
    )
    assert [call["inputs"]["uri"][-1] for call in stored(cassette)] == ["2", "3"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"version": 1, "calls": [\n{"act', "line 2 is not JSON"),
        ('<<<<<<< HEAD\n{"version": 1, "calls": []}', "line 1 is not JSON"),
        ('{"version": 1, "calls": [{}]}', "calls.0.action"),
        ('{"version": 3, "calls": []}', "format version 3"),
    ],
)
def test_a_cassette_that_cannot_be_read_is_reported_and_kept(server, tmp_path, cassette, text, problem):
    cassette.write_text(text)
    with pytest.raises(FlowscopeError, match=problem):
        run_live(write_flow(tmp_path, {"Call": http(server.url)}), cassette=cassette)
    assert (cassette.read_text(), server.requests) == (text, [])


def test_an_empty_file_is_an_empty_cassette(server, tmp_path, cassette):
    cassette.touch()
    run_live(write_flow(tmp_path, {"Call": http(server.url)}), cassette=cassette)
    assert len(stored(cassette)) == 1
