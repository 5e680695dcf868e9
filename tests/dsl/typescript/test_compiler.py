import json
import random
import re
from pathlib import Path

import pytest
import yaml

from dsl.clientdata import to_clientdata
from dsl.diagnostics import CompileError
from dsl.expression.nodes import walk
from dsl.expression.printer import format_value
from dsl.located import plain, tree_of
from dsl.source import Source
from dsl.typescript.compiler import compile_leniently, compile_source
from tests.support.typescript import flow_of, source_of

HERE = Path(__file__).parent
VALUES, ACTIONS, TRIGGERS = (
    yaml.safe_load((HERE / "cases" / f"{name}.yaml").read_text(encoding="utf-8"))
    for name in ("values", "actions", "triggers")
)
MARKER = re.compile(r"//! (\S+) (.*?)(?= //!|$)")


def typed(value):
    """So that true, 1 and 1.0 differ."""
    return json.dumps(value, sort_keys=True, indent=1)


@pytest.mark.parametrize(("written", "wanted"), [case for topic in VALUES.values() for case in topic.items()], ids=str)
def test_value(written, wanted):
    value = flow_of(f"let n = 1, s = 'a'; await ctx.compose('It', {written});").action("It").definition["inputs"]
    assert typed(value) == typed(wanted)
    if "@{s}" not in written and "@#" not in written:  # the attached tree says what the text says
        assert format_value(tree_of(value)) == format_value(tree_of(plain(value)))


@pytest.mark.parametrize("written", [each for topic in VALUES.values() for each in topic if "ctx." in each], ids=str)
def test_an_idiom_compiles_as_its_parts_do(written):
    """The scanner takes `ctx.name(` as one token, but not once it has a space in it."""
    spellings = (written, re.sub(r"\bctx\.(?=\w+\()", "ctx .", written).replace("?.['", "?.[ '"))
    joined, apart = (flow_of(f"let n = 1, s = 'a'; await ctx.compose('It', {each});") for each in spellings)
    assert typed(joined.definition) == typed(apart.definition)


def test_a_property_called_ctx_is_not_the_context():
    flow = flow_of("await ctx.compose('It', ctx.triggerBody(). ctx.trim());")
    assert flow.action("It").definition["inputs"] == "@trim(triggerBody().ctx)"


@pytest.mark.parametrize("case", ACTIONS, ids=lambda case: case["name"])
def test_actions(case):
    actions = flow_of(case["body"], case.get("members", "")).definition["actions"]
    assert list(actions) == list(case["actions"])
    for name, wanted in case["actions"].items():
        assert typed({key: actions[name].get(key) for key in wanted or ()}) == typed(wanted or {}), name


@pytest.mark.parametrize(("written", "wanted"), TRIGGERS.items(), ids=range(len(TRIGGERS)))
def test_trigger(written, wanted):
    assert flow_of(trigger=written).definition["triggers"] == wanted


