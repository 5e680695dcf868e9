"""Another version of the flow, or other inputs, on a saved run. Only the run's world is taken from it."""

import pytest

import flowscope
from tests.support.running import change, compose, declare, foreach, http, secured, write_flow
from tests.support.saved_runs import cloud_run, composed, got, ran, run_fix, skipped

URI = "https://service.example/"
GUID = "7c1f0b52-9d3e-4a86-b1c4-52e0a97d6f38"
GET = {"Get": http(URI + "@{item()}")}
LOOP = {"Id": compose("@guid()"), "Each": foreach("@triggerBody()", GET)}


@pytest.fixture
def saved(tmp_path):
    records = [
        composed("Id", 1, GUID),
        ran("Each", 2, count=3, seconds=4, status="Failed", code="ActionFailed"),
        got("Get", 3, URI + "a", "A", loops={"Each": 0}),
        got("Get", 4, URI, "No id.", 404, loops={"Each": 1}),
        got("Get", 5, URI + "c", "C", loops={"Each": 2}),
        skipped("Tell", 7),
    ]
    return cloud_run(tmp_path, {**LOOP, "Tell": http(URI, "POST")}, records, body=["a", "", "c"], status="Failed")


def test_the_same_flow_changes_nothing(saved):
    result = run_fix(saved, {**LOOP, "Tell": http(URI, "POST")})
    assert (result.changes["identical"], result.agreement, result["Id"].outputs) == (True, None, GUID)
    assert result.json["replayedRun"]["status"] == "Failed"


def test_nothing_but_answers_is_adopted_and_a_changed_request_is_reported(saved):
    result = run_fix(saved, {"Id": compose("mine"), "Each": foreach("@triggerBody()", {"Get": http(URI + "v2")})})
    assert result["Id"].outputs == "mine"
    assert [each.body for each in result.executions("Get")] == ["A", "No id.", "C"]
    assert [(call["action"], call["change"], call["count"]) for call in result.changes["calls"]] == [
        ("Get", "changed", 3)
    ]
    assert "has answers for Tell" in result.warnings[0].message


def test_an_answer_goes_with_its_request_when_a_fix_moves_the_items(saved):
    known = {"type": "Query", "inputs": {"from": "@triggerBody()", "where": "@not(empty(item()))"}}
    result = run_fix(saved, {"Known": known, "Each": foreach("@body('Known')", GET)})
    assert [each.body for each in result.executions("Get")] == ["A", "C"]
    assert result.changes["status"] == {"before": "Failed", "after": "Succeeded"}


def test_a_call_with_no_record_stops_the_run_unless_it_is_mocked_or_live(saved, server):
    server.routes = {"/": "told"}
    actions = {"Tell": http(server.url + "/", "POST")}
    assert run_fix(saved, actions, live=True).stopped_before == "Tell"
    assert not server.requests
    assert run_fix(saved, actions, mocks={"Tell": {"body": "mocked"}})["Tell"].body == "mocked"
    assert run_fix(saved, actions, live="Tell")["Tell"].body == "told"


def test_a_mock_or_a_payload_makes_a_what_if_of_the_saved_flow(saved):
    mocked = flowscope.run(saved, mocks={"Get": {"statusCode": 200}, "Tell": {"statusCode": 200}})
    assert (mocked.status, mocked.agreement) == ("Succeeded", None)
    assert [each["action"] for each in mocked.changes["outcomes"]] == ["Get"]
    assert [each.body for each in flowscope.run(saved, ["c"]).executions("Get")] == ["C"]


def test_making_a_loop_sequential_mends_its_race(tmp_path):
    loop = foreach([1, 2], {"Note": change("AppendToArray", "log", "@item()")})
    actions = {"Log": declare("log", "array", []), "Each": loop, "Show": compose("@variables('log')")}
    notes = [ran("Note", 4 - index, loops={"Each": index}) for index in range(2)]
    saved = cloud_run(tmp_path, actions, [ran("Log", 1), ran("Each", 2, seconds=3), *notes, ran("Show", 6)])
    assert run_fix(saved, actions)["Show"].outputs == [2, 1]
    assert run_fix(saved, {**actions, "Each": {**loop, "operationOptions": "Sequential"}})["Show"].outputs == [1, 2]


def test_a_script_is_answered_in_a_replay_and_run_in_a_fix(tmp_path):
    script = {"type": "JavaScriptCode", "inputs": {"code": "return 1;"}}
    saved = cloud_run(tmp_path, {"Code": script}, [ran("Code", 1, outputs={"body": 1}, code="OK")])
    assert flowscope.run(saved)["Code"].replayed
    assert run_fix(saved, {"Code": {**script, "inputs": {"code": "return 2;"}}})["Code"].outputs in (2, {"body": 2})


def test_a_number_that_json_lacks_agrees_with_its_spelling(tmp_path):
    saved = cloud_run(tmp_path, {"Odd": compose("@float('NaN')")}, [composed("Odd", 1, "NaN")])
    assert flowscope.run(saved).agreement["differences"] == []


def test_attempts_mock_a_call_whose_request_was_withheld(tmp_path):
    actions = {"Secret": http(URI, settings=secured("outputs")), "Send": http(URI, "POST", body="@body('Secret')")}
    flow, saved = write_flow(tmp_path, actions), tmp_path / "night.run.json"
    flowscope.run(flow, mocks={"Secret": {"body": "hidden"}, "Send": {"statusCode": 200}}, save_run=saved)
    attempts = [{"statusCode": 503}, {"$fail": {"code": "Unreachable", "message": "No reply."}}]
    sent = flowscope.run(saved, mocks={"Send": {"$attempts": attempts}})["Send"]
    assert (sent.status, sent.error["code"]) == ("Failed", "Unreachable")
