"""Each feature, in process, on the model-written cases beside this file."""

import random
from contextlib import suppress

import pytest
from lsprotocol import types

from dsl.lsp import edits
from dsl.lsp.completion import complete
from dsl.lsp.diagnostics import diagnostics, quick_fixes
from dsl.lsp.document import Document
from dsl.lsp.hover import hover
from dsl.lsp.outline import outline
from dsl.lsp.rename_action import renamable_action_at, rename_action
from dsl.lsp.rename_identifier import identifier_at, rename_identifier
from dsl.lsp.signature_help import signature_help
from dsl.lsp.symbols import occurrences_of_symbol_at
from flow_base.errors import FlowscopeError
from tests.support.editing import cases, edited, flow_text, opened, opened_case, text_in


@pytest.mark.parametrize("case", cases("completion"))
def test_completion(case):
    whole, offset = opened_case(case)
    for document in [whole] if case.get("needs_the_rest") else [whole, whole.with_text(whole.text[:offset])]:
        items = {item.label: item for item in complete(document, offset)}
        assert list(items) == case.get("is", list(items))
        assert set(case.get("has", ())) <= set(items)
        assert not set(case.get("lacks", ())) & set(items)
        if "picks" in case:
            label, text = case["picks"]
            assert text in edited(document, [items[label].text_edit])


@pytest.mark.parametrize(
    ("body", "opens"),
    [
        ("if (true) {¦", False),
        ("let a = ¦", False),
        ("let a = 'x'¦", False),
        ("let a = '@{¦", True),
        ("await ctx.¦", True),
        ("/** @type ¦", True),
    ],
)
def test_a_key_opens_the_list_only_where_it_helps(body, opens):
    assert bool(complete(*opened(flow_text(body)), trigger=body[-2])) == opens


@pytest.mark.parametrize("case", cases("hints"))
def test_hints(case):
    document, offset = opened_case(case)
    if "hover" in case:
        shown = hover(document, offset)
        assert case["hover"] in shown.contents.value if case["hover"] else shown is None
    elif shown := signature_help(document, offset):
        label = shown.signatures[0].label
        start, end = shown.signatures[0].parameters[shown.active_parameter].label
        assert f"{label[:start]}«{label[start:end]}»{label[end:]}" == case["signature"]
    else:
        assert case["signature"] is None


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("case", cases("rename"))
def test_rename(case, line_end):
    document, offset = opened(flow_text(case["body"]).replace("\n", line_end))
    if "refused" in case:
        with pytest.raises(FlowscopeError, match=case["refused"]):
            rename_action(document, offset, case["to"])
    else:
        text = edits.edited(document, rename_action(document, offset, case["to"])).text
        assert text == flow_text(case["becomes"]).replace("\n", line_end)


def test_rename_reaches_what_the_constructor_declares():
    declared = """ctx.flow.operationMetadataIds = { A: 'id' }; ctx.flow.outputs = { a: { value: "@body('A')" } };"""
    text = flow_text("await ctx.compose('¦A', 1);").replace("ctx.flow.parameters", declared + "ctx.flow.parameters")
    document, offset = opened(text)
    definition = edits.edited(document, rename_action(document, offset, "B c")).flows[0].definition
    assert definition["actions"]["B c"]["metadata"] == {"operationMetadataId": "id"}
    assert definition["outputs"] == {"a": {"value": "@body('B c')"}}


@pytest.mark.parametrize("body", ["let n = 0; ¦n = 1;", "for (const row of [1]) { await ctx.compose('A', r¦ow); }"])
def test_an_identifier_is_not_taken_for_its_action(body):
    assert renamable_action_at(*opened(flow_text(body))) is None


@pytest.mark.parametrize("case", cases("rename_identifier"))
def test_rename_of_an_identifier(case):
    document, offset = opened(flow_text(case["body"]))
    use = identifier_at(document, offset)
    if "refused" in case:
        with pytest.raises(FlowscopeError, match=case["refused"]):
            rename_identifier(document, use, case["to"])
    else:
        renamed = edits.edited(document, rename_identifier(document, use, case["to"]))
        assert renamed.text == flow_text(case["becomes"])


