"""The public Python API."""

import re
from datetime import date

import pytest

import flowscope
from tests.support.http_server import Server
from tests.support.process import ROOT
from tests.support.running import compose, foreach, http, respond, write_flow
from tests.support.tables import run_on_tables


def test_the_example_in_the_manual(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "python-api.md").read_text("utf-8")
    (tmp_path / "quote.ff.ts").write_text(re.search(r"```ts\n(.*?)```", manual, re.DOTALL)[1])
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    tests = [function for name, function in names.items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test()


def test_it_is_offline_unless_told_otherwise(tmp_path):
    with Server() as server:
        path = write_flow(tmp_path, {"Read": http(server.url), "Write": http(server.url, "POST")})
        stops = [flowscope.run(path, **options).stopped_before for options in ({}, {"live": ["Read"]}, {"live": True})]
    assert stops == ["Read", "Write", None]
    assert [request.method for request in server.requests] == ["GET", "GET", "POST"]


def test_a_failure_is_a_result_with_its_place(tmp_path):
    path = write_flow(tmp_path, {"Each": foreach([2, 0], {"Share_out": compose("@div(4, item())")})})
    result = flowscope.run(path)
    assert (result.succeeded, result.failure.action, result.failure.file) == (False, "Share_out", str(path))
    assert "div(4" in path.read_text().splitlines()[result.failure.line - 1]
    assert [each.outputs for each in result.executions("share out")] == [2, None]
    with pytest.raises(KeyError, match="Did you mean Share_out"):
        result["Share_ot"]


def test_files_serve_as_payload_and_mocks(tmp_path):
    (tmp_path / "in.json").write_text('{"n": 1} // a note', "utf-16")
    (tmp_path / "mocks.json").write_text('{"Get": {"body": 2,}}', "utf-8-sig")
    path = write_flow(
        tmp_path, {"Get": http("http://127.0.0.1/"), "Reply": respond(["@triggerBody().n", "@body('Get')"])}
    )
    result = flowscope.run(str(path), tmp_path / "in.json", mocks=tmp_path / "mocks.json")
    assert result.response == flowscope.Response(
        status_code=200, headers={"Content-Type": "application/json; charset=utf-8"}, body=[1, 2]
    )


@pytest.mark.parametrize("payload", [{"on": date(2025, 1, 1)}, [float("nan")], 10**400])
def test_what_is_not_json_is_refused(tmp_path, payload):
    with pytest.raises(flowscope.FlowscopeError, match="payload"):
        flowscope.run(write_flow(tmp_path, {}), payload)


def test_every_public_name_exists():
    assert all(getattr(flowscope, name) for name in flowscope.__all__)


def test_a_loaded_program_has_its_flows_name(tmp_path):
    assert flowscope.load(write_flow(tmp_path, {"A": compose(1)}, "orders")).name == "orders"


def test_the_tables_of_a_result_print_as_their_rows(tmp_path):
    result = run_on_tables(tmp_path, {"A": compose(1)}, {"Orders.csv": "Title\nFirst\n"})
    assert repr(result.tables) == repr({"Orders": result.tables["Orders"]})
