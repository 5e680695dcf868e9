import re
import runpy
import subprocess
import sys

import pytest

from dsl.connectors import CONNECTORS, MODULES, connector_of, operations_of, table_of, writes
from dsl.connectors.binding import bind, connector_calls
from dsl.connectors.permissions import scopes_of
from dsl.model import Flow
from dsl.source import Source
from tests.support.process import ROOT

ENTRIES = [(connector, entry) for connector in MODULES for entry in operations_of(connector)]
LOOKED_UP = "@parameters('$connections')['{}']['connectionId']"


def flow_with(inputs, parameters=None, **more):
    actions = {"Call": {"type": "ApiConnection", "inputs": inputs}}
    return Flow("Test", Source("test.json", ""), {"actions": actions, "parameters": parameters or {}}, **more)


@pytest.mark.parametrize(
    ("host", "around"),
    [
        ({"apiId": "/providers/Microsoft.PowerApps/apis/shared_office365", "connectionName": "other"}, {}),
        ({"apiId": "", "connectionName": "shared_office365_1"}, {}),
        ({"connectionName": "mail"}, {"connection_references": {"mail": {"api": {"name": "shared_office365"}}}}),
        ({"connection": {"name": LOOKED_UP.format("office365-2")}}, {}),
        (
            {"connection": {"name": "@json(triggerOutputs().headers['X'])['$connections']['shared_office365']['id']"}},
            {},
        ),
        (
            {"connection": {"name": LOOKED_UP.format("mail")}},
            {"parameter_values": {"$connections": {"mail": {"id": "/subscriptions/1/managedApis/office365"}}}},
        ),
        (
            {"connection": {"name": LOOKED_UP.format("office365")}},
            {"parameters": {"$connections": {"defaultValue": {"office365": {"id": "[concat(a(), '/office365')]"}}}}},
        ),
        ({"connection": {"name": "@variables('c')"}, "api": {"runtimeUrl": "https://example.com/apim/office365"}}, {}),
        ({"apiId": "/providers/Microsoft.PowerApps/apis/Shared_Office365/"}, {}),
        (
            {"connection": {"name": LOOKED_UP.format("mail").replace("$c", "$C")}},
            {"parameter_values": {"$connections": {"Mail": {"id": "/subscriptions/1/managedApis/Office365"}}}},
        ),
        ({"connection": {"referenceName": "office365_#workflowname#"}}, {}),
    ],
)
def test_every_way_to_name_a_connection(host, around):
    flow = flow_with({"host": host}, **around)
    assert connector_of(flow.actions[0], flow) == "office365"


@pytest.mark.parametrize("inputs", [None, "text", {"host": 3}, {"host": {"connection": {"name": ["x"]}}, "path": 1}])
def test_a_malformed_action_names_no_connector(inputs):
    assert [(name, call) for _, name, call in connector_calls(flow_with(inputs))] == [("unknown", None)]


def test_an_older_path_is_told_without_evaluating_it():
    path = "/datasets/@{encodeURIComponent('https://a/b')}/tables/@{variables('x')}/items"
    flow = flow_with({"host": {"connectionName": "shared_sharepointonline"}, "method": "post", "path": path})
    assert [call.operation.name for _, _, call in connector_calls(flow)] == ["PostItem"]


@pytest.mark.parametrize(
    ("connector", "operation", "inputs", "expected"),
    [
        ("sharepointonline", "GetItems", {}, False),
        ("sharepointonline", "CreateItem", {}, True),
        ("sharepointonline", "HttpRequest", {"parameters/method": "GET"}, False),
        ("sharepointonline", "HttpRequest", {"parameters/method": "POST"}, True),
        (
            "sharepointonline",
            "",
            {"method": "post", "path": "/datasets/a/httprequest", "body": {"method": "GET"}},
            False,
        ),
        ("teams", "HttpRequest", {"Method": "delete"}, True),
        ("teams", "", {"method": "post", "path": "/v1.0/teams/listmembers/threadType/channel"}, False),
        ("approvals", "StartAndWaitForAnApproval", {}, True),
        ("sql", "", {"method": "get", "path": "/tables"}, False),
        ("sql", "", {"path": "/tables"}, True),
    ],
)
def test_what_writes(connector, operation, inputs, expected):
    assert writes(connector, operation, inputs) is expected


