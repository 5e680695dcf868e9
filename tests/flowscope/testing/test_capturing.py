import shutil

import pytest

import flowscope as api
from flow_base.errors import FlowscopeError
from flow_engine.testing.cases import Suite
from flowscope.testing.capturing import capture
from tests.support.exports import definition, write_zip
from tests.support.flow_tests import BARE, outcomes_of, told
from tests.support.flows import EXAMPLES
from tests.support.running import call_child, chained, compose, foreach, http, respond, secured, write_flow


def captured(folder, actions, payload=None, **options):
    flow, saved = write_flow(folder, actions), folder / "night.run.json"
    api.run(flow, payload, save_run=saved, workflows_dir=folder, **options)
    path = folder / "flow.flowtest.yaml"
    path.write_text(BARE + "  - name: first")
    list(capture(saved, [], path))
    assert told(outcomes_of(path)[1]) == ""
    return Suite(path).cases[1]


def test_a_failed_night_fails_until_the_flow_is_mended(flowscope, tmp_path):
    shutil.copy(EXAMPLES / "failed-night" / "failed-night.run.json", tmp_path)
    assert "fails until the flow is mended" in flowscope("test", "--from", "failed-night.run.json").stdout
    (tmp_path / "failed-night.run.json").unlink()
    path = tmp_path / "overdue-reminders.flowtest.yaml"
    assert "the object has no 'CustomerId'" in told(outcomes_of(path)[0])
    shutil.copy(EXAMPLES / "failed-night" / "fixed.json", tmp_path / "overdue-reminders.json")
    assert told(outcomes_of(path)[0]) == ""


def test_a_failed_run_keeps_nothing_for_its_handler_and_passes_calls_that_it_never_reached(tmp_path):
    def flow(expression):
        tried = {"Get": http("https://hr.example"), "Shout": compose(expression), "Post": http("https://log.example")}
        alert = {**http("https://alert.example", "POST", body="@result('Try')"), "runAfter": {"Try": ["Failed"]}}
        stop = {"type": "Terminate", "inputs": {"runStatus": "Failed"}}
        return write_flow(tmp_path, {"Try": {"type": "Scope", "actions": tried}, "Alert": alert, "Stop": stop})

    saved, path = tmp_path / "night.run.json", tmp_path / "flow.flowtest.yaml"
    mocks = {"Get": {"body": {"name": None, "salary": 9}}, "Alert": {}}
    api.run(flow("@toUpper(body('Get').name)"), mocks=mocks, save_run=saved)
    list(capture(saved, [tmp_path / "flow.json"], path))
    assert Suite(path).cases[0].spec.mocks["Get"] == {"body": {"name": None}}
    assert outcomes_of(path)[0].verdict == "failed"
    flow("@toUpper(coalesce(body('Get').name, ''))")
    assert told(outcomes_of(path)[0]) == ""


def test_only_what_the_flow_reads_is_kept(tmp_path):
    schema = {"type": "object", "required": ["kind"]}
    actions = {
        "Get": http("https://hr.example/@{triggerBody()['id']}"),
        "Parse": {"type": "ParseJson", "inputs": {"content": "@body('Get')", "schema": schema}},
        "Names": {"type": "Select", "inputs": {"from": "@body('Parse')['people']", "select": "@item()?['name']"}},
        "Send": http("https://post.example", "POST", body="@body('Get')['address']"),
        "Reply": respond("@body('Names')"),
    }
    people = [{"name": "A", "salary": 9}, {"name": "B", "salary": 8}]
    reply = {"kind": "team", "people": people, "address": {"street": "High"}, "notes": "private"}
    mocks = {"Get": {"statusCode": 200, "headers": {"x": "y"}, "body": reply}, "Send": {"body": {"name": "unread"}}}
    case = captured(tmp_path, actions, {"id": 7, "phone": "555"}, mocks=mocks)
    kept = {"kind": "team", "people": [{"name": "A"}, {"name": "B"}], "address": {"street": "High"}}
    assert case.spec.payload == {"id": 7}
    assert case.spec.mocks == {"Get": {"statusCode": 200, "body": kept}, "Send": {}}
    assert case.expect["response"] == {"statusCode": 200, "body": ["A", "B"]}
    assert case.expect["actions"]["Send"]["sent"]["body"] == {"street": "High"}


def test_answers_follow_their_requests_and_handled_failures_are_expected(tmp_path):
    write_flow(tmp_path, {"Get": http("https://a.example/@{triggerBody()}?at=@{guid()}"), "R": respond(1)}, "child")
    body = {"Get": http("https://b.example/@{item()}", headers={"id": "@guid()"}), "N": compose("@body('Get')['n']")}
    actions = {
        "Call": call_child("child", "x"),
        "Each": foreach("@range(0, 3)", body, at_once=3),
        "Catch": respond("@outputs('N')") | {"runAfter": {"Each": ["Failed"]}},
    }
    answers = [{"body": {"n": 1}}, {"$fail": {"status": "TimedOut"}}, {"body": {"n": 3}}]
    case = captured(tmp_path, actions, mocks={"child/Get": {}, "flow/Get": {"$each": answers}})
    assert case.spec.mocks["flow/Get"]["$match"][2] == {"when": {"uri": "https://b.example/2"}, "then": answers[2]}
    assert case.expect["actions"]["flow/Get"]["status"] == "TimedOut"
    assert case.expect["actions"]["child/Get"]["runs"] == 1


def test_code_is_mocked_only_if_it_cannot_be_run(tmp_path):
    actions = {
        "Script": {"type": "JavaScriptCode", "inputs": {"code": "return workflowContext.trigger.outputs.body.n + 1;"}},
        "Map": {"type": "Xslt", "inputs": {"content": "<a/>", "integrationAccount": {"map": {"name": "m"}}}},
        "Reply": respond("@outputs('Script')"),
    }
    case = captured(tmp_path, actions, {"n": 1, "unread": 2}, mocks={"Map": {"body": "<b/>"}})
    assert (list(case.spec.mocks), case.spec.payload) == (["Map"], {"n": 1})


def test_no_secret_is_written(tmp_path):
    actions = {"Use": http("https://shop.example", headers={"Authorization": "Bearer hunter2-is-the-key"})}
    actions["Hidden"] = http("https://shop.example/very-private", settings=secured("inputs"))
    case = captured(tmp_path, actions, mocks={"Use": {"statusCode": 200}, "Hidden": {"statusCode": 200}})
    assert "hunter2" not in case.suite.source.text
    assert "very-private" not in case.suite.source.text


def test_only_a_test_file_is_written(tmp_path):
    flow = write_flow(tmp_path, {"A": compose(1)})
    with pytest.raises(FlowscopeError, match="not the name of a test file"):
        list(capture(EXAMPLES / "failed-night" / "failed-night.run.json", [], flow))


def test_a_case_names_the_flow_of_a_solution_that_ran(tmp_path):
    flows = {
        f"Workflows/{name}.json": {"properties": {"definition": definition(chained({"Reply": respond(name)}))}}
        for name in ("First", "Second")
    }
    solution, saved = write_zip(tmp_path / "solution.zip", flows), tmp_path / "night.run.json"
    api.run(solution, flow="Second", save_run=saved)
    list(capture(saved, [solution], None))
    [outcome] = outcomes_of(tmp_path / "solution.flowtest.yaml")
    assert (outcome.case.spec.flow, outcome.verdict) == ("Second", "passed")
