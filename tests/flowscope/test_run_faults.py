"""`flowscope run` when the machine lets it down, or a flow passes a limit."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.support.process import FLOWSCOPE
from tests.support.running import call_child, change, compose, declare, foreach, http, respond, write_flow

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits, devices or signals")

CAPS = """
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
"""
MEGABYTE = "@join(range(0, 1001), join(range(0, 1000), ''))"


def start(*arguments, before="", **options):
    """The real command, on Linux capped in memory and time, after some Python that sets up the fault."""
    script = f"import os, sys\nfrom flow_base import limits\n{CAPS}\n{before}\nfrom flowscope.cli import main\nmain()"
    command = [sys.executable, "-P", "-c", script, "run", *map(str, arguments)]
    return subprocess.Popen(
        command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
    )


def finish(process):
    output, errors = process.communicate(timeout=120)
    assert "Traceback" not in errors
    return process.returncode, output, errors


def repeating(kind, initial, step, times=5000):
    steps = {"Next": compose(step), "Keep": change("Set", "v", "@outputs('Next')")}
    return {"Start": declare("v", kind, initial), "Each": foreach(f"@range(0, {times})", steps)}


@pytest.mark.parametrize(
    ("actions", "lowered", "said"),
    [
        pytest.param(
            repeating("string", "ab", "@{variables('v')}@{variables('v')}"),
            "",
            "would grow past",
            id="a string that doubles",
        ),
        pytest.param(
            repeating("array", ["ab"], ["@variables('v')", "@variables('v')"]),
            "",
            "would grow past",
            id="an array that doubles",
        ),
        pytest.param(repeating("array", [], ["@variables('v')"]), "", "levels deep", id="a value that wraps itself"),
        pytest.param(
            {"Again": call_child("flow"), "Reply": respond(1)}, "", "calls itself", id="a flow that calls itself"
        ),
        pytest.param(
            {"Again": call_child("flow", ["@triggerBody()"] * 9), "Reply": respond(1)},
            "",
            "would grow past",
            id="a body that grows with each call",
        ),
        pytest.param(
            repeating("string", MEGABYTE, "@concat(variables('v'), '.')"),
            "limits.RUN_VALUES_LENGTH = 2**26",
            "values together",
            id="a loop that copies",
        ),
        pytest.param(
            {"Rows": foreach("@range(0, 100000)", {"Columns": foreach("@range(0, 100000)", {})})},
            "limits.RUN_STEPS = 20_000",
            "passed 20,000 steps",
            id="iterations with no actions",
        ),
    ],
)
def test_a_limit_ends_the_whole_run(tmp_path, actions, lowered, said):
    handler = compose("handled", runAfter={list(actions)[-1]: ["Failed", "Skipped"]})
    path = write_flow(tmp_path, {**actions, "Handle": handler})
    code, output, errors = finish(start(path, "--workflows-dir", tmp_path, before=lowered))
    assert (code, json.loads(output)["error"]["code"]) == (1, "LimitExceeded")
    assert f"error: {path}:" in errors
    assert said in errors
    assert "handled" not in output


def test_a_flow_that_calls_itself_from_deep_inside_loops_still_prints_its_trace(tmp_path):
    actions = {"Again": call_child("flow")}
    for depth in range(30):
        actions = {f"Loop_{depth}": foreach([1], actions)}
    for form in ("--json", "--pretty"):
        code, output, errors = finish(start(write_flow(tmp_path, actions), "--workflows-dir", tmp_path, form))
        assert (code, "Failed" in output, "calls itself" in errors) == (1, True, True)


def test_a_trace_that_repeats_a_big_value_is_shortened(tmp_path):
    actions = {"Big": compose(MEGABYTE), "Each": foreach("@range(0, 5000)", {"Again": compose(["@outputs('Big')"])})}
    code, output, _ = finish(start(write_flow(tmp_path, actions), before="limits.TRACE_LENGTH = 2**23"))
    result = json.loads(output)
    assert (code, [warning["code"] for warning in result["warnings"]]) == (0, ["trace-shortened"])
    assert result["trace"][2]["iterations"][-1]["actions"][0]["outputs"] == "*omitted*"


def test_a_deep_payload_is_refused(tmp_path):
    (tmp_path / "in.json").write_text("[" * 100_000)
    code, _, errors = finish(start(write_flow(tmp_path, {}), "--in", tmp_path / "in.json"))
    assert (code, "levels deep" in errors) == (1, True)


@linux_only
def test_an_endless_file_is_refused(tmp_path):
    code, _, errors = finish(start(write_flow(tmp_path, {}), "--in", "/dev/zero"))
    assert (code, "larger than 128 MiB" in errors) == (1, True)


def test_a_reply_past_the_limit_is_not_retried(tmp_path, server):
    server.routes["/"] = (503, b"", {"Content-Length": 2**40})
    code, _, errors = finish(start(write_flow(tmp_path, {"Call": http(server.url, retryPolicy=None)})))
    assert (code, "larger than 128 MiB" in errors, len(server.requests)) == (1, True, 1)


@pytest.fixture
def record(tmp_path, server):
    """Start a run that adds a call of that path to the cassette."""
    path = write_flow(tmp_path, {"Call": http(server.url + "/@{parameters('path')}")})
    return lambda name, **options: start(
        path, "--param", f"path={name}", "--cassette", tmp_path / "calls.json", **options
    )


def recorded(folder):
    return sorted(
        call["inputs"]["uri"].rpartition("/")[2] for call in json.loads((folder / "calls.json").read_text())["calls"]
    )


@linux_only
def test_a_kill_or_a_full_disk_during_a_write_leaves_the_cassette_whole(record, tmp_path, monkeypatch):
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)  # the full disk would tear its data too
    finish(record("first"))
    assert finish(record("killed", before="os.fsync = lambda file: os.kill(os.getpid(), 9)"))[0] == -9
    assert recorded(tmp_path) == ["first"]

    code, output, errors = finish(record("full", before="resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"))
    assert (code, json.loads(output)["status"]) == (1, "Succeeded")
    assert "calls.json: cannot be written" in errors
    assert recorded(tmp_path) == ["first"]

    finish(record("first"))
    assert recorded(tmp_path) == ["first", "killed"]
    assert {entry.name for entry in tmp_path.iterdir()} == {"flow.json", "calls.json"}


def test_processes_that_share_a_cassette_lose_nothing(record, tmp_path, server):
    all_here = threading.Barrier(3)
    server.routes |= {f"/{name}": lambda request: all_here.wait(60) for name in "abc"}
    assert [finish(process)[0] for process in [record(name) for name in "abc"]] == [0, 0, 0]
    assert recorded(tmp_path) == ["a", "b", "c"]


@linux_only
def test_sigterm_ends_a_run_whose_service_hangs(record, server):
    asked, released = threading.Event(), threading.Event()
    server.routes["/hang"] = lambda request: asked.set() or released.wait(60)
    process = record("hang")
    assert asked.wait(60)
    process.send_signal(signal.SIGTERM)
    code, output, _ = finish(process)
    released.set()
    assert (code, json.loads(output)["status"]) == (143, "Cancelled")


@linux_only
def test_a_full_disk_behind_the_output_is_an_error(tmp_path):
    with Path("/dev/full").open("w") as full:
        code, _, errors = finish(start(write_flow(tmp_path, {}), stdout=full))
    assert (code, "No space left" in errors) == (1, True)


@linux_only
def test_the_report_is_written_though_the_result_cannot_be(tmp_path):
    with Path("/dev/full").open("w") as full:
        code, _, _ = finish(start(write_flow(tmp_path, {}), "--report", tmp_path / "run.html", stdout=full))
    assert (code, (tmp_path / "run.html").is_file()) == (1, True)


@linux_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_result_that_is_written_in_part_is_an_error(tmp_path, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    flow = write_flow(tmp_path, {"Long": compose("x" * 1500)})
    cap = "sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    with (tmp_path / "result.txt").open("w") as result:
        code, _, errors = finish(start(flow, "--pretty", "--verbose", before=cap, stdout=result))
    assert (code, "File too large" in errors) == (1, True)


@linux_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("redirection", [">&-", "2>&-", "2>/dev/full"])
def test_a_stream_that_nobody_reads_does_not_change_the_run(tmp_path, monkeypatch, redirection, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    logs = {"type": "JavaScriptCode", "inputs": {"code": "console.log('one'); return 1;"}}
    flow = write_flow(tmp_path, {"Logs": logs, "Call": http("http://127.0.0.1:9/")})
    command = ["sh", "-c", f'"$@" {redirection}', "sh", FLOWSCOPE, "run", flow, "--offline", "--report", "run.html"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, (tmp_path / "run.html").is_file()) == (3, True), done.stderr


def test_a_file_in_the_place_of_a_folder_is_named(flowscope, tmp_path):
    (tmp_path / "taken").touch()
    done = flowscope("run", write_flow(tmp_path, {}), "--report", "taken/run.html")
    assert "taken is a file, not a folder" in done.stderr


@linux_only
def test_a_huge_expression_is_refused_at_its_first_mistake(tmp_path):
    code, _, errors = finish(start(write_flow(tmp_path, {"Junk": compose("@" + "#" * 20_000_000)}), "--pretty"))
    assert (code, "unexpected # in the expression" in errors) == (1, True)
