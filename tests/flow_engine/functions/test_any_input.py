"""Whatever a function is given, it gives a value of its declared type or fails with a flow error."""

import random
import re
from decimal import Decimal

import pytest

from dsl.expression.nodes import Literal, walk
from dsl.expression.parser import parse_string
from dsl.functions import FUNCTIONS
from flow_base import limits
from flow_base.errors import LimitError
from flow_engine.functions.errors import FunctionError
from flow_engine.functions.registry import implementation
from flow_engine.values import MalformedContentError, binary, is_binary, to_json, type_name

LAZY = {"if", "not", "and", "or", "coalesce"}
PURE = [function for function in FUNCTIONS.values() if function.category != "workflow" and function.name not in LAZY]
ROUNDS = 400

NUMBERS = [0, 1, -1, 2, 7, 2**31, 2**63 - 1, -(2**63), 10**30, 0.0, -0.0, 0.5, -2.0, 1e308, 5e-324]
NUMBERS += [float("inf"), float("nan"), Decimal(0), Decimal("-1.50"), Decimal(2**96 - 1), Decimal("1E-28")]
TEXTS = ["", "0001-01-01", "9999-12-31T23:59:59Z", "12:30", "Year", "UTC", "Tonga Standard Time", "de-DE", "ar-EG", "N"]
FRAGMENTS = [*"0019-+.,:;/\\'\"%#@?<>[]{}()&= \0\ndfFhKMtyzeEZé😀\ud83d²٣", "PM", "May", "_x0000_", "xmlns:", "9" * 30]
OTHERS = [None, True, [], {}, [None], [[1], {"a": 1}], {"a": {"@b": None, "": []}}, {"?xml": 1}, binary(b"\xff")]
OTHERS += [binary(b"<a b='1'><!--c-->d<e/></a>", "text/xml"), {"$content-type": None, "$content": "é"}]


class Dice(random.Random):
    def now(self):
        return 1_900_000_000 * 10**9

    def random_bits(self):
        return self.getrandbits(128)

    def damage(self, text):
        for _ in range(self.randrange(1, 4)):
            at = self.randrange(len(text) + 1)
            text = text[:at] + self.choice(FRAGMENTS) * self.randrange(3) + text[at + self.randrange(3) :]
        return text

    def value(self, near):
        """Often the value from the function's own example, so that the other arguments are reached."""
        roll = self.random()
        if roll < 0.35:
            return near
        if roll < 0.6 and type(near) is str:
            return self.damage(near)
        if roll < 0.7:
            return self.choice([self.choices(NUMBERS, k=3), {"r": {self.damage("a"): self.choice(OTHERS + TEXTS)}}])
        return self.choice(self.choice([NUMBERS, TEXTS, OTHERS]))


def is_value(value):
    if type(value) is dict:
        return all(type(key) is str and is_value(item) for key, item in value.items())
    return all(map(is_value, value)) if type(value) is list else bool(type_name(value))


def has_type(value, declared):
    kinds = {"number": ("integer", "float", "decimal")}.get(declared, (declared,))
    return declared == "any" or (is_binary(value) if declared == "binary" else type_name(value) in kinds)


@pytest.mark.parametrize("function", PURE, ids=lambda function: function.name)
def test_a_function_fails_only_with_a_flow_error(function):
    dice, apply = Dice(function.name), implementation(function.name)
    tree = parse_string("@" + function.examples[-1].expression)
    samples = [node.value for node in walk(tree) if isinstance(node, Literal)] + ["o", "en-GB"] * 3
    for _ in range(ROUNDS):
        count = dice.randint(function.fewest, function.most or function.fewest + 2)
        arguments = [dice.value(near) for near in samples[:count]]
        try:
            result = apply(*[dice] * function.volatile, *arguments)
        except FunctionError as error:
            blamed = error.argument
        except MalformedContentError:
            blamed = None
        else:
            blamed = None
            assert is_value(result), arguments
            assert has_type(result, function.returns), arguments
        assert blamed is None or blamed < count, arguments


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


def doubled(times):
    value = ["x" * 100]
    for _ in range(times):
        value = [value, value]
    return value


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("concat", ["x" * 600] * 2),
        ("replace", ["x" * 100, "x", "y" * 100]),
        ("join", [[None] * 100, "y" * 100]),
        ("string", [doubled(60)]),
        ("xml", [{"r": doubled(60)}]),
        ("base64", ["x" * 900]),
        ("uriComponent", ["/" * 400]),
        ("encodeXmlValue", ["&" * 400]),
    ],
)
def test_a_value_cannot_grow_past_the_limit(name, arguments, monkeypatch):
    monkeypatch.setattr(limits, "VALUE_LENGTH", 1000)
    with pytest.raises(LimitError, match="grow past 1,000"):
        implementation(name)(*arguments)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("string", lambda: [nested(5000)]),
        ("xml", lambda: [nested(5000)]),
        ("equals", lambda: [nested(5000), nested(5000)]),
        ("mergeObjects", lambda: [nested(5000), nested(5000)]),
        ("union", lambda: [[nested(5000)], []]),
        ("json", lambda: ["[" * 5000]),
        ("xml", lambda: ["<a>" * 5000]),
    ],
)
def test_deep_nesting_stops_at_the_limit(name, arguments):
    with pytest.raises(LimitError, match="nested more than"):
        implementation(name)(*arguments())


def test_nesting_within_the_limit_works():
    value = nested(limits.VALUE_NESTING - 1)
    assert implementation("equals")(value, implementation("json")(to_json(value)))
    content = implementation("xml")(value)
    assert implementation("xpath")(content, "count(//a)") == limits.VALUE_NESTING - 1
    assert re.fullmatch(r'(\{"a":)+null\}+', to_json(implementation("json")(content)))
