import re

from dsl.source import Source
from dsl.typescript.actions import ACTION_METHODS
from dsl.typescript.compiler import compile_source
from dsl.typescript.constructor import FLOW_KEYS
from dsl.typescript.library import GLOBALS, METHODS
from dsl.typescript.tags import TAGS
from dsl.typescript.triggers import TRIGGER_DECORATORS
from tests.support.process import ROOT
from tests.support.typescript import flow_of

REFERENCE = (ROOT / "docs/language.md").read_text(encoding="utf-8")


def test_the_reference_names_everything_in_the_tables():
    names = [f".{name}(" for name in (*ACTION_METHODS, *METHODS)] + [
        f"@{name}" for name in (*TAGS, *TRIGGER_DECORATORS)
    ]
    names += [*GLOBALS, *(f"ctx.flow.{key}" for key in FLOW_KEYS)]
    assert [name for name in names if name not in REFERENCE] == []


def test_its_examples_compile_without_a_warning():
    whole, *fragments = re.findall(r"```ts\n(.*?)```", REFERENCE, re.DOTALL)
    flows = [
        compile_source(Source("example.ff.ts", whole)),
        *(flow_of(f"let site = '';\n{each}") for each in fragments),
    ]
    assert [flow.diagnostics for flow in flows] == [[]] * 7
