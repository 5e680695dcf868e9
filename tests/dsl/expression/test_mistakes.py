"""What is said of an expression that does not parse. The cases are in mistakes.yaml."""

from pathlib import Path

import pytest
import yaml

from dsl.expression.parser import parse_string

CASES = yaml.safe_load(Path(__file__).with_name("mistakes.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("text", CASES, ids=range(len(CASES)))
def test_mistake(text):
    underlined, said = CASES[text]
    invalid = parse_string(text)
    assert invalid.span.text == underlined
    assert said in f"{invalid.problem}. {invalid.hint}"