@pytest.mark.parametrize("path", sorted(HERE.glob("mistakes/*.ff.ts")), ids=lambda path: path.name)
def test_mistakes_are_reported_where_they_are_marked(path):
    lines = path.read_text(encoding="utf-8").split("\n")
    wanted = [(number, *marker) for number, line in enumerate(lines, 1) for marker in MARKER.findall(line)]
    diagnostics = compile_leniently(Source(path.name, "\n".join(lines))).diagnostics
    assert sorted((each.span.line, each.code, each.span.text) for each in diagnostics) == sorted(wanted)
    assert all(each.hint for each in diagnostics)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_only_the_flow_is_read_from_a_file_full_of_typescript(saved):
    flow = compile_source(Source("a.ff.ts", saved((HERE / "cases/surroundings.ff.ts").read_text(encoding="utf-8"))))
    clientdata = to_clientdata(flow)
    definition = clientdata["properties"]["definition"]
    assert (flow.name, flow.workflow_id, flow.diagnostics) == ("Real", "id-1", [])
    assert (definition["description"], definition["metadata"]) == ("The file's own note.", {"by": "sales"})
    assert (definition["contentVersion"], clientdata["schemaVersion"]) == ("2.0.0.0", "3")
    assert list(definition["parameters"]) == ["Region", "$connections", "$authentication"]
    assert definition["parameters"]["Region"] == {"defaultValue": "north", "type": "String"}
    assert definition["actions"]["Only"]["metadata"] == {"operationMetadataId": "guid-1"}
    assert clientdata["properties"]["connectionReferences"] == {
        "mail": {"runtimeSource": "embedded", "connection": {"name": "c1"}, "api": {"name": "shared_office365"}}
    }


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "missing-flow"),
        ("class A {}", "missing-flow"),
        ("@Flow() class A { @Action() run() {} }", "missing-method"),
        ("@Flow() class A { @HttpTrigger() go() {} }", "missing-method"),
        ("@Flow() class A { @HttpTrigger() go() {} @Action() run() { }", "syntax-error"),
    ],
)
def test_a_file_needs_a_class_a_trigger_and_a_body(text, code):
    with pytest.raises(CompileError) as raised:
        compile_source(Source("a.ff.ts", text))
    assert [each.code for each in raised.value.diagnostics] == [code]


def test_spans_point_into_the_typescript():
    flow = flow_of(
        "let total = 0;\n/** @action Each @runAfter Initialize_total: Failed */\n"
        "for (const row of ctx.body('Rows')) total += row.price * 2;"
    )
    loop, add = flow.action("Each"), flow.action("Increment_total")
    assert (loop.name_span.text, loop.span.text[:4], add.span.text) == ("Each", "for ", "total += row.price * 2;")
    assert [name.span.text for name in loop.definition["runAfter"]] == ["Initialize_total"]
    assert tree_of(loop.definition["foreach"]).arguments[0].span.text == "'Rows'"
    assert add.setting("inputs", "name").span.text == "total"
    spans = [node.span.text for node in walk(tree_of(add.setting("inputs", "value")))]
    assert spans == ["row.price * 2", "row.price", "row", "row", "price", "2"]


def test_a_triggers_options_keep_their_places():
    trigger = flow_of(trigger="@RecurrenceTrigger({ interval: 0 }) go() {}").trigger
    assert next(iter(trigger.setting("recurrence"))).span.text == "interval"


def test_a_half_typed_statement_spoils_no_other():
    body = "await ctx.compose('A', 1);\nif (true) { await ctx.compose('B', ctx.\n }\nawait ctx.compose('C', nope);"
    flow = compile_leniently(source_of(body))
    assert [action.name for action in flow.actions] == ["A", "Condition", "C"]
    assert [each.code for each in flow.diagnostics] == ["syntax-error", "unknown-identifier"]


def test_an_unclosed_string_is_one_mistake():
    flow = compile_leniently(source_of("await ctx.compose('A', 'open);\nawait ctx.compose('B', 1);"))
    assert [(each.message, each.span.line) for each in flow.diagnostics] == [("this string is never closed", 6)]
    assert flow.action("B")


@pytest.mark.parametrize(
    "typed_so_far", ["ctx.concat(", "ctx.outputs('A')(", "await ctx.compose('B', [1,", "if (true) ["]
)
def test_a_half_typed_line_is_blamed_and_not_the_next(typed_so_far):
    [mistake] = compile_leniently(source_of(f"{typed_so_far}\nawait ctx.compose('C', 2);")).diagnostics
    assert mistake.message == f"this {mistake.span.text} is still open at the ; on line {mistake.span.line + 1}"
    assert mistake.span.source.line(mistake.span.line) == typed_so_far


def test_a_long_description_is_cut_and_kept():
    action = flow_of(f"// {'x' * 300}\nawait ctx.compose('A', 1);").actions[0].definition
    assert (action["description"], action["metadata"]) == ("x" * 256, {"flowforgerDescription": "x" * 300})


