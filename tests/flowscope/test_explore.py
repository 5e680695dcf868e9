"""`flowscope explore`, as a process."""

import json
from contextlib import closing

import pytest

import flowscope
from flow_base.run_spec import RunSpec
from flow_engine.explore import explorer
from flow_engine.runner import Session
from tests.support.flows import line_of
from tests.support.planted import PLANTED, write_planted
from tests.support.process import run_flowscope
from tests.support.running import compose, write_flow

NO_ROWS = PLANTED["no rows"]


def explored(*arguments):
    return json.loads(run_flowscope("explore", *arguments, "--json").stdout)


def test_a_finding_has_its_sentence_its_chain_and_a_test_that_fails_until_it_is_mended(tmp_path):
    flow, tests = write_planted(tmp_path / "flow.json", NO_ROWS), tmp_path / "found.flowtest.yaml"

    done = run_flowscope("explore", flow, "--out", tests)

    assert done.returncode == 1
    assert f"1. sure: If Find_contact returns no rows, Name fails at line {line_of(flow, 'fullname')}." in done.stdout
    assert "the array is empty" in done.stdout
    assert "Guard: Test the rows" in done.stdout
    assert run_flowscope("test", tests).returncode == 1
    write_planted(flow, NO_ROWS, mended=True)
    assert run_flowscope("test", tests).returncode == 0
    mended = run_flowscope("explore", flow)
    assert (mended.returncode, mended.stdout.split(" in ")[0]) == (0, "No findings")


def test_python_gets_the_findings_and_can_run_each(tmp_path):
    flow, tests = write_planted(tmp_path / "flow.json", NO_ROWS), tmp_path / "found.flowtest.yaml"

    found = flowscope.explore(flow, out=tests)

    [finding] = found.findings
    assert (finding.action, finding.sureness, found.complete) == ("Name", "sure", True)
    again = flowscope.run(flow, **finding.inputs)
    assert again.failure.action == "Name"
    assert "the array is empty" in finding.why
    assert "the array is empty" in again.why
    assert finding.summary.removesuffix(".") in tests.read_text("utf-8")
    with pytest.raises(flowscope.FlowscopeError, match="is a function"):
        flowscope.explore(flow, mocks={"Find_contact": lambda inputs: {}})


def test_out_overwrites_only_a_test_file(tmp_path):
    flow = write_planted(tmp_path / "flow.json", NO_ROWS)
    before = flow.read_bytes()

    done = run_flowscope("explore", flow, "--out", flow)

    assert (done.returncode, flow.read_bytes()) == (2, before)


def test_doubtful_findings_come_only_on_request(tmp_path):
    actions = {"Rate": {"get": "rate"}, "Price": {"compose": "@mul(body('Rate')['euro'], 2)"}}
    flow = write_planted(tmp_path / "flow.json", {"actions": actions})

    usual, everything = explored(flow), explored(flow, "--all")

    assert (usual["findings"], usual["doubtfulLeftOut"]) == ([], 1)
    assert [each["sureness"] for each in everything["findings"]] == ["doubtful"]


def test_it_starts_from_given_data_and_shows_no_secret(tmp_path):
    secure = {"runtimeConfiguration": {"secureData": {"properties": ["outputs"]}}}
    actions = {"Key": {"get": "key", **secure}, **NO_ROWS["actions"], "Later": {"get": "later", **secure}}
    flow = write_planted(tmp_path / "flow.json", {"actions": actions})
    key = {"$match": [{"then": {"statusCode": 200, "body": {"key": "first-hidden-words"}}}]}
    (tmp_path / "mocks.json").write_text(json.dumps({"Key": key, "Later": {"body": "second-hidden-words"}}))
    (tmp_path / "in.json").write_text('{"id": 4711}')
    tests = tmp_path / "found.flowtest.yaml"

    found = explored(flow, "--in", tmp_path / "in.json", "--mocks", tmp_path / "mocks.json", "--out", tests)

    [finding] = found["findings"]
    assert finding["inputs"]["payload"]["body"] == {"id": 4711}
    assert "hidden-words" not in json.dumps(found) + tests.read_text()


