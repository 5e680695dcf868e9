"""`flowscope diff`, as a user runs it."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.exports import definition, write_files, write_zip
from tests.support.flows import line_of
from tests.support.process import FLOWSCOPE, require, run_flowscope
from tests.support.running import call_child, chained, compose, declare, http, respond, secured, write_flow

IDS = [f"0000000{number}-0000-0000-0000-000000000000" for number in range(4)]


def cases_flow(folder, name, wanted, default=True):
    """Creates a case if a Bool parameter equals `wanted`."""
    create = http(
        "http://127.0.0.1/?sig=signed", "POST", body={"by": "@triggerBody()?['email']", "flow": "@workflow().name"}
    )
    test = {"and": [{"equals": ["@parameters('Create cases')", wanted]}]}
    actions = {"Should_create": {"type": "If", "expression": test, "actions": {"Create_case": create}}}
    return write_flow(folder, actions, name, parameters={"Create cases": {"type": "Bool", "defaultValue": default}})


def solution(**flows):
    """From each flow's name to the number of its id and the value that it composes."""
    return {
        f"Workflows/{name}-{IDS[number]}.json": {
            "properties": {"definition": definition(chained({"A": compose(value)}))}
        }
        for name, (number, value) in flows.items()
    }


@pytest.mark.parametrize("default", [True, False])
def test_both_diffs_make_plain_that_a_bool_never_equals_yes(tmp_path, default):
    old, new = cases_flow(tmp_path, "old", True, default), cases_flow(tmp_path, "new", "yes", default)
    done = run_flowscope("diff", old, new, "--run")
    assert done.returncode == 1
    for text in (
        "equals(parameters('Create cases'), true) → equals(parameters('Create cases'), 'yes')",
        "warning: Create cases is a parameter of type Bool, so it never equals 'yes'",
        "They first differ at Should_create",
        "it decides true → false",
        "parameters('Create cases') = true",
        f"- Create_case (line {line_of(old, 'Create_case')}) is no longer made",
    ):
        assert text in done.stdout


def test_json_has_the_shape_that_flowforger_gives(tmp_path):
    old = write_flow(tmp_path, {"Send": http("http://a/"), "Gone": compose(1)}, "old")
    new = write_flow(tmp_path, {"Try": {"type": "Scope", "actions": {"Send": http("http://b/")}}}, "new")
    report = json.loads(run_flowscope("diff", old, new, "--json").stdout)
    assert report["summary"] == {"onlyLocal": 1, "onlyLive": 1, "changed": 1, "compared": 3}
    gone, added, send = report["actions"]
    assert (gone["status"], added["status"], send["kinds"]) == ("only-live", "only-local", ["inputs", "moved"])
    assert send["container"] == {"live": "", "local": "Try"}
    lines = {"live": line_of(old, "http://a/"), "local": line_of(new, "http://b/")}
    assert send["changes"][0] == {"path": "inputs.uri", "live": "http://a/", "local": "http://b/", "line": lines}


def test_an_export_means_and_does_the_same_as_its_code(tmp_path):
    export, code = cases_flow(tmp_path, "old", True), tmp_path / "code.ff.ts"
    run_flowscope("generate-dsl", export, "--name", "Other", "--out", code)
    done = run_flowscope("diff", export, code, "--run")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "No change in meaning.")
    assert "Both runs do the same" in done.stdout


def test_given_inputs_reach_both_versions_under_either_name(tmp_path):
    def version(name, first, key):
        actions = {first: http("http://127.0.0.1/"), "Send": http("http://127.0.0.1/", "POST", body="")}
        actions["Send"]["inputs"]["body"] = f"@{{triggerBody().to}} @{{body('{first}').{key}}}"
        return write_flow(tmp_path, actions, name)

    old, new = version("old", "Get", "a"), version("new", "Fetch", "b")
    write_files(tmp_path, {"in.json": {"to": "x"}, "mocks.json": {"Get": {"body": {"a": 1, "b": 2}}}})
    done = run_flowscope("diff", old, new, "--in", "in.json", "--mocks", "mocks.json", "--json", cwd=tmp_path)
    behaviour = json.loads(done.stdout)["behaviour"]
    assert behaviour["calls"][0]["differences"] == [{"path": "body", "before": '"x 1"', "after": '"x 2"'}]
    assert list(behaviour["madeUp"]["mocks"]) == ["Send"]
    assert run_flowscope("diff", old, new, "--mock", "Gett=in.json", cwd=tmp_path).returncode == 2


