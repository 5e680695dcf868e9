"""`pull` and `diff --file` against stand-ins for Dataverse, Power Automate and Azure."""

import json
import re
from pathlib import Path

import pytest

from dsl.children import reachable_flows
from dsl.loading import load_flow
from tests.support.microsoft import answer, serving
from tests.support.orders import CHILD, ORDERS, OTHER, calling, clientdata, edit, orders
from tests.support.run_history import GROUP, TOKEN, CloudFlow, RunHistory

DEFINITION = clientdata({"Greeting": {"type": "Compose", "inputs": "hello", "runAfter": {}}})["properties"][
    "definition"
]


@pytest.fixture
def history():
    with serving(RunHistory()) as server:
        server.add(CloudFlow(OTHER, DEFINITION, name="My own"))
        yield server


@pytest.fixture
def service(command, history):
    return lambda *arguments, **options: command(
        *arguments, "--flow-url", history.origin, "--flow-token", TOKEN, **options
    )


def files(folder):
    return sorted(path.name for path in folder.iterdir())


def test_children_are_pulled_beside_their_parent_and_linked(cloud, table, tmp_path):
    table.add(ORDERS, "Parent", clientdata({"Call": calling(CHILD.upper()), "Lost": calling(OTHER)}))
    table.add(CHILD, "Check order", clientdata({"Back": calling(ORDERS)}, inputs={"text": {"title": "Order"}}))
    assert "child flow of Lost was not pulled" in cloud("pull", "--name", "Parent", "--out", "a/b/main.ff.ts").stderr
    parent = load_flow(tmp_path / "a/b/main.ff.ts")
    assert parent.child_flows == {
        "Check_order": {
            "workflowId": CHILD.upper(),
            "dslPath": "./Check-order.ff.ts",
            "parameters": {"text": {"title": "Order", "type": "string", "required": True}},
        }
    }
    assert [flow.workflow_id for flow in reachable_flows(parent)] == [ORDERS, CHILD]
    cloud("pull", "--id", ORDERS, "--no-children", "--out", "c/main.ff.ts")
    assert files(tmp_path / "c") == ["main.ff.ts"]


def test_json_is_written_as_it_is_stored(cloud, table, tmp_path):
    table.change(ORDERS, name="../Año: a  (b)")
    cloud("pull", "--id", ORDERS, "--json")
    assert (tmp_path / "Año-a-(b).clientdata.json").read_text() == orders()


def test_every_flow_gets_a_file_of_its_own(cloud, table, tmp_path):
    ids = [OTHER.replace("3", digit) for digit in "456789"]
    for id, name in zip(ids, ["Same", "same!", "注文", "CON", "Empty", "Classic"], strict=True):
        table.add(id, name, None if name == "Empty" else clientdata({}), category=0 if name == "Classic" else 5)
    names = [f"CON-{ids[3]}", "Orders-nightly-v2", "Same", f"flow-{ids[2]}", f"same-{ids[1]}"]
    for _ in range(2):
        done = cloud("pull", "--all", "--out", "all")
        assert "'Empty' was not pulled" in done.stderr
        assert "Pulled 5 of 6 flows" in done.stdout
        assert files(tmp_path / "all") == [f"{name}.ff.ts" for name in names]


def test_a_folder_that_cannot_be_written_is_an_error(cloud, tmp_path):
    (tmp_path / "taken").touch()
    assert "cannot be written" in cloud("pull", "--all", "--out", "taken", code=1).stderr


def test_a_solution(cloud, table, tmp_path):
    table.add(CHILD, "Parent", clientdata({"In": calling(ORDERS), "Out": calling(OTHER)}))
    table.add(OTHER, "Outside", clientdata({}))
    table.solutions["Tom's"] = [ORDERS, CHILD]
    cloud("pull", "--solution", "Tom's")
    assert files(tmp_path) == ["Orders-nightly-v2.ff.ts", "Parent.ff.ts"]
    assert list(load_flow(tmp_path / "Parent.ff.ts").child_flows) == ["Orders_nightly_v2"]
    cloud("pull", "--solution", "Tom's", "--json", "--out", "json")
    assert files(tmp_path / "json") == ["Orders-nightly-v2.clientdata.json", "Parent.clientdata.json"]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ([], 2),
        (["--all", "--id", ORDERS], 2),
        (["--name", "Nope"], 1),
        (["--id", OTHER], 1),
        (["--solution", "Nope"], 1),
        (["--id", ORDERS, "--token", "stale"], 1),
    ],
)
def test_exit_codes(cloud, tmp_path, options, code):
    assert "hint:" in cloud("pull", *options, code=code).stderr
    assert not files(tmp_path)


