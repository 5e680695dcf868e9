import json
import re
import shutil

import pytest

from dsl.checks import obstacles_to_import
from dsl.loading import load_flow
from tests.support.exports import definition, write_files
from tests.support.process import ROOT
from tests.support.typescript import source_of

EXPORT = ROOT / "tests/dsl/generate/orders.json"


def test_an_export_goes_to_code_and_back(flowscope, tmp_path):
    done = flowscope("generate-dsl", "--in", EXPORT, "--name", "Sales", "--description-jsdoc", "--whitespace-compact")
    assert (done.returncode, done.stdout) == (0, "")
    code = (tmp_path / "flow.native.ts").read_text(encoding="utf-8")
    assert code.startswith("@Flow('Sales')")
    assert "@description Closed orders are only counted." in code

    assert flowscope("compile", "flow.native.ts", "--emit", "logicapps").returncode == 0
    before, after = (
        json.loads(path.read_text(encoding="utf-8"))["properties"] for path in (EXPORT, tmp_path / "clientdata.json")
    )
    assert after["connectionReferences"] == before["connectionReferences"]
    assert after["definition"]["actions"]["Reply"] == before["definition"]["actions"]["Reply"]


def test_mistakes_are_shown_and_the_old_output_stays(flowscope, tmp_path):
    (tmp_path / "a.ff.ts").write_text(source_of("try {} catch {}\nx = 1;").text, encoding="utf-16")
    (tmp_path / "clientdata.json").write_text("old")
    done = flowscope("compile", "a.ff.ts")
    assert done.returncode == 1
    assert "a.ff.ts:6:1: try/catch has no equivalent" in done.stderr
    assert "a.ff.ts:7:1: x is not declared" in done.stderr
    assert (tmp_path / "clientdata.json").read_text() == "old"


def test_compile_takes_an_environment_and_warns_of_what_the_cloud_refuses(flowscope, tmp_path):
    (tmp_path / "a.ff.ts").write_text(source_of("await ctx.connectors.teams.Post('A', { b: ctx.body('Nope') });").text)
    config = {"environments": {"prod": {"connections": {"teams": {"referenceName": "prod_teams"}}}}}
    (tmp_path / "flowforger.config.json").write_text(json.dumps(config))
    done = flowscope("compile", "a.ff.ts", "--config-env", "prod", "--out", "-")
    assert list(json.loads(done.stdout)["properties"]["connectionReferences"]) == ["prod_teams"]
    assert "warning:" in done.stderr
    assert "Nope" in done.stderr


@pytest.mark.parametrize("command", ["compile", "generate-dsl"])
def test_the_input_is_never_overwritten(flowscope, tmp_path, command):
    shutil.copy(EXPORT, tmp_path / "clientdata.json")
    (tmp_path / "linked.json").hardlink_to(tmp_path / "clientdata.json")
    for out in (tmp_path / "clientdata.json", "missing/../clientdata.json", "linked.json"):
        assert flowscope(command, "clientdata.json", "--out", out).returncode == 2
    assert (tmp_path / "clientdata.json").read_bytes() == EXPORT.read_bytes()


@pytest.mark.parametrize("command", [["compile"], ["mocks", "--force"]])
def test_another_flow_of_the_same_folder_is_not_overwritten(flowscope, tmp_path, command):
    write_files(tmp_path, {f"Workflows/{name}.json": definition({}) for name in "AB"})
    assert flowscope(*command, ".", "--flow", "A", "--out", "Workflows/B.json").returncode == 2
    assert json.loads((tmp_path / "Workflows/B.json").read_text()) == definition({})


@pytest.mark.parametrize("command", ["compile", "generate-dsl", "validate", "list"])
def test_another_commands_option_is_ignored_and_a_misspelt_one_refused(flowscope, command):
    assert flowscope(command, "--verbose", EXPORT, "--dv-url", "x", "--param", "a=1", "--param", "b=2").returncode == 0
    done = flowscope(command, EXPORT, "--hepl")
    assert (done.returncode, "mean '--help'" in done.stderr) == (2, True)