def test_a_saved_run_is_a_version_and_gives_the_inputs(tmp_path):
    old, new = cases_flow(tmp_path, "old", True), cases_flow(tmp_path, "new", "yes")
    write_files(tmp_path, {"in.json": {"email": "a@example.com"}, "mock.json": {"statusCode": 201}})
    saving = ["--in", "in.json", "--mock", "Create_case=mock.json", "--offline", "--save-run", "night.run.json"]
    assert run_flowscope("run", old, *saving, cwd=tmp_path).returncode == 0
    for arguments in (["night.run.json", new, "--run"], [old, new, "--replay", "night.run.json"]):
        report = json.loads(run_flowscope("diff", *arguments, "--json", cwd=tmp_path).stdout)
        behaviour = report["behaviour"]
        assert [action["name"] for action in report["actions"]] == ["Should_create"]
        assert [(call["action"], call["change"]) for call in behaviour["calls"]] == [("Create_case", "removed")]
        assert (behaviour["madeUp"], behaviour["stoppedBefore"]) == ({}, {})
    assert run_flowscope("diff", "night.run.json", old, "--run", cwd=tmp_path).returncode == 0


def test_a_change_that_no_run_reached_is_named(tmp_path):
    def version(name, value):
        never = {"type": "If", "expression": "@false", "actions": {"A": compose(value)}}
        route = {"type": "Switch", "expression": "@triggerBody()", "cases": {"One": {"case": "one", "actions": {}}}}
        return write_flow(tmp_path, {"Route": route, "Never": never}, name)

    assert "No run reached the changes in A." in run_flowscope("diff", version("a", 1), version("b", 2), "--run").stdout


def test_secrets_in_a_definition_are_not_shown(tmp_path):
    def version(name, **more):
        secret = f"{name}-hunter2-hunter2"
        sign_in = {"type": "Basic", "username": "u", "password": f"{secret}-1"}
        headers = {"Authorization": f"@concat('Bearer ', '{secret}-2')", "x-api-key": "@parameters('plain')"}
        actions = {
            "Keep": declare("v", "string", f"{secret}-3") | secured("inputs"),
            "Call": http(f"http://127.0.0.1/?sig={secret}-4", authentication=sign_in, headers=headers),
        }
        parameters = {
            "key": {"type": "SecureString", "defaultValue": f"{secret}-5"},
            "plain": {"type": "String", "defaultValue": f"{secret}-6"},
        }
        return write_flow(tmp_path, actions | more, name, parameters=parameters)

    old, new = version("old"), version("new", Added=http("http://127.0.0.1/?sig=hunter2-7"))
    for flags in (["--run"], ["--run", "--json"]):
        done = run_flowscope("diff", old, new, *flags)
        assert "inputs.authentication.password" in done.stdout
        assert "hunter2" not in done.stdout + done.stderr


def test_solutions_are_compared_flow_by_flow(tmp_path):
    old = write_zip(tmp_path / "old.zip", solution(Same=(0, 1), Before=(1, 1), Gone=(2, 1)))
    new = write_files(tmp_path / "new", solution(Same=(0, 1), After=(1, 2), Come=(3, 1)))
    done = run_flowscope("diff", old, new, "--run")
    assert [line for line in done.stdout.splitlines() if line and line[0] != " "] == [
        "~ flow After (renamed from Before)",
        "- flow Gone",
        "+ flow Come",
        "4 flows: 1 changed, 1 added, 1 removed.",
    ]
    assert "They first differ at A" in done.stdout
    assert run_flowscope("diff", old, new, "--flow", "Same").returncode == 0
    assert run_flowscope("diff", old, new, "--flow", "After").returncode == 1
    assert run_flowscope("diff", old, new / f"Workflows/Same-{IDS[0]}.json").returncode == 0


def test_a_flow_that_does_not_open_is_trouble_and_not_a_removal(tmp_path):
    files = solution(Whole=(0, 1), Torn=(1, 1))
    old = write_zip(tmp_path / "old.zip", files)
    new = write_zip(tmp_path / "new.zip", files | {f"Workflows/Torn-{IDS[1]}.json": '{"properties": {'})
    done = run_flowscope("diff", old, new)
    assert done.returncode == 2
    assert f"Torn-{IDS[1]}.json:1" in done.stdout
    assert run_flowscope("diff", new, new).returncode == 2


