"""Why picks the right subject, goes to its root, and names what went wrong there."""

import json
from contextlib import closing

import pytest

import flowscope
from flow_base.run_spec import RunSpec
from flow_engine.results.explain.why import why_action, why_run
from flow_engine.results.explain.wording import as_lines
from flow_engine.runner import Session
from tests.support.running import call_child, change, compose, declare, foreach, http, respond, secured, write_flow

UPPER = compose("@toUpper(triggerBody()?['name'])")
BROKEN = compose("@div(1, 0)")
TERMINATE = {"type": "Terminate", "inputs": {"runStatus": "Failed"}}
FINALLY = ("Succeeded", "Failed", "Skipped")


def scope(**actions):
    return {"type": "Scope", "actions": actions}


def after(earlier, action, *statuses):
    return {**action, "runAfter": {earlier: list(statuses or ["Failed"])}}


def caught(**handlers):
    return {"Try": scope(Upper=UPPER), "Catch": after("Try", scope(**handlers))}


def condition(expression, **actions):
    return {"type": "If", "expression": expression, "actions": actions}


def until(expression, **actions):
    return {"type": "Until", "expression": expression, "limit": {"count": 2}, "actions": actions}


def parse(content, **properties):
    schema = {"type": "object", "properties": {name: {"type": kind} for name, kind in properties.items()}}
    return {"type": "ParseJson", "inputs": {"content": content, "schema": schema}}


@pytest.fixture
def why(tmp_path):
    def ask(actions, payload=None, of=None):
        spec = RunSpec(file=write_flow(tmp_path, actions), payload=payload or {}, live=[], workflows_dir=tmp_path)
        if (tmp_path / "child.json").exists():
            spec = RunSpec(**{**vars(spec), "live": ["Call"]})
        with closing(Session(spec, print)) as session:
            run = session.new_run()
            list(run.events())
        answer = why_action(run.root.frame.results[run.flow.action(of)]) if of else why_run(run)
        assert len(json.dumps(answer, ensure_ascii=False).encode()) < 4096
        return {**answer, "text": "\n".join(as_lines(answer))}

    return ask


LATER = compose("@length(outputs('Next'))")
FOLLOWERS = {
    "a Catch that works": (caught(Log=compose("@result('Try')")), []),
    "a Catch, and a warning": (caught(Log=compose("@result('Try')")) | {"Odd": compose("@equals('5', 5)")}, []),
    "a Catch that is stopped at its mail": (caught(Mail=http("http://127.0.0.1/mail", "POST")), []),
    "a Catch that cancels": (caught(End={"type": "Terminate", "inputs": {"runStatus": "Cancelled"}}), []),
    "a Catch that terminates": (caught(End=TERMINATE), ["End"]),
    "a Catch that breaks": (caught(Log=compose(1), Broken=BROKEN), ["Broken"]),
    "two that break": (caught(Broken=BROKEN, Again=after("Broken", BROKEN)), ["Broken", "Again"]),
    "a null from a skipped action": (
        {"Upper": UPPER, "Next": compose([]), "Later": after("Next", LATER, *FINALLY)},
        ["Later"],
    ),
    "a null from an action that a Catch kept from running": (
        caught(Log=compose(1))
        | {"Next": after("Catch", compose([]), "Skipped"), "Later": after("Next", LATER, *FINALLY)},
        ["Later"],
    ),
    "a variable that was never initialised": (
        {
            "Upper": UPPER,
            "Init": declare("n", "integer", 1),
            "Later": after("Init", compose("@variables('n')"), *FINALLY),
        },
        ["Later"],
    ),
    "a variable that was never set": (
        {
            "Init": declare("n", "integer", 0),
            "Try": scope(Upper=UPPER, Set=change("Set", "n", 2)),
            "Later": after("Try", compose("@div(1, variables('n'))"), *FINALLY),
        },
        ["Later"],
    ),
    "an Until whose condition breaks": (
        {"Poll": until("@greater(length(outputs('Next')), 0)", Upper=UPPER, Next=compose([]))},
        ["Poll"],
    ),
    "an Until that gives up": (
        {"Poll": {**until("@false", Upper=UPPER), "operationOptions": "FailWhenLimitsReached"}},
        ["Poll"],
    ),
}


