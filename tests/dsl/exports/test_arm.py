import json

import pytest

from dsl.loading import load_flows
from flow_base.errors import LimitError
from tests.support.exports import definition, write_files

PARAMETERS = {
    "name": {"type": "string", "defaultValue": "orders"},
    "Size": {"type": "int", "defaultValue": 5},
    "derived": {"type": "string", "defaultValue": "[toUpper(parameters('name'))]"},
    "tenant": {"type": "string"},
}
VARIABLES = {"quote": "'", "hosts": {"all": ["a", "[parameters('name')]"]}, "loop": "[variables('loop')]"}


def workflow(inputs, name="[parameters('name')]", **properties):
    actions = {"A": {"type": "Compose", "inputs": inputs}}
    properties["definition"] = definition(actions)
    return {"type": "Microsoft.Logic/workflows", "name": name, "properties": properties}


def load(tmp_path, *resources, beside=None, **more):
    template = {"parameters": PARAMETERS, "variables": VARIABLES, "resources": resources, **more}
    return load_flows(write_files(tmp_path, {"deploy.json": json.dumps(template), **(beside or {})}) / "deploy.json")


@pytest.mark.parametrize(
    ("written", "value", "warning"),
    [
        ("[parameters('size')]", 5, None),
        ("[parameters('derived')]", "ORDERS", None),
        ("[variables('hosts').all[1]]", "orders", None),
        (
            "[concat('@{string(', variables('quote'), parameters('Size'), variables('quote'), ')}')]",
            "@{string('5')}",
            None,
        ),
        ("[concat(variables('hosts').all, createArray(1))]", ["a", "orders", 1], None),
        ("[format('{0}-{{{1}}}', 'a', 2)]", "a-{2}", None),
        ("[if(equals(1, 2), reference('x'), replace('a-b', '-', '_'))]", "a_b", None),
        (
            "[resourceId('s', 'g', 'A.B/c/d', 'x', 'y')]",
            "/subscriptions/s/resourceGroups/g/providers/A.B/c/x/d/y",
            None,
        ),
        ("[concat('app-', take(uniqueString(resourceGroup().id), 13))]", "app-<unique>", None),
        ("[join(skip(split('a,b;c', createArray(',', ';')), 1), padLeft(7, 3, '0'))]", "b007c", None),
        ("[createArray(div(-7, 2), mod(-7, 2), mul(2, 3), indexOf('ab', 'B'))]", [-3, -1, 6, 1], None),
        ("[and(bool('True'), less(1, 2), startsWith('Prod', 'pr'))]", True, None),
        ("[subscriptionResourceId('s', 'A.B/c', 'x')]", "/subscriptions/s/providers/A.B/c/x", None),
        ("[subscriptionResourceId('A.B/c', 'x')]", "/subscriptions/<subscription>/providers/A.B/c/x", None),
        ("[createArray(contains(variables('hosts'), 'ALL'), contains('all', 'A'))]", [True, False], None),
        (
            """[union(json('{"a": {"x": 1}, "b": [1]}'), json('{"a": {"y": 2}, "b": [2]}'))]""",
            {"a": {"x": 1, "y": 2}, "b": [2]},
            None,
        ),
        ("[string(createArray('é'))]", '["é"]', None),
        ("[json(resourceGroup().name)]", "[json(resourceGroup().name)]", "cannot take these arguments"),
        ("[concat('a', null())]", "[concat('a', null())]", "cannot take these arguments"),
        ("[createObject(1, 2).a]", "[createObject(1, 2).a]", "cannot take these arguments"),
        ("[union(createArray(1, 2), createArray(2, 3))]", [1, 2, 3], None),
        ("[union(createObject('a', 1, 'b', 1), createObject('b', 2))]", {"a": 1, "b": 2}, None),
        ("[div(1, 0)]", "[div(1, 0)]", "cannot take these arguments"),
        ("[format('{0:D3}', 1)]", "[format('{0:D3}', 1)]", "cannot take these arguments"),
        ("[resourceGroup().location]", "<location>", None),
        ({"[parameters('name')]": "[[text]"}, {"orders": "[text]"}, None),
        ("[1] and more", "[1] and more", None),
        ("[concat('t/', parameters('tenant'))]", "t/<tenant>", "parameter tenant has no value"),
        ("[listKeys('x', 'y').key]", "[listKeys('x', 'y').key]", "does not evaluate listKeys()"),
        ("[concat(]", "[concat(]", "ends too early"),
        ("[toLower(1)]", "[toLower(1)]", "cannot take these arguments"),
        ("[variables('loop')]", "[variables('loop')]", "depends on itself"),
    ],
)
def test_template_expressions(tmp_path, written, value, warning):
    (flow,) = load(tmp_path, workflow(written))
    assert flow.actions[0].setting("inputs") == value
    warnings = [each for each in flow.diagnostics if each.severity == "warning"]
    assert [warning in each.message for each in warnings] == ([True] if warning else [])
    assert all(written in each.span.text for each in warnings)


def test_parameter_values_come_from_the_template_and_the_file_beside_it(tmp_path):
    resource = workflow(
        1, parameters={"n": {"value": "[parameters('Size')]"}, "t": {"value": "[parameters('tenant')]"}}
    )
    assert load(tmp_path, resource)[0].parameter_values == {"n": 5}
    beside = {"deploy.parameters.json": {"parameters": {"tenant": {"value": "acme"}, "Size": {"value": None}}}}
    assert load(tmp_path, resource, beside=beside)[0].parameter_values == {"n": 5, "t": "acme"}


def test_workflows_are_found_in_nested_deployments_and_among_other_resources(tmp_path):
    properties = {
        "expressionEvaluationOptions": {"scope": "inner"},
        "parameters": {"name": {"value": "[parameters('derived')]"}},
        "template": {"parameters": {"name": {}}, "resources": {"inner": workflow("[parameters('name')]")}},
    }
    nested = {"type": "Microsoft.Resources/deployments", "properties": properties}
    flows = load(tmp_path, {"type": "Microsoft.Web/connections"}, workflow(1, "first"), nested)
    assert [(flow.name, flow.actions[0].setting("inputs")) for flow in flows] == [("first", 1), ("ORDERS", "ORDERS")]


def test_the_properties_may_come_whole_from_a_variable(tmp_path):
    loaded = workflow("[[kept]", parameters={"n": {"value": 2}})["properties"]
    resource = {**workflow(None), "properties": "[variables('$fxv#0')]"}
    (flow,) = load(tmp_path, resource, variables={"$fxv#0": loaded})
    assert (flow.actions[0].setting("inputs"), flow.parameter_values) == ("[kept]", {"n": 2})


def test_a_string_may_run_over_several_lines(tmp_path):
    text = json.dumps({"resources": [workflow("[concat('a',BREAK 'b\\')]", "n")]}, indent=1)
    write_files(tmp_path, {"deploy.json": '// a " in a comment\n' + text.replace("BREAK", "\n\t")})
    assert load_flows(tmp_path / "deploy.json")[0].actions[0].setting("inputs") == "ab\\"


def test_variables_that_double_are_refused(tmp_path):
    doubling = {f"v{n}": f"[concat(variables('v{n + 1}'), variables('v{n + 1}'))]" for n in range(40)}
    with pytest.raises(LimitError, match=r"deploy.json:\d+:\d+: the template expands"):
        load(tmp_path, workflow("[variables('v0')]"), variables={**doubling, "v40": "x" * 10_000})
