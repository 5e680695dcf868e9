"""Breakpoints of every kind, and the failure filters."""

import pytest

from tests.support import running
from tests.support.flows import line_of, write_flow

LOOP = """
    let sum = 0;
    let seen = [];

    /**
     * @action Each
     */
    for (const n of [0, 1, 0, 3, 4, 5]) {
      await ctx.compose('Double', {
        twice: n * 2,
      });
      sum += n;
    }
    seen.push(sum);
"""


@pytest.fixture
def loop(editor, tmp_path):
    flow = write_flow(tmp_path, LOOP)
    editor.launch(flow, stopOnEntry=True)
    return flow


def stops(editor, expression, command="continue"):
    found = []
    while editor.move(command).get("reason", "entry") != "entry":
        found.append(editor.value(expression))
    return found


def test_a_line_snaps_to_the_action_that_it_belongs_to(editor, loop):
    lines = [line_of(loop, text) for text in ("@action Each", "twice", "});", "seen.push", "@Flow")]
    placed = editor.break_at(loop, *lines, 999)
    assert [each.get("name") for each in placed] == [
        "Each",
        "Double",
        "Double",
        "Append_to_seen",
        "Initialize_sum",
        None,
    ]
    assert "no action near line 999" in placed[-1]["message"]
    assert "not part of this run" in editor.break_at(loop.with_name("other.ff.ts"), 1)[0]["message"]
    assert "Did you mean Double?" in editor.break_on("Doubel")[0]["message"]
    locations = editor.ask("breakpointLocations", source={"path": str(loop)}, line=6, endLine=13)["breakpoints"]
    assert [each["line"] for each in locations] == [6, 11, 12]


@pytest.mark.parametrize(
    ("terms", "indexes"),
    [
        ({"condition": "n > 3"}, [4, 5]),
        ({"condition": "@equals(item(), 0)"}, [0, 2]),
        ({"hitCondition": "3"}, [2]),
        ({"hitCondition": ">= 5"}, [4, 5]),
        ({"hitCondition": "%3"}, [2, 5]),
        ({"condition": "n > 0", "hitCondition": "2"}, [3]),
    ],
)
def test_conditions_and_counts_hold_in_both_directions(editor, loop, terms, indexes):
    editor.break_on({"name": "Double", **terms})
    assert stops(editor, "@iterationIndexes('Each')") == indexes
    assert stops(editor, "@iterationIndexes('Each')", "reverseContinue") == indexes[::-1]


def test_a_condition_that_cannot_be_answered_pauses_and_says_why(editor, loop):
    for condition, reason in [("n", "not a boolean"), ("nope > 1", "nope"), ("1 / n > 0", "div()")]:
        editor.break_on({"name": "Double", "condition": condition})
        assert reason in editor.move("continue")["description"]
    assert not editor.break_on({"name": "Double", "hitCondition": "often"})[0]["verified"]


def test_a_logpoint_prints_and_goes_on(editor, loop):
    editor.break_at(
        loop, {"line": line_of(loop, "sum +="), "logMessage": "n={n} @{outputs('Double')}", "condition": "n > 3"}
    )
    assert editor.go("continue") == "terminated"
    assert editor.output.splitlines()[:2] == ['n=4 {"twice":8}', 'n=5 {"twice":10}']


def test_a_data_breakpoint_stops_after_each_real_change(editor, loop):
    editor.move("next"), editor.move("next")
    watchable = editor.ask("dataBreakpointInfo", variablesReference=editor.scope("Variables"), name="sum")
    assert editor.ask("dataBreakpointInfo", variablesReference=editor.scope("Trigger"), name="body")["dataId"] is None
    editor.ask("setDataBreakpoints", breakpoints=[{"dataId": watchable["dataId"]}])
    assert stops(editor, "sum") == [1, 4, 8, 13]
    assert stops(editor, "sum", "reverseContinue") == [13, 8, 4, 1]
    editor.ask("setDataBreakpoints", breakpoints=[{"dataId": "seen"}])
    assert stops(editor, "seen") == [[13]], "the last action's change has no next step"