def test_a_pull_loses_no_edit_and_replaces_no_other_kind_of_file(cloud, table, tmp_path):
    cloud("pull", "--id", ORDERS, "--out", "a.ff.ts")
    edit(tmp_path / "a.ff.ts", "hello", "my edit")
    kept = re.search("Kept the earlier .* as (.*)", cloud("pull", "--file", "a.ff.ts").stdout)[1]
    assert "my edit" in Path(kept).read_text()
    assert "hello" in (tmp_path / "a.ff.ts").read_text()
    table.add(OTHER, "Other", clientdata({}))
    assert f"held another flow, {ORDERS}" in cloud("pull", "--id", OTHER, "--out", "a.ff.ts").stderr
    (tmp_path / "notes.txt").write_text("mine")
    cloud("pull", "--id", ORDERS, "--out", "notes.txt", code=2)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_draft_and_a_namesake_are_told_of(cloud, table):
    table.add(OTHER, table.rows[ORDERS]["name"], clientdata({}))
    table.save_draft(ORDERS, "Orders")
    warnings = cloud("pull", "--name", table.rows[ORDERS]["name"]).stderr
    assert "unpublished draft" in warnings
    assert f"Give --id for {OTHER}" in warnings


def test_diff_with_the_cloud(cloud, table, tmp_path):
    cloud("pull", "--id", ORDERS, "--out", "a.ff.ts")
    assert json.loads(cloud("diff", "--file", "a.ff.ts").stdout)["identical"]
    edit(tmp_path / "a.ff.ts", "hello", "goodbye")
    report = json.loads(cloud("diff", "--file", "a.ff.ts", code=1).stdout)
    assert (report["workflowId"], report["file"], report["summary"]["changed"]) == (ORDERS, "a.ff.ts", 1)
    assert report["actions"][0]["changes"][0].items() >= {"live": "hello", "local": "goodbye"}.items()
    assert '"hello" → "goodbye"' in cloud("diff", "--file", "a.ff.ts", "--pretty", code=1).stdout
    (tmp_path / "a.json").write_text(orders())
    cloud("diff", "--file", "a.json", "--name", table.rows[ORDERS]["name"])
    for options in ([], ["--name", "Nope"], ["--id", ORDERS, "--token", "stale"], ["--id", ORDERS, "--run"]):
        cloud("diff", "--file", "a.json", *options, code=2)
    assert not table.writes


def test_a_flow_outside_solutions_is_pulled_and_compared_but_not_pushed(service, cloud, history):
    address = history.address("power-automate", OTHER)
    service("pull", address)
    service("diff", "--file", "My-own.ff.ts", address)
    assert "--into PACKAGE.zip" in cloud("push", "--file", "My-own.ff.ts", code=1).stderr
    assert "Pulled 1 of 1" in service("pull", history.address("power-automate"), "--all").stdout


def test_a_flow_outside_solutions_is_found_by_its_name(service, history, tmp_path):
    pull = ("pull", history.address("power-automate"), "--name")
    assert "Did you mean My own" in service(*pull, "My owm", code=1).stderr
    service(*pull, "My own")
    assert load_flow(tmp_path / "My-own.ff.ts").name == "My own"


def test_the_address_of_a_solutions_flow_leads_to_its_own_dataverse_only(service, history, table, tmp_path):
    history.add(CloudFlow(CHILD, DEFINITION, name="Rewritten", workflow_id=ORDERS))
    pull = ("pull", history.address("power-automate", CHILD), "--url", table.origin, "--json", "--out", "a.json")
    service(*pull)
    assert (tmp_path / "a.json").read_text() == orders()
    table.environment = "another"
    assert "with the --url of its environment" in service(*pull).stderr
    assert load_flow(tmp_path / "a.json").definition == DEFINITION


@pytest.mark.parametrize("api", ["consumption", "standard"])
def test_a_logic_app_is_pulled_and_compared_but_not_pushed(service, cloud, history, table, tmp_path, api):
    history.add(CloudFlow("app", DEFINITION))
    file = f"{GROUP}/providers/Microsoft.Web/sites/shop/hostruntime/admin/vfs/app/workflow.json"
    history.interfere = lambda request: (
        request.target == f"{file}?api-version=2018-11-01&relativepath=1"
        and answer({"definition": DEFINITION, "kind": "Stateful"})
    )
    service("pull", history.address(api, "app"))
    service("diff", "--file", "app.ff.ts")
    assert "is a Logic App" in cloud("push", "--file", "app.ff.ts", code=2).stderr
    assert not table.seen
    for _ in range(2):
        service("pull", history.address(api, "app"), "--json")
    assert load_flow(tmp_path / "app.clientdata.json").definition == DEFINITION


def test_the_child_of_a_logic_app_is_pulled_by_its_resource_id(service, history, tmp_path):
    child = {"id": f"{GROUP}/providers/Microsoft.Logic/workflows/child"}
    call = {"type": "Workflow", "inputs": {"host": {"workflow": child, "triggerName": "manual"}}, "runAfter": {}}
    history.add(CloudFlow("parent", {**DEFINITION, "actions": {"Call": call}}))
    history.add(CloudFlow("child", DEFINITION))
    assert "not pulled" not in service("pull", history.address("consumption", "parent")).stderr
    assert [flow.name for flow in reachable_flows(load_flow(tmp_path / "parent.ff.ts"))] == ["parent", "child"]
