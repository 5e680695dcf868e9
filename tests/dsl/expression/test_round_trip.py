"""Printing a tree and parsing the text gives the tree back."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dsl.expression.nodes import Call, Interpolation, Invalid, Literal, Select, walk
from dsl.expression.parser import parse_string
from dsl.expression.printer import format_expression, format_value

texts = st.text("@{}'\" \\\na(é", max_size=8)
names = st.sampled_from(["a", "body", "_x1", "$content", "Größe", "true", "e1"])
scalars = (
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False, allow_infinity=False)
)
expressions = st.recursive(
    st.builds(Literal, scalars | texts),
    lambda inner: (
        st.builds(Call, names, st.lists(inner, max_size=3))
        | st.builds(Select, inner, inner, st.booleans())
        | st.builds(Select, inner, st.builds(Literal, names | texts), st.booleans(), st.just(True))
    ),
    max_leaves=8,
)


def flattened(node):
    """The characters and expressions of a string, whichever way its literal text was written."""
    pieces = []
    for part in node.parts if isinstance(node, Interpolation) else [node]:
        text = part.value if isinstance(part, Literal) and isinstance(part.value, str) else part
        pieces += text if isinstance(text, str) else [text]
    return pieces


@settings(max_examples=300)
@given(expressions)
def test_an_expression_round_trips(tree):
    text = format_expression(tree)
    parsed = parse_string("@" + text)
    assert parsed == tree
    assert format_expression(parsed) == text


@given(expressions)
def test_each_node_spans_its_own_text(tree):
    for node in walk(parse_string("@ " + format_expression(tree))):
        is_dotted_key = isinstance(node, Literal) and node.span.text == node.value
        assert is_dotted_key or parse_string("@" + node.span.text) == node


@pytest.mark.parametrize("text", ["body('a')?['b']", "body( 'a' ) ? [ 'b' ]", "body ('a')?.b"])
def test_an_idiom_means_what_its_parts_do(text):
    assert parse_string("@" + text) == Select(Call("body", [Literal("a")]), Literal("b"), safe=True)


@pytest.mark.parametrize(("opening", "closing"), [("a(", ")"), ("", "?['b']"), ("", ".b")])
def test_nesting_is_limited_however_it_is_spelt(opening, closing):
    deepest, too_deep = (parse_string(f"@{opening * depth}a('b'){closing * depth}") for depth in (149, 150))
    assert not isinstance(deepest, Invalid)
    assert too_deep.problem == "the expression is nested more than 150 levels deep"


@given(texts)
def test_plain_text_round_trips(text):
    assert parse_string(format_value(Literal(text))) == Literal(text)


@settings(max_examples=300)
@given(st.lists(texts | expressions, max_size=3), expressions, texts)
@example(["", "@\\"], Call("a", []), "")
@example([Call("a", []), "@", "{"], Call("a", []), "")
def test_text_with_expressions_in_it_round_trips(parts, expression, ending):
    tree = Interpolation([*parts, expression, ending])
    assert flattened(parse_string(format_value(tree))) == flattened(tree)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"@@{}()[]'?., a1e-", "@{", "f(", "null"]), max_size=10).map("".join))
def test_any_text_parses_to_a_tree_that_prints(text):
    tree = parse_string(text)
    if isinstance(tree, Invalid):
        assert format_value(tree) == text
    elif isinstance(printed := format_value(tree), str):
        assert flattened(parse_string(printed)) == flattened(tree)
