"""The tools as an agent uses them, through the SDK's client."""

import json
import threading
import zipfile

import pytest

from tests.support.flows import EXAMPLES, line_of, write_flow

CLAIM = EXAMPLES / "expense-claim" / "expense-claim.ff.ts"
ORDER = EXAMPLES / "order-total" / "order-total.ff.ts"
TEN = "start continue step set_breakpoints get_variables get_value evaluate call_stack status stop"


def test_the_tools_are_listed_briefly(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert {f"debug_{name}" for name in TEN.split()} < {tool.name for tool in tools}
    assert "really happens" in tools[0].description
    assert len(json.dumps([[tool.description, tool.input_schema] for tool in tools])) < 13_000
    assert "debug_why" in agent.client.instructions


def test_a_walk_with_the_ten_tools(agent):
    assert agent("status") == {"active": False}
    entry = agent("start", file=CLAIM, triggerPayload=json.loads(CLAIM.with_name("payload.json").read_text()))
    assert entry == {
        "state": "paused",
        "reason": "entry",
        "node": {"id": "act_1", "name": "Initialize_overLimit", "type": "InitializeVariable"},
        "flow": "Expense claim",
        "file": str(CLAIM),
        "line": line_of(CLAIM, "let overLimit"),
        "stackDepth": 1,
        "step": 0,
        "variables": {},
        "lastAction": None,
        "budget": {"used": 0, "limit": 200},
        "replay": {"replayed": 0, "live": 0},
        "output": [],
    }
    asked = [{"line": line_of(CLAIM, "@action Is_over")}, {"nodeId": "act_3"}, {"action": "Replay"}]
    placed = agent("set_breakpoints", file=CLAIM, breakpoints=asked)
    assert [(each["requested"], each["name"], each["verified"]) for each in placed] == list(
        zip(asked, ["Is_over_limit", "Check_policy", None], [True, True, False], strict=True)
    )
    assert "Did you mean Reply?" in placed[2]["message"]

    stop = agent("continue")
    assert (stop["reason"], stop["iteration"]) == ("breakpoint", {"loop": "Each_expense", "index": 0, "total": 3})
    inside = agent("step", into=True)
    assert (inside["flow"], inside["stackDepth"]) == ("Expense policy", 2)
    assert [(frame["flow"], "iteration" in frame) for frame in agent("call_stack")] == [
        ("Expense policy", False),
        ("Expense claim", True),
    ]
    assert agent("get_variables", scope="variables", frameIndex=1) == {"value": {"overLimit": []}}
    assert agent("get_value", scope="trigger", path="body.nights") == {"ok": True, "value": 2}

    back_outside = agent("step", out=True)
    assert (back_outside["lastAction"]["name"], back_outside["lastAction"]["outputs"]["body"]["excess"]) == (
        "Check_policy",
        30,
    )
    for path in ("Check_policy.body.excess", 'Check_policy.outputs["body"].excess'):
        assert agent("get_value", scope="actions", path=path)["value"] == 30
    assert agent("evaluate", expression="expense.amount - 10") == {"result": "300", "value": 300}
    assert agent("get_variables", scope="all")["value"].keys() == {"variables", "actions", "trigger", "parameters"}
    assert agent("status")["snapshot"]["step"] == back_outside["step"]

    agent("set_breakpoints", file=CLAIM, breakpoints=[])
    end = agent("continue")
    assert (end["state"], end["status"], end["actionsRun"]) == ("terminated", "Succeeded", 23)
    assert agent("step")["state"] == agent("goto", step=23)["state"] == "terminated"
    assert agent("get_value", scope="variables", path="overLimit[1].receipt")["value"] == "R-3"
    assert agent("stop") == {"stopped": True}
    assert "debug_start" in agent.refusal("step")


def test_the_tools_beyond_the_ten(agent, tmp_path):
    flow = tmp_path / "order.ff.ts"
    flow.write_text(ORDER.read_text())
    failure = agent("start", file=flow, triggerPayload=ORDER.with_name("payload.json"), stopOnEntry=False)["failure"]
    assert (failure["action"], failure["line"], failure["iteration"]["index"]) == (
        "Line_total",
        line_of(flow, "'Line_total', "),
        2,
    )
    assert (
        agent("history", action="Line_total", status="failed", expression="line.sku")["runs"][0]["value"] == "GIFT-WRAP"
    )
    assert agent("history", action="Line_total", offset=3)["total"] == 4
    assert agent("step", back=True)["node"]["name"] == "Add_to_total"
    assert agent("goto", step=failure["step"])["iteration"] == failure["iteration"]
    assert "trigger's payload" in agent("why", expression="line.sku")["chain"][-1]["what"]
    assert "Each_line was Failed" in agent("why", action="Needs_shipping")["summary"]
    assert agent("set_value", name="total", value="1000")["variables"] == {"total": 1000}
    assert agent("continue", reverse=True)["reason"] == "entry"
    assert "discount" in agent("source", line=failure["line"])["source"]

    agent("goto", step=failure["step"])
    flow.write_text(ORDER.read_text().replace("?.['discount']", "?.['discount'] ?? 0"))
    assert agent("restart")["step"] == failure["step"]
    assert agent("continue")["response"]["body"]["total"] == pytest.approx(85.45)


def test_the_last_action_shows_a_change_and_the_blocks_that_ended_with_it(agent, tmp_path):
    body = """
        let order = { lines: [1] };
        /** @action Try @type scope */
        { await ctx.compose('Inner', 1); }
        await ctx.compose('After', 2);
    """
    agent("start", file=write_flow(tmp_path, body), breakpoints=["After"], stopOnEntry=False)
    assert agent("set_value", name="Inner", value=7)["lastAction"] == {
        "name": "Inner",
        "status": "Succeeded",
        "outputs": 7,
        "blocksEnded": [{"name": "Try", "status": "Succeeded"}],
    }
    assert agent("get_variables", scope="variables")["value"] == {"order": {"lines": "[… 1 item]"}}
    assert "no thread 9" in agent.refusal("step", thread=9)
    assert agent("status")["snapshot"]["node"]["name"] == "After"


def test_a_past_step_shows_an_array_as_it_was_and_a_path_reaches_the_loop_item(agent, tmp_path):
    flow = write_flow(tmp_path, "let seen = [];\nfor (const n of ctx.range(0, 60)) seen.push(n);")
    agent("start", file=flow, stopOnEntry=False)
    assert agent("goto", step=4)["variables"] == {"seen": [0, 1]}
    assert agent("goto", step=54)["variables"]["seen"][49:] == [49, "… 2 more items; read on with offset 50"]
    assert agent("get_value", scope="variables", path="n")["value"] == 52


def test_a_zipped_flow_goes_by_either_of_its_names(agent, tmp_path):
    actions = {"First": {"type": "Compose", "inputs": 1, "runAfter": {}}}
    definition = {"triggers": {"manual": {"type": "Request"}}, "actions": actions}
    with zipfile.ZipFile(tmp_path / "solution.zip", "w") as solution:
        solution.writestr("solution.xml", "<ImportExportXml/>")
        solution.writestr("Workflows/Only.json", json.dumps({"properties": {"definition": definition}}))
    outline = agent("source", file=tmp_path / "solution.zip")
    member, line = outline["file"], outline["actions"][0]["line"]
    assert '"First"' in agent("source", file=member, line=line)["source"]
    assert agent("start", file=tmp_path / "solution.zip", breakpoints=[line])["breakpoints"][0]["verified"]
    agent("continue")
    agent("set_breakpoints", file=member, breakpoints=[])
    assert agent("continue", reverse=True)["reason"] == "entry"


def test_an_outline_needs_no_session(agent, tmp_path):
    flow = write_flow(tmp_path, "".join(f"await ctx.compose('Step_{n}', ctx.body('Nope'));\n" for n in range(300)))
    first = agent("source", file=flow)
    assert first["actions"][0] == {"name": "Step_0", "nodeId": "act_1", "type": "Compose", "line": 5, "depth": 0}
    assert first["diagnostics"][0]["severity"] == "error"
    assert f"offset {len(first['actions'])}" in first["note"]
    assert agent("source", file=flow, offset=299)["actions"][0]["name"] == "Step_299"


def test_big_values_are_cut_and_can_be_read_on(agent, tmp_path):
    rows = [{f"column {c}": "é" * 300 for c in range(60)} for _ in range(80)]
    body = "".join(f"let v{n}: object = ctx.triggerBody();\n" for n in range(70)) + "await ctx.compose('A', 1);"
    payload = {"rows": rows, "text": "0123456789" * 1000, "numbers": list(range(120))}
    agent(
        "start",
        file=write_flow(tmp_path, body),
        triggerPayload=payload,
        breakpoints=[{"action": "A"}],
        stopOnEntry=False,
    )
    assert "note" in agent("get_variables", scope="all", depth=9)
    assert "…" in json.dumps(agent("evaluate", expression="v1"), ensure_ascii=False)
    assert agent("get_value", scope="variables", path="v0.text")["value"].endswith(
        "89… [9800 more characters; read on with offset 200]"
    )
    assert agent("get_value", scope="variables", path="v0.text", offset=9995)["value"] == "56789"
    assert agent("get_value", scope="trigger", path="numbers")["value"][49:] == [
        49,
        "… 70 more items; read on with offset 50",
    ]
    assert agent("get_value", scope="trigger", path="numbers", offset=100)["value"] == list(range(100, 120))
    wrong = agent("get_value", scope="trigger", path="body.row[0]")
    assert (wrong["ok"], wrong["resolved"], wrong["available"], wrong["hint"]) == (
        False,
        "body",
        list(payload),
        "Did you mean rows?",
    )


def test_a_flood_of_output_is_cut_in_the_middle(agent, tmp_path):
    flow = write_flow(tmp_path, "for (const n of ctx.range(0, 3000)) await ctx.compose('A', n);")
    output = agent("start", file=flow, stopOnEntry=False, breakpoints=[{"action": "A", "logMessage": "n is {n}"}])[
        "output"
    ]
    assert (output[0], output[-2]) == ("n is 0", "n is 2999")
    assert any("lines left out" in line for line in output)


def test_arguments_as_models_send_them(agent, tmp_path):
    flow = write_flow(tmp_path, "let a: number = ctx.triggerBody()['n'];\na++;")
    stop = agent(
        "start", file=flow, triggerPayload='{"n": 4}', stopOnEntry="false", breakpoints='[{"line": "6"}]', budget="3"
    )
    assert (stop["variables"], stop["budget"]["limit"]) == ({"a": 4}, 3)


def test_each_mistake_gets_an_error_with_a_hint_and_the_next_start_works(agent, tmp_path):
    good, broken = write_flow(tmp_path, "let a = 1;"), write_flow(tmp_path, "try {} finally {}", "broken")
    assert "broken.ff.ts:5:5" in agent.refusal("start", file=broken)
    assert "no such file" in agent.refusal("start", file=tmp_path / "absent.ff.ts")
    assert "triggerPayload:1:7" in agent.refusal("start", file=good, triggerPayload='{"a": }')
    assert "file is required" in agent.refusal("start")
    assert "give a line" in agent.refusal("start", file=good, breakpoints=[{}])
    assert agent("status") == {"active": False}
    assert agent("start", file=good)["state"] == "paused"
    assert "frames are 0 to 0" in agent.refusal("get_variables", frameIndex=3)
    assert "not recorded" in agent.refusal("goto", step=5)
    assert "nothing here is called b" in agent.refusal("evaluate", expression="b")
    assert agent("continue")["status"] == "Succeeded"


@pytest.mark.parametrize("tool", ["continue", "step"])
def test_no_pause_is_lost_after_a_timeout(agent, server, tmp_path, tool):
    release, passed = threading.Event(), threading.Event()
    server.routes["/slow"] = lambda request: release.wait(60)
    server.routes["/next"] = lambda request: passed.set()
    calls = "".join(
        f"await ctx.http('{name}', {{ method: 'GET', url: '{server.url}/{name}' }});" for name in ("slow", "next")
    )
    agent("start", file=write_flow(tmp_path, calls + "let a = 1;"), breakpoints=[{"action": "next"}])
    assert [agent("continue", timeoutMs=wait)["state"] for wait in (0, 0, 50)] == ["running"] * 3
    assert agent("status")["snapshot"]["state"] == "running"
    release.set()
    while agent("call_stack")[0]["action"] != "next":  # looking around does not count as having seen the pause
        pass
    assert (agent(tool)["node"]["name"], passed.is_set()) == ("next", False)
    agent(tool)
    assert passed.is_set()


def test_mocks_guards_and_pausing_before_a_write(agent, server, tmp_path):
    calls = "".join(
        f"await ctx.http('{verb}', {{ method: '{verb}', url: '{server.url}', body: 1 }});" for verb in ("PUT", "POST")
    )
    flow, mocks = write_flow(tmp_path, calls), {"PUT": {"statusCode": 200}}
    stopped = agent("start", file=flow, stopOnEntry=False, mocks=mocks, live=[])
    assert (stopped["status"], stopped["stoppedBefore"]["name"]) == ("Cancelled", "POST")
    assert "stopped before POST" in agent("why")["summary"]
    paused = agent("start", file=flow, stopOnEntry=False, mocks=mocks, pauseOn="write")
    assert (paused["reason"], paused["request"]["body"]) == ("write", 1)
    assert server.requests == []


def test_asking_for_offline_is_told_how(agent):
    assert "To run offline, give live: []." in agent.refusal("start", file=CLAIM, offline=True)
