"""Cutting a JSON value down to a preview. Every cut is marked, and says how to read on."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

from flow_base.strings import counted

CUT_MARK = "…"
PREVIEW_BYTES = 12_000
_USUAL_CHARACTERS = 200
_LONGEST_PAGE = 4000  # of a string that is asked for by itself
_KEYS_IN_A_STUB = 5

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Prefix:
    """The beginning of a list, to be previewed as a list of its own without the cost of a copy."""

    items: list[Any]
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, part: slice) -> list[Any]:
        return self.items[slice(*part.indices(self.length))]


@dataclass(frozen=True)
class Shape:
    """How much of a value a preview shows: how many levels, how many children of each, and how long a string."""

    depth: int = 2
    children: int = 50
    characters: int = _USUAL_CHARACTERS
    mask: Callable[[str], str] = str

    def preview(self, value: Any, offset: int = 0) -> Any:
        return self._preview(value, self.depth, offset)

    def within(self, room: int, value: Any, offset: int = 0) -> Any:
        """The fullest preview that takes at most `room` bytes, or else the smallest that there is."""
        shape = self
        while True:
            preview = shape.preview(value, offset)
            if size_of(preview) <= room or shape._smaller() == shape:
                return preview
            shape = shape._smaller()

    def for_reading_on(self) -> Shape:
        return replace(self, characters=_LONGEST_PAGE)

    def _smaller(self) -> Shape:
        """Show fewer children first, then fewer levels. Only then are strings cut below their usual length."""
        fewer, shorter = max(1, self.children // 2), max(20, self.characters // 2)
        if self.children > 6:
            return replace(self, children=fewer, characters=min(self.characters, max(_USUAL_CHARACTERS, shorter)))
        if self.depth > 1:
            return replace(self, depth=self.depth - 1)
        return replace(self, children=fewer, characters=shorter)

    def _preview(self, value: Any, depth: int, offset: int = 0) -> Any:
        if isinstance(value, str):
            return self._text(value, offset)
        if not isinstance(value, dict | list | Prefix):
            return value
        if depth <= 0 and value:
            return self._stub(value)
        return self._members(value, depth, offset) if isinstance(value, dict) else self._items(value, depth, offset)

    def _items(self, items: list[Any] | Prefix, depth: int, offset: int) -> list[Any]:
        end = offset + self.children
        shown = [self._preview(item, depth - 1) for item in items[offset:end]]
        if len(items) > end:
            shown.append(f"… {len(items) - end} more items; read on with offset {end}")
        return shown

    def _members(self, members: dict[str, Any], depth: int, offset: int) -> dict[str, Any]:
        end = offset + self.children
        shown = {self._key(key): self._preview(item, depth - 1) for key, item in islice(members.items(), offset, end)}
        if len(members) > end:
            shown[CUT_MARK] = f"… {len(members) - end} more keys; read on with offset {end}"
        return shown

    def _text(self, text: str, offset: int) -> str:
        text, end = self.mask(text), offset + self.characters
        if len(text) <= end:
            return text[offset:]
        return f"{text[offset:end]}… [{len(text) - end} more characters; read on with offset {end}]"

    def _key(self, key: str) -> str:
        """A long key loses its middle, since keys that begin alike must stay apart."""
        key, half = self.mask(key), self.characters // 2
        return key if len(key) <= self.characters else f"{key[:half]}…{key[-half:]}"

    def _stub(self, container: dict[str, Any] | list[Any] | Prefix) -> str:
        if not isinstance(container, dict):
            return f"[… {counted(len(container), 'item')}]"
        keys = [self.mask(key)[:30] for key in islice(container, _KEYS_IN_A_STUB)]
        if len(container) > _KEYS_IN_A_STUB:
            keys.append(CUT_MARK)
        return f"{{… {counted(len(container), 'key')}: {', '.join(keys)}}}"


def size_of(value: Any) -> int:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    return len(text.encode(errors="backslashreplace"))


def first_that_fit(items: Iterable[_Item], room: int) -> list[_Item]:
    """The leading items that fit in a JSON array of `room` bytes."""
    kept = []
    for item in items:
        room -= size_of(item) + len(",")
        if room <= 0:
            break
        kept.append(item)
    return kept