@pytest.mark.parametrize("name", FOLLOWERS)
def test_it_leads_with_the_first_failure(why, name):
    actions, led_to = FOLLOWERS[name]
    answer = why(actions)
    assert answer["summary"].startswith("Upper failed")
    assert "the object has no 'name'" in answer["summary"]
    assert [each["action"] for each in answer.get("ledTo", ())] == led_to


@pytest.mark.parametrize("statuses", [("Succeeded", "Failed"), FINALLY, ("Succeeded", "Skipped")])
def test_a_failure_that_would_have_happened_anyway_is_its_own_subject(why, statuses):
    earlier = "Try" if "Failed" in statuses else "Catch"
    answer = why(caught(Log=compose(1)) | {"Broken": after(earlier, BROKEN, *statuses)})
    assert answer["failure"]["action"] == "Broken"
    assert "also failed: Upper" in answer["text"]


@pytest.mark.parametrize("status", [200, 500])
def test_it_enters_the_child_flow_whose_catch_answered(why, tmp_path, status):
    write_flow(tmp_path, caught(Sorry=respond({}, status)), "child")
    answer = why({"Call": call_child("child", {}), "Use": compose("@length(body('Call')?['rows'])")})
    assert (answer["failure"]["action"], answer["failure"]["flow"]) == ("Upper", "child")


def test_an_action_that_is_asked_about_stays_the_subject(why):
    answer = why(caught(Broken=BROKEN), of="Broken")
    assert (answer["failure"]["action"], answer["followsFrom"]["action"]) == ("Broken", "Upper")


def test_the_result_lists_each_handled_failure_once_and_not_the_fatal_one(tmp_path):
    loop = foreach("@createArray(1, 2, 3)", caught(Log=compose(1)))
    result = flowscope.run(write_flow(tmp_path, {"Each": loop, "Last": foreach([1, 2], {"Broken": BROKEN})}))
    assert result.failure.action == "Broken"
    assert [each.action for each in result.handled_failures] == ["Upper"]
    assert result.json["handledFailures"][0]["count"] == 3
    assert "handledFailures" not in flowscope.run(write_flow(tmp_path, {"Upper": UPPER})).json


def test_the_terminal_shows_a_handled_failure(tmp_path, flowscope):
    done = flowscope("run", write_flow(tmp_path, caught(Log=compose("@result('Try')"))), "--pretty")
    assert "Handled: Upper failed. toUpper()" in done.stdout


def expression(kind, **inputs):
    return {"type": "Expression", "kind": kind, "inputs": inputs}


@pytest.mark.parametrize(
    "action",
    [
        compose("@substring(outputs('Clean'), 0, 3)"),
        condition({"greater": ["@{length(outputs('Clean'))}", 0]}),
        expression("Substring", text="@outputs('Clean')", startingPosition=0, length=3),
        expression("AddToTime", baseTime="@outputs('Clean')", interval=1, timeUnit="Day"),
        compose("@triggerBody()['codes'][outputs('Clean')]"),
        compose("@length(if(equals(outputs('Clean'), 'long'), 'yes', null))"),
        {"type": "Wait", "inputs": {"until": {"timestamp": "@outputs('Clean')"}}},
    ],
    ids=lambda action: json.dumps(action)[:70],
)
def test_each_operand_that_came_from_data_is_traced(why, action):
    answer = why({"Clean": compose("@trim(triggerBody()['code'])"), "Use": action}, {"code": " a ", "codes": {}})
    assert answer["failure"]["action"] == "Use"
    assert 'body.code in the trigger\'s payload: " a "' in answer["text"]


