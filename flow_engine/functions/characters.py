"""Text as .NET sees it: positions count UTF-16 code units, and casing maps one character to one."""

from __future__ import annotations

import re
from collections.abc import Callable

from flow_engine.values import mend_surrogates

WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_ASTRAL = "[\U00010000-\U0010ffff]"
_TURKISH_I = "ıİ"  # which invariant casing leaves alone


def to_units(text: str) -> str:
    """Spell characters beyond U+FFFF as two surrogates, so that Python's positions are .NET's."""
    return text if text.isascii() else re.sub(_ASTRAL, _surrogate_pair, text)


def from_units(units: str) -> str:
    return units if units.isascii() else mend_surrogates(units)


def upper(text: str) -> str:
    return text.upper() if text.isascii() else _map_each(text, str.upper)


def lower(text: str) -> str:
    return text.lower() if text.isascii() else _map_each(text, str.lower)


def _surrogate_pair(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _map_each(text: str, change: Callable[[str], str]) -> str:
    changes = {old: change(old) for old in set(text) if old not in _TURKISH_I}
    return text.translate({ord(old): new for old, new in changes.items() if len(new) == 1})