def test_references_to_a_variable():
    body = """/** @originalName "Row count" */ let rows = 0; r¦ows++; let b = "@variables('row COUNT')";"""
    found = [(each.span.text, each.declares) for each in occurrences_of_symbol_at(*opened(flow_text(body)))]
    assert found == [("Row count", True), ("rows", False), ("rows", False), ("row COUNT", False)]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("await ctx.comp¦ost('B', 1);", "await ctx.compose('B', 1);"),
        ("await ctx.compose('B', '@utcN¦ew()');", "await ctx.compose('B', '@utcNow()');"),
        ("await ctx.compose('B', ctx.body('Tot¦l'));", "await ctx.compose('B', ctx.body('Total'));"),
        ("/** @runAfter Total: Fa¦ild */ if (true) {}", "/** @runAfter Total: Failed */ if (true) {}"),
    ],
)
def test_quick_fixes(wrong, right):
    first = "await ctx.compose('Total', 1);\n"
    document, offset = opened(flow_text(first + wrong))
    [fix] = quick_fixes(document, document.range(document.span(offset, offset)))
    assert edited(document, fix.edit.changes[document.uri]) == flow_text(first + right)


def test_outline():
    body = """
        /** @action Route */
        switch (ctx.triggerBody()) {
          case 1: if (true) { await ctx.compose('A', 1); } else { await ctx.compose('', 1); }
          default: await ctx.connectors.sharepoint.GetItems('Rows', {});
        }"""
    document, _ = opened(flow_text(body))

    def lines(symbols, depth=0):
        for symbol in symbols:
            assert symbol.range.start <= symbol.selection_range.start <= symbol.selection_range.end <= symbol.range.end
            yield f"{'  ' * depth}{symbol.name} {symbol.detail or ''}".rstrip()
            yield from lines(symbol.children, depth + 1)

    assert list(lines(outline(document))) == [
        "manual Request",
        "Route Switch",
        "  Case_1",
        "    Condition If",
        "      A Compose",
        "      else",
        "        (no name) Compose",
        "  default",
        "    Rows OpenApiConnection (GetItems)",
    ]


def test_a_mark_on_an_automatic_name_has_width():
    document, _ = opened(flow_text(f"for (const {'n' * 80} of [1]) {{}}"))
    assert [text_in(document, each.range) for each in diagnostics(document) if each.code == "name-too-long"] == ["for"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("en.json", '{"actions": {"save": "Save"}}'),
        ("graph.json", '{"nodes": [1, 2]}'),
        ("package.json", '{"name": '),
        ("helper.ts", "export const a = ;"),
    ],
)
def test_other_files_get_no_diagnostics(name, text):
    assert diagnostics(opened(text, name)[0]) == []


def test_broken_json_is_marked_where_it_breaks():
    document, _ = opened('{"triggers": {},\n "actions": {} oops}', "orders.json")
    [problem] = diagnostics(document)
    assert (problem.code, problem.range.start) == ("unreadable-file", types.Position(1, 15))


def test_the_nearest_config_is_used(tmp_path):
    text = flow_text("await ctx.connectors.sharepoint.GetItems('A', { dataset: 'a', table: 'b' });")
    document = Document((tmp_path / "my flows" / "a.ff.ts").as_uri(), text)
    config = tmp_path / "flowscope.config.json"
    config.write_text('{"connections": {"sharepoint": {"referenceName": "team_site"}}}')
    assert list(document.flows[0].connection_references) == ["team_site"]
    config.write_text("{")
    assert diagnostics(document.with_text(text))[0].code == "unreadable-config"


@pytest.mark.parametrize("case", [*cases("completion")[::3], *cases("rename")[::2], *cases("rename_identifier")])
def test_no_request_fails_on_a_damaged_file(case):
    whole, _ = opened_case(case)
    chance = random.Random(whole.text)
    for _ in range(8):
        cut = chance.randrange(len(whole.text))
        rest = chance.choice(["", "", "`", "'", "/**", "(", "}", "\\", "\ud83d"])
        document = whole.with_text(whole.text[:cut] + rest + (whole.text[cut:] if rest else ""))
        for offset in (cut, chance.randrange(cut + 1)):
            for item in complete(document, offset):
                assert document.offset(item.text_edit.range.start) <= offset
                assert item.text_edit.range.start.line == item.text_edit.range.end.line
            hover(document, offset)
            signature_help(document, offset)
            with suppress(FlowscopeError):
                rename_action(document, offset, "Other")
            with suppress(FlowscopeError):
                if use := identifier_at(document, offset):
                    rename_identifier(document, use, "other")
        assert all(each.range.start <= each.range.end for each in [*diagnostics(document), *outline(document)])
