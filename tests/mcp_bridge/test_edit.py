"""`debug_edit`, through the real server and adapter."""

import json
import shutil
import zipfile
from functools import partial

import pytest

from tests.support.exports import definition, write_files, write_zip
from tests.support.flows import EXAMPLES
from tests.support.mcp import stdio_client
from tests.support.phases import call
from tests.support.running import call_child, chained, compose, respond

PARENT, CHILD = "Workflows/Parent.json", "Workflows/Child.json"
NIGHT = EXAMPLES / "failed-night" / "failed-night.run.json"


def clientdata(actions):
    return json.dumps({"properties": {"definition": definition(chained(actions))}})


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def solution(agent, tmp_path):
    parent = {"Note": compose(0), "Call": call_child("Child"), "Answer": respond("@body('Call')")}
    child = {"Share": compose("@div(6, 0)"), "Answer": respond("@outputs('Share')")}
    path = write_zip(tmp_path / "solution.zip", {PARENT: clientdata(parent), CHILD: clientdata(child)})
    assert agent("start", file=path, flow="Parent", stopOnEntry=False)["status"] == "Failed"
    return path


def test_a_child_flow_is_mended_inside_its_zip(agent, solution):
    before = members(solution)
    answer = agent("edit", action="Share", path="inputs", value="@div(6, 2)")
    assert (answer["status"], answer["response"]["body"]) == ("Succeeded", 3)
    assert answer["edit"] == {"file": str(solution), "changes": ["changed Share: inputs"], "backup": f"{solution}.bak"}
    mended = {**before, CHILD: before[CHILD].replace("6, 0", "6, 2")}
    assert members(solution) == mended

    assert (
        agent("edit", op="add", action="Extra", after="Note", value=compose(None))["actionsRun"] > answer["actionsRun"]
    )
    agent("edit", action="Note", path="inputs", value=None)
    assert '"inputs": null' in members(solution)[PARENT].partition('"Extra"')[0]
    agent("edit", action="Note", path="inputs", value=0)
    agent("edit", op="remove", action="Extra")
    assert members(solution) == mended


def test_an_edit_that_is_refused_writes_nothing(agent, solution):
    before = solution.read_bytes()
    for arguments, said in [
        ({"action": "Share", "path": "inputs", "value": "@outputs('Nothing')"}, "would break the flow"),
        ({"action": "Share", "op": "remove"}, "no action named Share"),
        ({"action": "Answer", "path": "inputs.body", "value": 1}, "Several flows have Answer"),
        ({"action": "Noet", "path": "inputs", "value": 1}, "Did you mean Note?"),
        ({"action": "Call", "path": "input.body", "value": 1}, "Did you mean inputs?"),
        ({"action": "Note", "path": "inputs.a", "value": 1}, "Note.inputs is one value"),
        ({"action": "Note", "path": "inputs"}, "no value"),
        ({"action": "Note", "path": "inputs", "value": "Bearer *sanitized*"}, "the secret that it hides"),
        ({"action": "New", "op": "add", "value": compose(1)}, "after or before"),
    ]:
        assert said in agent.refusal("edit", **arguments)
    assert solution.read_bytes() == before
    assert agent("status")["snapshot"]["status"] == "Failed"


def test_source_code_is_left_to_a_text_editor(agent):
    agent("start", file=EXAMPLES / "order-total" / "order-total.ff.ts")
    assert "Lines is at" in agent.refusal("edit", action="Lines", path="inputs", value=1)


async def test_a_saved_failure_becomes_a_mended_solution_with_the_tools_alone(tmp_path):
    shutil.copy(NIGHT, tmp_path)
    [ran] = json.loads(NIGHT.read_text(encoding="utf-8"))["flows"]
    exported = {"properties": {key: ran[key] for key in ("connectionReferences", "definition")}}
    solution = write_zip(tmp_path / "solution.zip", {"solution.xml": "<x/>", "Workflows/Reminders.json": exported})
    original = solution.read_bytes()
    loop = ran["definition"]["actions"]["Each_invoice"]
    guard = {"type": "If", "expression": "@not(empty(item()?['CustomerId']))", "actions": loop["actions"]}
    fix = {"action": "Each_invoice", "path": "actions", "value": {"Has_customer": guard}}

    async with stdio_client("phases", "serve", cwd=tmp_path) as phases, stdio_client("mcp", cwd=tmp_path) as tools:
        phase, debug = partial(call, phases), partial(call, tools)

        async def replay_on_the_export():
            return await debug("debug_start", file=solution.name, replay=NIGHT.name, stopOnEntry=False)

        await phase("start", flow="debug-flow")
        assert (await debug("debug_start", file=NIGHT.name, stopOnEntry=False))["status"] == "Failed"
        await phase("shift", to="diagnose")
        assert "CustomerId" in json.dumps(await debug("debug_why"))
        assert (await replay_on_the_export())["status"] == "Failed"
        assert "diagnose allows no edits" in (await debug("debug_edit", **fix, fails=True))["error"]
        assert solution.read_bytes() == original

        await phase("nod", signals=["cause"])
        await phase("shift", to="fix")
        await debug("debug_start", file=NIGHT.name)
        assert "with replay set to" in (await debug("debug_edit", **fix, fails=True))["hint"]
        await replay_on_the_export()
        assert (await debug("debug_edit", **fix))["status"] == "Succeeded"
        await phase("nod", signals=["fixed"])
        await phase("shift", to="verify")
        assert (await replay_on_the_export())["status"] == "Succeeded"
        assert (await phase("shift", to="done"))["terminal"]

    loop["actions"] = fix["value"]
    assert json.loads(members(solution)["Workflows/Reminders.json"]) == exported
    assert (tmp_path / "solution.zip.bak").read_bytes() == original


def test_an_edit_warns_of_a_connection_that_the_project_lacks(agent, tmp_path):
    def send(connection):
        provider = {"connectionName": connection, "operationId": "sendMessage", "serviceProviderId": "/serviceBus"}
        return {"type": "ServiceProvider", "inputs": {"parameters": {}, "serviceProviderConfiguration": provider}}

    workflow = {"definition": definition(chained({"Note": compose(0)})), "kind": "Stateful"}
    connections = {"serviceProviderConnections": {"bus": {}}}
    write_files(tmp_path, {"Orders/workflow.json": workflow, "connections.json": connections})
    agent("start", file=tmp_path / "Orders" / "workflow.json", live=[])
    assert "warnings" not in agent("edit", op="add", action="Known", after="Note", value=send("bus"))["edit"]
    [warning] = agent("edit", op="add", action="Other", after="Note", value=send("queue"))["edit"]["warnings"]
    assert (warning["code"], "connection queue" in warning["message"]) == ("missing-connection", True)
