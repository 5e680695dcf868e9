"""Loading a Lark grammar as an LALR parser. It is built once and cached the way bytecode is.

The cache is a pickle of the whole parser, which loads in a fifth of the time that Lark's own cache takes.
"""

from __future__ import annotations

import os
import pickle
import sys
import zlib
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import lark
from lark.grammar import Rule
from lark.parsers.lalr_analysis import Action

from flow_base.errors import FlowscopeError
from flow_base.state import state_folder


class _CachedRule:
    """All that parsing needs of a rule. Lark's own is hashed and compared in Python, at every reduction."""

    def __init__(self, origin: object, expansion: object) -> None:
        self.origin = origin
        self.expansion = expansion


def load_parser(grammar_file: Path, transformer: object = None, **options: Any) -> lark.Lark:
    grammar = grammar_file.read_text(encoding="utf-8")
    cache = _cache_file(grammar_file, recipe=f"{grammar}{options}{list(vars(type(transformer)))}")
    if cache:
        with suppress(Exception):  # a damaged pickle may raise anything
            return cast("lark.Lark", pickle.loads(cache.read_bytes()))
    parser = lark.Lark(grammar, parser="lalr", transformer=transformer, **options)
    if cache:
        with suppress(OSError):
            _save(parser, cache)
    return parser


def _save(parser: lark.Lark, cache: Path) -> None:
    del parser.grammar  # most of the bulk, and parsing has no use for it
    draft = cache.with_suffix(f".{os.getpid()}")  # another process may be reading the cache
    with draft.open("wb") as file:
        pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
        pickler.dispatch_table = {
            Action: lambda action: action.name,  # Lark tells Shift from Reduce by identity
            lark.Token: lambda name: (sys.intern, (str(name),)),  # a rule's name, which is quicker to look up as text
            Rule: lambda rule: (_CachedRule, (rule.origin, rule.expansion)),
            ModuleType: lambda module: (import_module, (module.__name__,)),
        }
        pickler.dump(parser)
    draft.replace(cache)


def _cache_file(grammar_file: Path, recipe: str) -> Path | None:
    stamp = f"{zlib.crc32(recipe.encode()):08x}.{lark.__version__}.{sys.implementation.cache_tag}"
    name = f"{grammar_file.parent.name}.{stamp}.parser"
    # A pickle may lie only where nobody could write who could not change our code as well.
    beside = grammar_file.parent / "__pycache__"
    with suppress(OSError):
        beside.mkdir(exist_ok=True)
    if os.access(beside, os.W_OK):
        return beside / name
    with suppress(FlowscopeError):
        return state_folder("cache") / name
    return None