def test_the_config_supplies_connections_and_spellings():
    settings = {
        "connections": {"sharepoint": {"referenceName": "sp", "connectionReferenceLogicalName": "new_sp", "apiId": ""}},
        "connectionReferences": {"mail": {"connectionReferenceLogicalName": "prod_mail"}, "unused": {}},
        "emitter": {
            "includeMetadata": False,
            "includeAuthentication": False,
            "emptyRunAfter": "omit",
            "keyOrdering": "alphabetical",
        },
    }
    flow = flow_of(
        "/** @metadata {\"a\":1} */ await ctx.connectors.sharepoint.GetItems('A', {});",
        "connectionReferences = { mail: { apiId: 'shared_office365', connectionReferenceLogicalName: 'dev_mail' } }",
        settings,
    )
    properties = to_clientdata(flow, settings)["properties"]
    action = properties["definition"]["actions"]["A"]
    assert (list(action), list(action["inputs"])) == (["inputs", "type"], ["host", "parameters"])
    assert action["inputs"]["host"]["connectionName"] == "sp"
    assert {
        name: (*each["connection"].values(), each["api"]["name"])
        for name, each in properties["connectionReferences"].items()
    } == {
        "mail": ("prod_mail", "shared_office365"),
        "sp": ("new_sp", "shared_sharepointonline"),
    }


@pytest.mark.parametrize(
    "body",
    [
        "await ctx.compose('A', " + "[" * 5000 + "]" * 5000 + ");",
        "await ctx.compose('A', " + "!" * 5000 + "true);",
        "await ctx.compose('A', 1" + " - 1" * 5000 + ");",
        "await ctx.compose('A', ctx.item()" + ".a" * 200 + ");",
        "if (true) " * 2000 + "{}",
        "const a0 = 1;" + "".join(f"const a{n + 1} = a{n} * a{n};" for n in range(20)),
        "const a0 = [1];" + "".join(f"const a{n + 1} = [a{n}, a{n}];" for n in range(20)),
    ],
    ids=["brackets", "prefixes", "operators", "selections", "statements", "doubling", "doubling arrays"],
)
def test_what_is_too_deep_is_refused(body):
    with pytest.raises(CompileError) as raised:
        flow_of(body)
    assert "too-deep" in {each.code for each in raised.value.diagnostics}


def mutants(seed, count):
    chance = random.Random(seed)
    texts = [source_of(case["body"], case.get("members", "")).text for case in ACTIONS]
    texts += [source_of(trigger=trigger).text for trigger in TRIGGERS]
    texts += [
        source_of("".join(f"await ctx.compose('A', {each});" for each in topic)).text for topic in VALUES.values()
    ]
    texts += [path.read_text(encoding="utf-8") for path in sorted(HERE.glob("*/*.ff.ts"))]
    cut = [re.findall(r"\s*(?:'[^'\n]*'|\w+|\S)", text) for text in texts]
    pool = [piece for pieces in cut for piece in pieces] + ["\n", "\0", "\\", "`", "${", "/*", "=>", "é", "٣"] * 20
    for _ in range(count):
        pieces = list(chance.choice(cut))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(pieces))
            pieces[at : at + chance.choice([0, 1, 1, 3])] = chance.choices(pool, k=chance.randint(0, 2))
        yield "".join(pieces[: chance.choice([None] * 9 + [chance.randrange(len(pieces))])])


def test_damaged_source_only_ever_raises_a_compile_error():
    outcomes = set()
    for text in mutants(seed=1, count=600):
        try:
            json.dumps(to_clientdata(compile_source(Source("fuzz.ff.ts", text))), allow_nan=False)
            outcomes.add("compiled")
        except CompileError as error:
            outcomes.update(each.code for each in error.diagnostics)
    assert outcomes >= {"compiled", "syntax-error", "unknown-identifier"}


def test_a_misspelt_decorator_is_pointed_at():
    [problem] = compile_leniently(source_of(trigger="@HttpTriger() go() {}")).diagnostics
    assert (problem.code, problem.span.text, problem.hint) == (
        "missing-method",
        "HttpTriger",
        "Did you mean HttpTrigger?",
    )