def compiled(flowscope, tmp_path, body):
    (tmp_path / "a.ff.ts").write_text(source_of(body).text)
    done = flowscope("compile", "a.ff.ts", "--out", "-")
    return json.loads(done.stdout)["properties"]["definition"]["actions"], done.stderr


def test_compile_writes_the_clouds_names_and_tells_of_missing_references(flowscope, tmp_path):
    actions, said = compiled(
        flowscope,
        tmp_path,
        """await ctx.connectors.dataverse.ListRows('Rows', { entitySetName: 'accounts', top: 5 });
        await ctx.connectors.office365.sendEmail('Mail', { to: 'a@example.com', subject: 's', body: 'b' });
        await ctx.connectors.sharepoint.CreateItem('Add', { siteUrl: 'u', listId: 'l', fields: { Title: 't' } });""",
    )
    calls = [(each["inputs"]["host"]["operationId"], *each["inputs"]["parameters"]) for each in actions.values()]
    assert calls == [
        ("ListRecords", "entityName", "$top"),
        ("SendEmailV2", "emailMessage/To", "emailMessage/Subject", "emailMessage/Body"),
        ("PostItem", "table", "dataset", "item/Title"),
    ]
    assert re.findall(r"\[([a-z-]+)\]\n", said) == ["missing-connection"] * 3


def test_compile_keeps_the_clouds_other_ids_and_tells_of_what_the_cloud_lacks(flowscope, tmp_path):
    actions, said = compiled(
        flowscope,
        tmp_path,
        """await ctx.connectors.dataverse.ListRecordsWithOrganization('A', { organization: 'o', entityName: 'e' });
        await ctx.connectors.office365.GetEventsCalendarView('B', {});
        await ctx.connectors.office365groups.GetGroup('C', { groupId: 'g' });
        await ctx.connectors.office365.SendEmailV2('D', { to: 'a@b.c', subject: 's', body: 'b', isHtml: true });""",
    )
    written = [each["inputs"]["host"]["operationId"] for each in actions.values()]
    assert written == ["ListRecordsWithOrganization", "GetEventsCalendarView", "GetGroup", "SendEmailV2"]
    assert {*re.findall(r"\[([a-z-]+)\]\n", said)} == {"missing-connection", "local-operation", "extra-parameter"}


def test_compile_judges_a_logic_app_as_power_automate_would(flowscope, tmp_path):
    action = {"type": "Compose", "inputs": "@concat(appsetting('A'), parameters('p'))", "description": "x" * 300}
    workflow = {"definition": definition({"A": action}), "kind": "Stateful"}
    write_files(tmp_path, {"Flow/workflow.json": workflow, "parameters.json": {"p": {"value": 1}}})
    said = flowscope("compile", "Flow/workflow.json").stderr
    assert re.findall(r"\[([a-z-]+)\]\n", said) == ["logic-apps-only", "unknown-parameter", "description-too-long"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("flows/examples/*/*.ff.ts")), ids=lambda path: path.name)
def test_an_example_compiles_to_what_the_cloud_takes(path):
    assert obstacles_to_import(load_flow(path)) == []


@pytest.mark.parametrize("command", ["compile", "generate-dsl"])
def test_the_values_that_a_template_leaves_in_the_output_are_named(flowscope, tmp_path, command):
    flow = definition({"A": {"type": "Compose", "inputs": "[concat(parameters('site'), parameters('key'))]"}})
    parameters = {"site": {"defaultValue": ""}, "key": {}, "name": {"defaultValue": "f"}}
    workflow = {"type": "Microsoft.Logic/workflows", "name": "[parameters('name')]", "properties": {"definition": flow}}
    write_files(tmp_path, {"arm.json": {"parameters": parameters, "resources": [workflow]}})
    said = flowscope(command, "arm.json").stderr
    assert "from their defaults or a parameter file: site [template-value]" in said
    assert "the template parameter key has no value" in said