HANDLED_THEN_NOT = """
    /** @action Try @type scope */
    { await ctx.compose('Caught', ctx.div(1, 0)); }
    /** @runAfter Try: Failed */
    await ctx.select('Names', [{ name: 'a' }, { title: 'b' }], ctx.item()['name']);
    await ctx.compose('Never', 1);
"""


@pytest.mark.parametrize(
    ("filters", "failures"), [([], []), (["unhandled"], ["Names"]), (["failure"], ["Caught", "Names"])]
)
def test_failure_filters(editor, tmp_path, filters, failures):
    stop, found = editor.launch(write_flow(tmp_path, HANDLED_THEN_NOT), filters=filters), []
    while stop["event"] == "stopped":
        found.append(editor.where)
        stop = editor.move("continue")
    assert found == failures


def test_a_client_that_sets_no_filters_still_sees_an_unhandled_failure(editor, tmp_path):
    editor.ask("initialize", adapterID="x")
    editor.ask("launch", program=str(write_flow(tmp_path, HANDLED_THEN_NOT)))
    editor.ask("configurationDone")
    assert (editor.halt()["reason"], editor.where) == ("exception", "Names")


def test_a_failure_stops_on_its_expression_with_its_row_in_view(editor, tmp_path):
    flow = write_flow(tmp_path, HANDLED_THEN_NOT)
    filters = editor.exchange("initialize", adapterID="x")["body"]["exceptionBreakpointFilters"]
    stop = editor.launch(flow, filters=[each["filter"] for each in filters if each["default"]])
    assert (stop["reason"], editor.stack()[0]["column"]) == ("exception", 64)
    assert editor.value("ctx.item()") == {"title": "b"}
    info = editor.ask("exceptionInfo", threadId=1)
    assert (info["exceptionId"], info["breakMode"]) == ("InvalidTemplate", "unhandled")
    assert "its keys: title" in info["details"]["stackTrace"]
    assert (editor.go("stepBack"), editor.stop["reason"]) == ("Names", "step")
    assert editor.move("continue")["reason"] == "exception"


def test_a_run_that_a_catch_scope_fails_still_pauses_at_the_cause(editor, tmp_path):
    flow = write_flow(
        tmp_path,
        "await ctx.compose('A', ctx.div(1, 0));\n/** @runAfter A: Failed */ await ctx.terminate('End', 'Failed');",
    )
    assert (editor.launch(flow, filters=["unhandled"])["reason"], editor.where) == ("exception", "A")
    assert editor.go("continue") == "terminated"


def test_the_write_filter_pauses_only_before_what_would_really_be_written(new_editor, server, tmp_path):
    calls = "".join(
        f"await ctx.http('{verb}', {{ method: '{verb}', url: '{server.url}' }});\n" for verb in ("GET", "POST")
    )
    flow, editor = write_flow(tmp_path, calls), new_editor()
    assert (editor.launch(flow, filters=["write"])["reason"], editor.where) == ("write", "POST")
    assert editor.go("stepBack") == "GET"
    assert editor.move("continue")["reason"] == "write"
    assert [request.method for request in server.requests] == ["GET"]
    assert editor.go("continue") == "terminated"
    assert new_editor().launch(flow, filters=["write"])["event"] == "terminated", "a replayed write is no live write"
    assert len(server.requests) == 2


def test_a_write_that_is_made_up_is_not_stopped_at(editor, tmp_path, server):
    actions = {name: running.http(f"{server.url}/{name}", "POST") for name in ("Made_up", "Real")}
    stop = editor.launch(running.write_flow(tmp_path, actions), autoMock=True, live=["Real"], filters=["write"])
    assert (stop["reason"], editor.stack()[0]["name"], server.requests) == ("write", "Real", [])
