"""The twelve tools, through an MCP client."""

import json
import os
import time
from pathlib import Path

import pytest
from mcp.types import ElicitResult

from flow_phases.policy.tools import PHASE_TOOLS
from flow_phases.tiers import tier
from tests.support.mcp import stdio_client
from tests.support.phases import BUGFIX, Workspace, call, write_workflow


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_walk_through_the_real_server(phases, mode):
    async with stdio_client("phases", "serve", cwd=phases.folder, mode=mode) as client:
        assert tuple(tool.name for tool in (await client.list_tools()).tools) == PHASE_TOOLS
        started = await call(client, "start", flow="bugfix")
        assert (started["phase"], started["scope"], started["shifts"]) == ("analyze", {"preset": "read-only"}, ["fix"])
        assert (started["attended"], started["total"], started["ready"]) == (0, 1, False)
        assert await call(client, "nod", signals="reproduced") == {"nodded": ["reproduced"], "remaining": []}
        assert (await phases("orient"))["ready"]  # as another process sees it
        assert (await call(client, "shift", to="fix"))["scope"]["block"] == ["WebFetch"]
        assert (await call(client, "shift", to="done"))["terminal"]
        assert (await call(client, "orient", instance=started["instance"]))["status"] == "completed"
        assert "No workflow is active" in (await call(client, "orient", fails=True))["error"]


@pytest.mark.parametrize(
    ("tool", "arguments", "wrong", "possible"),
    [
        ("start", {"flow": "bugfix"}, "already active here, in phase analyze", "`abandon`"),
        ("start", {"flow": "bugfx"}, "no workflow named bugfx", "Did you mean bugfix?"),
        ("start", {"flow": "flows/bugfx.yaml"}, "no such file", "Did you mean bugfix.yaml?"),
        ("shift", {"to": "fx"}, "no phase named fx", "Did you mean fix?"),
        ("shift", {"to": "done"}, "analyze does not lead to done", "you can shift to: fix"),
        ("shift", {"to": "fix"}, "reproduced (The fault has been reproduced.)", "`nod` it"),
        ("nod", {"signals": ["reproduced", "x"]}, "no signal named x", "Its signals are: reproduced"),
        ("bubble", {}, "needs a reason", "Add it"),
        ("bubble", {"pop": True}, "no bubble", "orient"),
        ("confirm", {"tools": ["Write"]}, "Write does not need confirmation", "can be confirmed: none"),
        ("confirm", {"tools": ["*"]}, "* does not need confirmation", "make it first"),
        ("orient", {"instance": "../x"}, "no instance ../x", "There are: bugfix-"),
        ("record", {"action": "mark", "phase": "a"}, "Nothing is being recorded", "action start"),
        ("scaffold", {"name": "../a"}, "cannot be a name", "letters"),
        ("scaffold", {"name": "bugfix"}, "already exists", "another name"),
        ("scaffold", {"name": "a", "states": {"analyse": "x"}}, "no phase named analyse", "Did you mean analyze?"),
        ("scaffold", {"name": "a", "states": ["x", "x"]}, "Two phases", "its own"),
    ],
)
async def test_a_refusal_says_what_is_wrong_and_what_is_possible(phases, tool, arguments, wrong, possible):
    before = await phases("start", flow="bugfix")
    answer = await phases(tool, fails=True, **arguments)
    assert wrong in answer["error"]
    assert possible in answer["hint"]
    assert await phases("orient") == before


@pytest.mark.parametrize(("setting", "kept"), [("", 0), ("refocus: false", 1)])
async def test_coming_back_clears_nods_unless_told_not_to(phases, setting, kept):
    write_workflow(phases.folder, BUGFIX.replace("scope: read-only", setting))
    await phases.reach_fix()
    await phases("shift", to="analyze")
    assert (await phases("orient"))["attended"] == kept


@pytest.mark.parametrize("setting", ["gated: false", "retreats: [fix]"])
async def test_ways_past_a_gate(phases, setting):
    write_workflow(phases.folder, BUGFIX.replace("scope: read-only", setting))
    await phases("start", flow="bugfix")
    assert (await phases("shift", to="fix"))["phase"] == "fix"