def test_a_condition_gives_the_values_that_it_compared(why):
    test = {"and": [{"greater": ["@triggerBody()['total']", "@triggerBody()['limit']"]}, {"equals": [1, 1]}]}
    text = why({"Check": condition(test, End=TERMINATE)}, {"total": 12, "limit": 10})["text"]
    assert "Check decided on and(greater(triggerBody()['total'], triggerBody()['limit']), equals(1, 1)): true" in text
    assert "triggerBody()['total'] = 12" in text
    assert "triggerBody()['limit'] = 10" in text


DATA = {"n": 7, "even": 8, "empty": "", "none": None, "lines": "a\nb", "escaped": r"a\nb", "due": "45123"}


@pytest.mark.parametrize(
    ("made", "used", "trap"),
    [
        ("@div(DATA['n'], 10)", "@div(1, MADE)", "drops the remainder, here of 7 by 10"),
        ("@sub(div(DATA['even'], 2), 4)", "@div(1, MADE)", None),
        ("@coalesce(DATA['none'], DATA['empty'], '1')", "@int(MADE)", "took the empty text"),
        ("@coalesce(DATA['none'], '')", "@int(MADE)", None),
        (r"@split(DATA['lines'], '\n')", "@MADE[1]", "decodeUriComponent('%0A')"),
        (r"@split(DATA['escaped'], '\n')", "@MADE[2]", None),
        ("@{DATA['n']}", "@add(MADE, 1)", "always makes text, here of a number"),
        ("@{DATA['n']}", "@greater(MADE, 1)", "always makes text"),
        ("@{DATA['n']}", "@equals(MADE, 7)", "always makes text"),
        ("@{DATA['n']}", "@substring(MADE, 0, 3)", None),
        ("@DATA['due']", "@formatDateTime(MADE, 'd')", "serial number for 2023-07-16"),
        ("@DATA['lines']", "@formatDateTime(MADE, 'd')", None),
    ],
)
def test_a_classic_trap_is_named_only_where_it_is_the_cause(why, made, used, trap):
    made, used = made.replace("DATA", "triggerBody()"), used.replace("MADE", "outputs('Make')")
    answer = why({"Make": compose(made), "Use": compose(used)}, DATA)
    assert (answer.get("failure") or answer["warning"])["action"] == "Use"
    if trap:
        assert trap in answer["summary"]
    else:
        assert '"trap"' not in json.dumps(answer)


def test_every_loop_is_named_and_people_count_from_one(why):
    inner = foreach("@item()", {"Half": compose("@div(1, item())")})
    answer = why({"Rows": foreach("@triggerBody()", {"Cells": inner})}, [[1], [1, 1, 0]])
    assert answer["summary"] == "Half failed in iteration 3 of Cells, in iteration 2 of Rows."
    assert [(each["loop"], each["index"]) for each in answer["failure"]["iterations"]] == [("Rows", 1), ("Cells", 2)]
    assert "item 3 of Cells" in answer["text"]


def test_parse_json_lists_its_errors_up_to_a_bound(why):
    names = [f"field{number}" for number in range(14)]
    action = parse("@triggerBody()", **dict.fromkeys(names, "string"))
    answer = why({"Parse": action}, dict.fromkeys(names))
    assert [line.partition(":")[0] for line in answer["failure"]["schemaErrors"]] == names[:10]
    assert "and 4 more" in answer["text"]
    assert "body.field1 is null in the trigger's payload" in answer["text"]
    assert "schemaErrors" not in why({"Parse": action | secured("inputs")}, dict.fromkeys(names))["failure"]


def test_content_that_is_text_is_traced_whole(why):
    answer = why({"Parse": parse("@triggerBody()['text']", id="string")}, {"text": '{"id": 1}'})
    assert """body.text in the trigger's payload: "{""" in answer["text"]


@pytest.mark.parametrize("action", [http("/relative"), foreach({"a": 1}, {})])
def test_a_constant_is_not_shown_as_equal_to_itself(why, action):
    answer = why({"Bad": action})
    assert answer["failure"]["operands"] == []
    assert " = " not in answer["text"]
