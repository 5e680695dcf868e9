"""The picture as a debugger's client gets it."""

import json

from tests.support import running
from tests.support.exports import definition, in_sequence, write_files, write_zip
from tests.support.flows import EXAMPLES, line_of, write_flow
from tests.support.saved_runs import cloud_run, ran

LOOP = """
    await ctx.compose('First', 1);
    /** @action Each */
    for (const n of ctx.range(0, 1000)) {
      await ctx.compose('Half', ctx.div(10, ctx.sub(n, 3)));
    }
"""


def picture(editor, **arguments):
    return editor.ask("flowscope/picture", **arguments)


def iterations_in(drawn):
    return [frame["index"] for frame in drawn["run"]["root"]["results"]["act_2"]["frames"]]


def test_a_file_is_drawn_without_running_it(editor, tmp_path):
    def after(**earlier):
        return {"type": "Compose", "inputs": 1, "runAfter": earlier}

    actions = {"Join": after(Left=["Succeeded"], Right=["FAILED"]), "Left": after(), "Right": after()}
    actions |= {"Hen": after(Egg=["Succeeded"]), "Egg": after(Hen=["Succeeded"])}
    path = write_files(tmp_path, {"flow.json": definition(actions)}) / "flow.json"
    drawn = picture(editor, file=str(path))
    [flow] = drawn["flows"]
    branches = [([each["name"] for each in branch["actions"]], branch["after"]) for branch in flow["body"]["branches"]]
    assert branches == [(["Left"], []), (["Right"], []), (["Join"], [0, 1]), (["Hen"], []), (["Egg"], [])]
    join = flow["body"]["branches"][2]["actions"][0]
    assert (join["runAfter"], join["line"]) == ({"act_3": ["Failed"]}, line_of(path, '"Join"'))
    assert flow["source"]["path"] == str(path)
    assert "run" not in drawn


def test_a_file_with_errors_is_drawn_as_far_as_it_can_be(editor, tmp_path):
    drawn = picture(editor, file=str(write_flow(tmp_path, "await ctx.compose('Good', 1);\nawait ctx.compose(;")))
    assert drawn["flows"][0]["body"]["branches"][0]["actions"][0]["name"] == "Good"
    assert drawn["problem"].startswith("Line 6")


def test_a_container_needs_a_choice(editor, tmp_path):
    flows = {f"{name}/workflow.json": {"definition": definition({})} for name in ("One", "Two")}
    path = str(write_zip(tmp_path / "both.zip", flows))
    assert "holds 2 flows" in editor.refusal("flowscope/picture", file=path)
    assert picture(editor, file=path, flow="Two")["flows"][0]["name"] == "Two"
    assert "No flow is being debugged" in editor.refusal("flowscope/picture")


def test_a_stop_brings_only_the_iterations_on_view(editor, tmp_path):
    editor.launch(write_flow(tmp_path, LOOP), actions=[{"name": "Half", "hitCondition": "501"}])
    drawn = picture(editor)
    assert drawn["position"] == {"step": 502, "current": 502, "moving": False}
    assert iterations_in(drawn) == [3, 499, 500]  # the first that failed, the latest that began, and this one
    assert len(json.dumps(drawn)) < 5000
    assert 77 in iterations_in(picture(editor, iterations={"1": 77}))
    assert iterations_in(picture(editor, iterations={"1": 9999})) == [3, 499, 500]
    assert len(iterations_in(picture(editor, whole=True))) == 501


def test_looking_at_another_step_does_not_move(editor, tmp_path):
    editor.launch(write_flow(tmp_path, LOOP), stopAtEnd=True)
    drawn = picture(editor, step=12)
    assert drawn["position"]["current"] == 12
    assert 10 in iterations_in(drawn)
    assert picture(editor)["position"] == {"step": 1002, "current": None, "moving": False}
    assert "not recorded" in editor.refusal("flowscope/picture", step=5000)


