"""A variable with its whole history. Appending is O(1), and leaves every earlier version readable."""

from __future__ import annotations

from bisect import bisect_right
from operator import attrgetter

from flow_engine.journal.records import Record
from flow_engine.values import Value

EMPTY_VALUES: dict[str, Value] = {"string": "", "integer": 0, "float": 0.0, "boolean": False, "array": [], "object": {}}


class Version:
    """A variable from one change to the next. Its type changes only where types are not checked."""

    __slots__ = ("count", "pieces", "since", "type", "value", "volatile", "writer")

    def __init__(
        self,
        since: int,
        writer: Record | None,
        type: str,
        value: Value,
        pieces: list[Value] | None = None,
        count: int = 0,
        volatile: bool = False,
    ) -> None:
        self.since = since
        self.writer = writer  # None if the value came from outside the flow
        self.type = type
        self.value = value  # for an append, only what was appended
        self.pieces = pieces  # after an append: the items or strings, shared with later appends…
        self.count = count  # …of which this many belong to this version
        self.volatile = volatile


class Variable:
    __slots__ = ("_joined", "name", "size", "versions")

    def __init__(self, name: str) -> None:
        self.name = name
        self.versions: list[Version] = []
        self.size = 0  # of the newest version, as a `SizeBudget` counts
        self._joined: tuple[Version | None, Value] = (None, None)

    def set(self, value: Value, type: str, since: int, writer: Record | None = None) -> Version:
        version = Version(since, writer, type, value, volatile=writer is not None and writer.volatile)
        self.versions.append(version)
        return version

    def append(self, piece: Value, type: str, since: int, writer: Record) -> Version:
        newest = self.versions[-1]
        pieces = newest.pieces
        if pieces is None:
            pieces = [newest.value or ""] if type == "string" else list(newest.value or ())
        pieces.append(piece)
        version = Version(since, writer, type, piece, pieces, len(pieces), newest.volatile or writer.volatile)
        self.versions.append(version)
        return version

    def history(self, step: int) -> list[Version]:
        """The versions that existed by that step, oldest first."""
        return self.versions[: self._count_at(step)]

    def version_at(self, step: int) -> Version | None:
        if self.versions[-1].since <= step:
            return self.versions[-1]
        count = self._count_at(step)
        return self.versions[count - 1] if count else None

    def value_of(self, version: Version) -> Value:
        if version.pieces is None:
            return version.value
        if self._joined[0] is not version:
            pieces = version.pieces[: version.count]
            self._joined = version, "".join(pieces) if version.type == "string" else pieces
        return self._joined[1]

    def peek(self, version: Version) -> Value:
        """The value without the cost of a copy, for a reader that keeps no hold on it."""
        if version.type != "string" and version.pieces is not None and version.count == len(version.pieces):
            return version.pieces
        return self.value_of(version)

    def _count_at(self, step: int) -> int:
        return bisect_right(self.versions, step, key=attrgetter("since"))
