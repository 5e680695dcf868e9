"""Each quick way gives what the general way gives."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import flowscope
from flow_engine.values.tables import csv_table, csv_table_of_objects

CELLS = st.none() | st.booleans() | st.integers() | st.text('a,"\r\n ', max_size=3) | st.sampled_from([1.5, [1], {}])
NAMES = st.sampled_from(["a", "b,", 'c"'])
CONSTANTS = {"1": 1, "0": 0, "'1'": "1", "'a'": "a", "true": True}


@given(st.lists(NAMES, unique=True), st.lists(st.dictionaries(NAMES, CELLS), max_size=4))
def test_a_table_written_by_columns_is_the_one_written_by_lines(names, objects):
    by_lines = csv_table(names, ([each.get(name) for name in names] for each in objects))
    assert csv_table_of_objects(names, objects) == by_lines


@pytest.mark.parametrize("function", ["equals", "greater", "greaterOrEquals", "less", "lessOrEquals"])
def test_comparing_with_a_constant_is_comparing_with_its_value(tmp_path, function):
    values = [0, 1, 2, 1.0, "1", "a", "A", True, False, None, [1]]
    actions = {}
    for left in range(len(values)):
        for right, constant in enumerate(CONSTANTS):
            for way, operand in (("written", constant), ("read", f"triggerBody().right[{right}]")):
                expression = f"@{function}(triggerBody().left[{left}], {operand})"
                actions[f"{way}_{left}_{right}"] = {"type": "Compose", "inputs": expression, "runAfter": {}}
    flow = tmp_path / "flow.json"
    flow.write_text(json.dumps({"triggers": {"manual": {"type": "Request"}}, "actions": actions}))
    result = flowscope.run(flow, {"left": values, "right": [*CONSTANTS.values()]})
    outcomes = [(result[name].status, result[name].outputs) for name in actions]
    assert outcomes[::2] == outcomes[1::2]
    assert {("Succeeded", True), ("Succeeded", False)} <= set(outcomes)