@pytest.mark.parametrize(
    ("arguments", "message"), [(["old.json", "olde.json"], "no such file"), (["old.json"], "takes two versions")]
)
def test_trouble_exits_with_2(tmp_path, arguments, message):
    cases_flow(tmp_path, "old", True)
    done = run_flowscope("diff", *arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.fixture
def git(tmp_path):
    require(shutil.which("git"), "Git")

    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, encoding="utf-8").stdout

    git("init")
    return git


def test_a_revision_brings_the_files_around_a_flow(tmp_path, git):
    def project(url):
        flow = definition(chained({"A": compose(1)}), parameters={"url": {"type": "String"}})
        files = {
            "é x/workflow.json": {"definition": flow},
            "parameters.json": {"url": {"type": "String", "value": url}},
        }
        return write_files(tmp_path / "app", files)

    app = project("one")
    git("add", ".")
    git("commit", "-m", "First")
    project("two")
    for old, new in (("HEAD:app/é x/workflow.json", "é x/workflow.json"), ("HEAD", ".")):
        done = run_flowscope("diff", old, new, cwd=app)
        assert '"one" → "two"' in done.stdout
        assert done.stdout.startswith("--- HEAD:app")
    assert "is not in the revision" in run_flowscope("diff", "HEAD:nothing.json", ".", cwd=app).stderr
    assert "no revision '--all'" in run_flowscope("diff", "--", "--all:app", ".", cwd=app).stderr


def test_git_diff_uses_it_after_one_line_and_still_shows_other_files(tmp_path, git):
    def write(value):
        write_zip(tmp_path / "-export.zip", solution(Orders=(0, value)))
        write_files(tmp_path, {"notes.txt": f"note {value}\n"})

    write(1)
    git("add", ".")
    git("commit", "-m", "First")
    write(2)
    cases_flow(tmp_path, "added", True)
    git("add", "added.json")
    git("config", "diff.external", f"'{FLOWSCOPE}' diff --git --")
    shown = git("diff", "HEAD")
    for text in ("--- a/-export.zip/Workflows/Orders", "): 1 → 2", "+ flow added", "-note 1\n+note 2"):
        assert text in shown


def test_another_order_and_a_change_deep_in_a_long_text_are_worded(tmp_path):
    def version(name, statuses, word):
        last = compose(f"{'before ' * 40}{word}{' after' * 40}", runAfter={"A": statuses})
        return write_flow(tmp_path, {"A": compose(1), "B": last}, name)

    old, new = version("old", ["Succeeded"], "red"), version("new", ["Failed", "TimedOut"], "blue")
    shown = run_flowscope("diff", old, new).stdout
    assert "runs after: A → A (Failed or TimedOut)" in shown
    assert ("before red after" in shown, "before blue after" in shown) == (True, True)
    assert "before " * 40 not in shown


def test_a_mock_inside_a_child_flow_lets_the_child_run(tmp_path):
    for name, factor in (("old", 2), ("new", 3)):
        (folder := tmp_path / name).mkdir()
        write_flow(folder, {"Get": http("http://127.0.0.1/"), "Reply": respond("@body('Get')")}, "child")
        write_flow(folder, {"Call": call_child("child"), "Answer": respond(f"@mul(body('Call'), {factor})")})
    write_files(tmp_path, {"get.json": {"body": 1001}})
    done = run_flowscope("diff", "old", "new", "--flow", "flow", "--mock", "Get=get.json", cwd=tmp_path)
    assert "2002 → 3003" in done.stdout, done.stderr


def test_a_revision_that_is_too_large_is_refused(tmp_path, git):
    write_files(tmp_path, {"app/flow.json": definition(chained({"A": compose("x" * 2000)}))})
    git("add", ".")
    git("commit", "-m", "First")
    lowered = "from flow_base import limits; limits.FILE_BYTES = 1000; from flowscope.__main__ import main; main()"
    for version in ("HEAD:app", "HEAD:app/flow.json"):
        command = [sys.executable, "-c", lowered, "diff", version, version]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, f"{version}: holds more than" in done.stderr) == (2, True)


def test_a_report_replaces_only_a_report(tmp_path):
    old, new = cases_flow(tmp_path, "old", True), cases_flow(tmp_path, "new", "yes")
    for _ in range(2):
        assert run_flowscope("diff", old, new, "--report", "diff.html", cwd=tmp_path).returncode == 1
    assert "Should_create" in (tmp_path / "diff.html").read_text("utf-8")
    before = old.read_bytes()
    assert run_flowscope("diff", old, new, "--report", old).returncode == 2
    assert old.read_bytes() == before