async def test_an_instance_keeps_the_definition_it_began_with(phases):
    await phases.reach_fix()
    (phases.folder / "flows" / "bugfix.yaml").unlink()
    assert (await phases("shift", to="analyze"))["focus"] == "Find the cause."


async def test_a_bubble_pauses_the_phase_and_stays_in_the_history(phases):
    await phases("start", flow="bugfix")
    assert (await phases("bubble", reason="a question"))["bubbled"]
    assert "a question" in await phases.refusal("nod", signals=["reproduced"])
    assert "pop: true" in await phases.refusal("shift", to="fix")
    assert (await phases("list"))["instances"][0]["bubble"] == "a question"
    assert await phases("bubble", pop=True) == {
        "bubbled": False,
        "reason": "a question",
        "resumed": True,
        "phase": "analyze",
    }
    await phases("nod", signals=["reproduced"])
    history = (await phases("abandon", reason="enough"))["history"]
    assert [each["event"] for each in history] == ["start", "bubble", "pop", "nod", "abandon"]
    assert "agent's word" in history[-1]["approval"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(("tool", "arguments"), [("confirm", {"tools": ["Bash"]}), ("suspend", {}), ("abandon", {})])
async def test_with_no_hook_the_person_is_asked_by_elicitation(phases, tool, arguments, mode):
    await phases.reach_fix()
    before, actions, asked = await phases("orient"), ["decline", "accept"], []

    async def person(_context, params):
        asked.append(params.message)
        return ElicitResult(action=actions.pop(0))

    async with phases.client(mode=mode, elicitation_callback=person) as client:
        assert "did not approve" in (await call(client, tool, fails=True, **arguments))["error"]
        assert await phases("orient") == before
        await call(client, tool, **arguments)
    assert len(asked) == 2
    assert "elicitation" in (await phases("orient", instance=before["instance"]))["recent"][-1]["approval"]


async def test_definitions_are_found_everywhere_and_a_bad_one_hides_no_other(phases, tmp_path_factory, monkeypatch):
    write_workflow(Path.home() / "source" / "tools")
    extra = tmp_path_factory.mktemp("extra")
    single = write_workflow(extra / "one", BUGFIX.replace("bugfix", "single"), "single")
    write_workflow(extra / "two", BUGFIX.replace("bugfix", "legacy"), "legacy")
    monkeypatch.setenv("FLOWSCOPE_EXTRA_FLOWS", os.pathsep.join([str(single), str(extra / "missing")]))
    monkeypatch.setenv("FLOWBOT_EXTRA_FLOWS", str(extra / "two" / "flows"))
    write_workflow(phases.folder, BUGFIX.replace("bugfix", "broken").replace("[fix]", "[fx]"), "broken")
    write_workflow(phases.folder, "name: CI\njobs:\n  test:\n    initial: 1\n", "ci")
    (phases.folder / "flows" / "menu.yaml").write_text("title: café", "latin-1")

    listed = await phases("list")
    built_in = [f"builtin:{name}" for name in ("debug-flow", "implementation", "mr-review", "session-mode")]
    found = [*built_in, f"{phases.folder.name}:bugfix", "tools:bugfix", "one:single", "two:legacy"]
    assert ["{repo}:{name}".format(**each) for each in listed["definitions"]] == found
    [problem] = listed["problems"]
    assert "broken.yaml:9:19: there is no phase named fx" in problem
    assert "states" in json.loads(Path(listed["detail"]).read_text())["definitions"][0]
    assert "broken.yaml:9:19" in await phases.refusal("start", flow="broken")
    assert "tools:bugfix" in await phases.refusal("start", flow="bugfix")
    assert (await phases("start", flow="tools:bugfix"))["flow"] == "tools:bugfix"


@pytest.mark.parametrize(
    ("completed", "abandoned", "expected"),
    [(2, 0, "draft"), (3, 2, "proven"), (3, 3, "draft"), (9, 0, "proven"), (12, 3, "trusted"), (12, 4, "proven")],
)
def test_tiers(completed, abandoned, expected):
    assert tier(completed, abandoned) == expected


async def test_cleanup_removes_ended_instances_and_keeps_their_figures(phases, monkeypatch):
    async def figures():
        [entry] = [each for each in (await phases("list"))["definitions"] if each["name"] == "bugfix"]
        return entry["tier"], entry["completed"], entry["abandoned"]

    for _ in range(3):
        await phases.reach_fix()
        await phases("shift", to="done")
    abandoned = (await phases("start", flow="bugfix"))["instance"]
    await phases("abandon")
    active = (await phases("start", flow="bugfix"))["instance"]
    assert await figures() == ("proven", 3, 1)

    dry = await phases("cleanup", dryRun=True)
    assert (dry["removed"], len(dry["candidates"])) == ([], 4)
    assert (await phases("cleanup", olderThanDays=1))["removed"] == []
    assert (await phases("cleanup", ids=[abandoned, active]))["removed"] == [abandoned]
    later = time.time() + 2 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert len((await phases("cleanup", olderThanDays=1))["removed"]) == 3
    assert await figures() == ("proven", 3, 1)
    assert (await phases("orient"))["instance"] == active


async def test_every_tool_takes_an_instance(phases):
    ended = (await phases("start", flow="bugfix", instance=""))["instance"]
    await phases("abandon")
    other = (await phases("start", flow="bugfix"))["instance"]
    assert (await phases("list", instance=other))["instances"]
    assert (await phases("scaffold", name="new", instance=other))["path"]
    assert (await phases("record", action="start", name="newer", instance=other))["recording"]
    await phases("abandon", instance=other)
    assert (await phases("cleanup", instance=ended))["removed"] == [ended]


async def test_workspaces_are_apart(phases, tmp_path_factory):
    other = Workspace(tmp_path_factory.mktemp("other"))
    mine = await phases("start", flow="bugfix")
    await other("start", flow="session-mode")
    assert (await other("orient"))["phase"] == "plan"
    assert (await other("orient", instance=mine["instance"]))["phase"] == "analyze"


async def test_a_recording_becomes_a_workflow(phases):
    await phases("record", action="start", name="release")
    await phases("record", action="mark", phase="build", focus='Say "no": #1\nthen build.')
    await phases("record", action="backfill", phases=["no", {"name": "plan", "focus": "Think."}])
    await phases("record", action="mark", phase="test")
    assert (await phases("record", action="mark", phase="build"))["phases"] == ["no", "plan", "build", "test", "build"]
    stopped = await phases("record", action="stop")
    assert stopped == {"recording": False, "path": str(phases.folder / "flows" / "release.yaml")}
    assert (await phases("start", flow="release"))["phase"] == "no"
    assert (await phases("shift", to="plan"))["focus"] == "Think."
    build = await phases("shift", to="build")
    assert (build["focus"], build["shifts"]) == ('Say "no": #1\nthen build.', ["test", "done"])


@pytest.mark.parametrize(
    ("arguments", "walk"),
    [
        ({"pattern": "linear"}, ["analyze", "execute", "verify", "done"]),
        ({"states": {"execute": "build"}}, ["analyze", "build", "verify", "done"]),
        ({"pattern": "iterative", "states": ["sort", "each", "check"]}, ["sort", "each", "each", "check", "done"]),
    ],
)
async def test_a_scaffold_can_be_walked_to_its_end(phases, arguments, walk):
    made = await phases("scaffold", name="new", **arguments)
    assert made["states"] == list(dict.fromkeys(walk))
    standing = await phases("start", flow=made["path"])
    for phase in walk[1:]:
        await phases("nod", signals=[each["id"] for each in standing["signals"]])
        standing = await phases("shift", to=phase)
    assert standing["terminal"]


async def test_an_instance_that_has_ended_cannot_be_abandoned(phases):
    await phases.reach_fix()
    ended = (await phases("shift", to="done"))["instance"]
    assert f"The instance {ended} has ended" in await phases.refusal("abandon", instance=ended, reason="Too late.")
