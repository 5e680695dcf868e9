"""Bounding the size of values, and of all that a run holds.

Values are shared, so one that doubles costs nothing until it is written out; and the journal forgets nothing, so a
loop that copies a big value pays for every copy, in memory or when the run is written out.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from operator import is_
from typing import Any

from flow_base import limits
from flow_base.errors import LimitError
from flow_engine.values import Value, check_length, check_nesting

BIG = 1000
_DEEP = 8
_MANY_ITEMS = 32
_BYTES_PER_ITEM = 8


class SizeBudget:
    """The size of all that one run holds. A big part that values share is measured and counted once."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[int, int]] = {}  # the size and depth of each big or deep container
        self._held: dict[int, Value] = {}  # holding a value keeps its id from being reused
        self._latest: dict[int, Value] = {}  # the latest known container of many items, by the id of its first and last
        self._total = 0

    def add(self, value: Value) -> int:
        """Count a value, and return roughly the length of its JSON. Raises `LimitError` if it is too big."""
        kind = type(value)
        if kind is str:
            if len(value) > BIG:
                self.hold(value)
            return len(value)
        if kind is dict and len(value) <= _MANY_ITEMS:  # most often a small, flat row, which needs no bookkeeping
            size = len(value) + 2
            for item in value.values():
                if type(item) is str:
                    size += len(item)
                elif type(item) is dict or type(item) is list:
                    return self._measure(value)[0]
            if size <= BIG:
                return size
        return self._measure(value)[0] if kind is dict or kind is list else 1

    def hold(self, value: str | list[Value] | dict[str, Value]) -> None:
        """Count a value that the journal keeps, but not the values inside it."""
        if id(value) in self._held:
            return
        self._held[id(value)] = value
        self._total += len(value) if type(value) is str else len(value) * _BYTES_PER_ITEM
        if self._total > limits.RUN_VALUES_LENGTH:
            raise LimitError(
                f"the run's values together passed {limits.RUN_VALUES_LENGTH // limits.MEBIBYTE:,} MiB",
                "Look for a loop that copies a big value; appending to a variable copies nothing.",
            )

    def release(self, value: Value) -> None:
        """Let go of a value that the journal can make again. It still counts, as it does for whatever writes it out."""
        self._held.pop(id(value), None)
        self._known.pop(id(value), None)
        if type(value) is not str and value:
            for end in _ends_of(value):
                if self._latest.get(end) is value:
                    del self._latest[end]

    def _measure(self, container: Value) -> tuple[int, int]:
        if known := self._known.get(id(container)):
            return known
        count = len(container)
        items: Iterable[Value] = container.values() if type(container) is dict else container
        size, depth = count + 2, 0
        if count > _MANY_ITEMS and (shared := self._shared_part(container)):
            size, depth, items = shared
        for item in items:
            kind = type(item)
            if kind is str:
                size += (length := len(item))
                if length > BIG:
                    self.hold(item)
            elif kind is dict or kind is list:
                inner_size, inner_depth = self._measure(item)
                size += inner_size
                if inner_depth > depth:
                    depth = inner_depth
        if size > BIG or depth > _DEEP:
            check_length(size)
            check_nesting(depth)
            self.hold(container)
            self._known[id(container)] = size, depth + 1
            if count > _MANY_ITEMS:
                self._latest.update(dict.fromkeys(_ends_of(container), container))
        return size, depth + 1

    def _shared_part(self, container: Value) -> tuple[int, int, Iterable[Value]] | None:
        """A loop often adds to a copy at one end, or drops items from it. Then most of it has been measured already.

        Return the size without the items that it adds to a known container, the depth of the others, and those items.
        """
        first, last = _ends_of(container)
        for end, inward, outward in ((first, iter, reversed), (last, reversed, iter)):
            if (earlier := self._latest.get(end)) is None:
                continue
            items, earlier_items = _items_of(container), _items_of(earlier)
            if not all(map(is_, inward(items), inward(earlier_items))):
                continue
            size, depth = self._known[id(earlier)]
            added = len(container) - len(earlier)
            if added >= 0:
                return size + added, depth - 1, islice(outward(items), added)
            # If an item that stays is as deep as any, the depth stays too.
            if -added < len(container) and self._measure_item(next(inward(items)))[1] == depth - 1:
                dropped = sum(self._measure_item(item)[0] for item in islice(outward(earlier_items), -added))
                return size + added - dropped, depth - 1, ()
        return None

    def _measure_item(self, item: Value) -> tuple[int, int]:
        if type(item) is dict or type(item) is list:
            return self._measure(item)
        return len(item) if type(item) is str else 0, 0


def _items_of(container: Value) -> Any:
    return container.values() if type(container) is dict else container


def _ends_of(container: Value) -> tuple[int, int]:
    items = _items_of(container)
    return id(next(iter(items))), id(next(reversed(items)))