def test_a_given_payload_is_blamed_only_as_it_was_given(tmp_path):
    refund = {"Why": {"compose": "@triggerBody()['refund']['reason']"}}
    is_refund = {"type": "If", "expression": "@equals(triggerBody().id, 2)", "actions": refund}
    flow = write_planted(tmp_path / "flow.json", {"actions": {"Is_refund": is_refund}})

    steered, given = (explorer.explore(RunSpec(file=flow, payload={"id": id})) for id in (1, 2))

    assert steered.findings(doubtful=False) == []
    [finding] = given.findings(doubtful=False)
    assert finding.summary.startswith("On the inputs given, Why fails")


def test_it_starts_from_a_saved_run(tmp_path):
    flow, saved = write_planted(tmp_path / "flow.json", NO_ROWS), tmp_path / "night.run.json"
    mocks = {"Find_contact": {"statusCode": 200, "body": {"value": [{"fullname": "Ada"}]}}}
    with closing(
        Session(RunSpec(file=flow, payload={"id": 12}, mocks=mocks, live=(), save_run=saved), print)
    ) as session:
        run = session.new_run()
        list(run.events())
        session.conclude(run)

    for spec in (RunSpec(file=saved), RunSpec(file=flow, replay=saved)):
        [finding] = explorer.explore(spec).findings(doubtful=False)
        assert finding.summary.startswith("If Find_contact returns no rows")
        assert finding.inputs["payload"]["body"] == {"id": 12}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "host.json").write_text("{}")
    for number, case in enumerate(list(PLANTED.values())[:3]):
        (tmp_path / "project" / f"flow{number}").mkdir()
        path = write_planted(tmp_path / "project" / f"flow{number}" / "workflow.json", case)
        path.write_text(json.dumps({"definition": json.loads(path.read_text()), "kind": "Stateful"}, indent=1))
    return tmp_path / "project"


def test_every_flow_of_a_solution_is_explored_and_gets_its_cases(project, tmp_path):
    found = explored(project, "--out", tmp_path / "found.flowtest.yaml")

    assert [each["flow"] for each in found["findings"]] == ["flow0", "flow1", "flow2"]
    assert "3 failed" in run_flowscope("test", tmp_path / "found.flowtest.yaml").stdout


@pytest.mark.parametrize("flow", [None, "flow1"])
def test_the_number_of_processes_changes_nothing(project, flow, monkeypatch):
    spec = RunSpec(file=project, flow=flow, seed=7)
    alone = explorer.explore(spec).as_json(doubtful=True)
    monkeypatch.setattr(explorer, "_ALONE_SECONDS", -1)
    monkeypatch.setattr(explorer, "_CHUNK", 1)

    assert explorer.explore(spec, seconds=600, processes=2).as_json(doubtful=True) == alone


def test_it_says_when_its_time_ran_out(tmp_path):
    done = run_flowscope("explore", write_planted(tmp_path / "flow.json", NO_ROWS), "--seconds", "0.000001", "--json")

    assert json.loads(done.stdout)["complete"] is False
    assert "The time ran out" in done.stderr


def test_a_flow_that_is_too_long_to_judge_is_not_called_clean(tmp_path):
    each = {"type": "Foreach", "foreach": "@range(0, 60000)", "actions": {"Item": {"compose": 1}}}
    flow = write_planted(tmp_path / "flow.json", {"actions": {"Each": each}})

    report = explorer.explore(RunSpec(file=flow))

    assert report.as_json(doubtful=False)["complete"] is False
    assert "less data" in report.left_out[0]


def test_json_lists_the_branches_that_no_run_took(tmp_path):
    never = {"type": "If", "expression": "@false", "actions": {"Inside": compose(1)}}
    [part] = explored(write_flow(tmp_path, {"Never": never}))["unreached"]
    assert (part["flow"], part["action"]) == ("flow", "Never")


def test_a_failure_in_a_parallel_branch_is_not_taken_for_an_aftermath(tmp_path):
    trigger = {"type": "Request", "inputs": {"schema": {"type": "object", "properties": {"name": {"type": "string"}}}}}
    upper = compose("@toUpper(triggerBody()?['name'])", runAfter={})
    [finding] = explored(write_flow(tmp_path, {"Left": upper, "Right": upper}, trigger=trigger))["findings"]
    assert (finding["action"], finding["sureness"]) == ("Left", "sure")
    assert finding["alsoBreaks"] == ["Right"]