def test_every_name_alias_and_older_path_reaches_its_own_entry():
    for connector, entry in ENTRIES:
        for name in (entry.name, *entry.other_ids, *entry.aliases):
            assert bind(connector, name, {}).operation is entry, name
        for route in entry.routes:
            method, path = re.sub(r"\{[^}]+\}", "x", route).split(" ", 1)
            assert bind(connector, "", {"method": method, "path": path}).operation is entry, route


def test_entries_use_only_their_own_parameters_and_have_scopes():
    for connector, entry in ENTRIES:
        declared = {parameter.name for parameter in entry.parameters}
        assert set(re.findall(r"\{([\w/$]+)[|}]", f"{entry.rest} {entry.send}")) <= declared, entry.name
        assert entry.scopes or table_of(connector).scopes or not entry.live, entry.name


@pytest.mark.parametrize(
    ("connector", "path", "name", "value"),
    [
        ("onedriveforbusiness", "GET /datasets/default/files/b%2521abc.01X", "id", "b!abc.01X"),
        ("office365", "GET /datasets/calendars/v3/tables/c/items/AAMk%253D", "id", "AAMk="),
        ("office365", "GET /v2/Mail/50%2541", "messageId", "50%41"),
        ("excelonlinebusiness", "GET /drives/d/files/f/tables/t/items/a%2540b.com", "id", "a@b.com"),
        ("sharepointonline", "PUT /datasets/s/files/a%25252fb", "id", "a%2fb"),
        ("sharepointonline", "GET /datasets/s/files/a%25252fb", "id", "a%252fb"),
    ],
)
def test_a_path_is_decoded_as_often_as_the_designer_encodes_it(connector, path, name, value):
    method, path = path.split()
    assert bind(connector, "", {"method": method, "path": path}).arguments[name] == value


@pytest.mark.parametrize(
    ("connector", "operation", "inputs", "scope", "is_needed"),
    [
        ("office365groups", "ListGroupMembers", {}, "User.ReadBasic.All", True),
        ("sharepointonline", "GetItems", {}, "AllSites.Write", False),
        ("sharepointonline", "HttpRequest", {"method": "get", "uri": "_api/web"}, "AllSites.Read", True),
        ("onedriveforbusiness", "GetFileContent", {}, "Files.Read", True),
        ("teams", "GetTags", {}, "TeamworkTag.Read", True),
        ("sharepointonline", "GrantAccess", {}, "AllSites.FullControl", True),
        ("sharepointonline", "HttpRequest", {"uri": "_api/web/breakRoleInheritance()"}, "AllSites.FullControl", True),
        ("sharepointonline", "HttpRequest", {"uri": "_api/web"}, "AllSites.FullControl", False),
        ("teams", "PostMessageToConversation", {"messageBody": "<at>a@example.com</at>"}, "User.ReadBasic.All", True),
        ("teams", "PostMessageToConversation", {"messageBody": "Hi"}, "User.ReadBasic.All", False),
    ],
)
def test_the_permissions_of_a_call(connector, operation, inputs, scope, is_needed):
    assert (scope in scopes_of(bind(connector, operation, inputs))) is is_needed


def test_binding_leaves_the_flows_values_alone():
    item = {"Status": {"Value": "Open"}}
    call = bind("sharepointonline", "PostItem", {"item": item, "item/Status/Id": 1})
    assert (call.arguments["item"], item) == ({"Status": {"Value": "Open", "Id": 1}}, {"Status": {"Value": "Open"}})


def test_every_name_in_source_has_operations():
    assert all(map(operations_of, CONNECTORS))


def test_asking_about_one_connector_loads_no_other():
    script = "import sys, dsl.connectors as c; c.writes('teams', 'GetTeam', {}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {f"dsl.connectors.{module}" for module in MODULES.values()} & set(loaded) == {"dsl.connectors.teams"}


def test_the_docs_list_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "make_connectors.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["render"](), "run python docs/make_connectors.py"