def test_a_child_flow_comes_with_its_own_graph_and_source(editor):
    folder = EXAMPLES / "expense-claim"
    editor.launch(folder / "expense-claim.ff.ts", triggerPayload="payload.json", actions=["Check_policy"])
    editor.move("stepIn")
    names = [flow["source"]["name"] for flow in picture(editor)["flows"]]
    assert names == ["expense-claim.ff.ts", "expense-policy.ff.ts"]


def test_a_held_write_shows_its_request_without_its_credentials(editor, tmp_path, server):
    request = {"method": "POST", "url": server.url, "headers": {"Authorization": "Bearer open-sesame"}, "body": "hello"}
    editor.launch(write_flow(tmp_path, f"await ctx.http('Send', {json.dumps(request)});"), filters=["write"])
    drawn = picture(editor)
    assert "live write" in drawn["position"]["held"]
    assert json.loads(drawn["run"]["values"][drawn["run"]["root"]["results"]["act_1"]["inputs"]])["body"] == "hello"
    assert "open-sesame" not in json.dumps(drawn)


def test_a_card_is_explained_only_as_far_as_was_known(editor, tmp_path):
    editor.launch(write_flow(tmp_path, LOOP), stopAtEnd=True)
    assert "divi" in editor.ask("flowscope/explainCard", id="act_3", step=5)["failure"]["message"].lower()
    assert editor.ask("flowscope/explainCard", id="act_3", step=5, at=5)["summary"] == "Half is about to run."
    assert "no act_1 at step 5" in editor.refusal("flowscope/explainCard", id="act_1", step=5)


def test_a_part_of_a_value_is_traced_unless_it_is_secured(editor, tmp_path):
    secure = {"runtimeConfiguration": {"secureData": {"properties": ["inputs"]}}}
    actions = {
        "Source": {"type": "Compose", "inputs": {"a": 1, "b": 2}},
        "Copy": {"type": "Compose", "inputs": {"rows": ["@outputs('Source')['b']"]}},
        "Hidden": {"type": "Compose", "inputs": {"pin": 97531}, **secure},
    }
    editor.launch(write_files(tmp_path, {"flow.json": definition(in_sequence(actions))}) / "flow.json", stopAtEnd=True)
    for side in ("inputs", "outputs"):
        chain = editor.ask("flowscope/explainCard", id="act_2", step=1, side=side, path=["rows", 0])["chain"]
        assert (chain[-1]["action"], chain[-1]["value"]) == ("Source", "2")
        assert editor.ask("flowscope/explainCard", id="act_2", step=1, side=side, path=["none", 7])["chain"]
    for question in ({}, {"side": "inputs", "path": ["pin"]}, {"side": "outputs", "path": ["pin"]}):
        assert "97531" not in json.dumps(editor.ask("flowscope/explainCard", id="act_3", step=2, **question))


def test_a_condition_shows_each_test_with_both_sides(editor, tmp_path):
    test = "@and(greater(triggerBody().total, 5), not(equals(triggerBody().kind, 'rush')))"
    flow = running.write_flow(tmp_path, {"Check": {"type": "If", "expression": test, "actions": {}}})
    editor.launch(flow, triggerPayload={"total": 9, "kind": "rush"}, stopAtEnd=True)
    [check] = [each for each in picture(editor)["run"]["root"]["results"].values() if "compared" in each]
    assert [([side["value"] for side in each["sides"]], each["holds"]) for each in check["compared"]] == [
        (["9", "5"], True),
        (['"rush"', '"rush"'], False),
    ]


def test_a_fix_on_a_saved_run_marks_what_now_ends_otherwise(editor, tmp_path):
    failed = ran("Share", 1, status="Failed", code="InvalidTemplate")
    saved = cloud_run(tmp_path, {"Share": running.compose("@div(1, 0)")}, [failed], status="Failed")
    editor.launch(running.write_flow(tmp_path, {"Share": running.compose(1)}), replay=str(saved), stopAtEnd=True)
    assert '{"what": "status", "cloud": "Failed", "local": "Succeeded"}' in json.dumps(picture(editor))
