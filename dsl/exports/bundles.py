"""The files of a solution, package or project, whether zipped or in a folder.

A zip is only ever read into memory: its members' names are labels, and never become paths.
"""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from dsl.source import Source, absolute
from flow_base import limits
from flow_base.errors import FlowscopeError, LimitError
from flow_base.text import decode, read_text

if TYPE_CHECKING:
    from zipfile import ZipInfo

_Folders: TypeAlias = tuple[str, ...]


class Bundle(ABC):
    @abstractmethod
    def find(self, pattern: str) -> list[str]:
        """The members that match a lower-case pattern such as `workflows/*.json`."""

    @abstractmethod
    def source(self, member: str) -> Source: ...

    @abstractmethod
    def name_of(self, member: str) -> str:
        """How messages name the member."""

    def sources(self, *patterns: str) -> list[Source]:
        return [self.source(member) for pattern in patterns for member in self.find(pattern)]

    def split(self, pattern: str) -> list[Bundle]:
        """One bundle for each folder from which the pattern matches: a zip may hold several solutions."""
        depth = pattern.count("/") + 1
        roots = dict.fromkeys(tuple(member.split("/")[:-depth]) for member in self.find(pattern))
        if len(roots) < 2:
            return [self]

        @cache
        def by_root(wanted: str) -> defaultdict[_Folders, list[str]]:
            members: defaultdict[_Folders, list[str]] = defaultdict(list)
            for member in self.find(wanted):
                path = tuple(member.split("/"))
                around = (path[:length] for length in reversed(range(len(path))))
                members[next((folders for folders in around if folders in roots), path)].append(member)
            return members

        return [_Part(self, root, by_root) for root in roots]


class _Part(Bundle):
    """The members under one root, apart from those under a deeper one."""

    def __init__(self, whole: Bundle, root: _Folders, by_root: Callable[[str], dict[_Folders, list[str]]]) -> None:
        self._whole = whole
        self._root = root
        self._by_root = by_root

    def find(self, pattern: str) -> list[str]:
        return self._by_root(pattern).get(self._root, [])

    def source(self, member: str) -> Source:
        return self._whole.source(member)

    def name_of(self, member: str) -> str:
        return self._whole.name_of(member)


class Folder(Bundle):
    def __init__(self, root: Path) -> None:
        self.root = root

    def find(self, pattern: str) -> list[str]:
        found = [Path()]
        for part in pattern.split("/"):
            found = [path / name for path in found for name in self._names(path) if _matches(name, part)]
        return [path.as_posix() for path in found if (self.root / path).is_file()]

    def source(self, member: str) -> Source:
        path = self.root / member
        return Source(self.name_of(member), read_text(path), absolute(path))

    def name_of(self, member: str) -> str:
        return str(self.root / member)

    def _names(self, folder: Path) -> list[str]:
        try:
            return sorted(entry.name for entry in (self.root / folder).iterdir())
        except OSError:
            return []


class Zip(Bundle):
    """Patterns match at any depth, since people zip a folder as often as its contents."""

    def __init__(self, name: str, data: bytes) -> None:
        import zipfile

        self.name = name
        self._unpacked = 0
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        except Exception as error:  # zipfile reports damage with half a dozen exception types
            raise _damaged(name, error) from None
        self._members = {info.filename.replace("\\", "/"): info for info in self._archive.infolist()}

    def find(self, pattern: str) -> list[str]:
        wanted = pattern.split("/")
        found = [
            member
            for member in self._members
            if len(tail := member.split("/")[-len(wanted) :]) == len(wanted) and all(map(_matches, tail, wanted))
        ]
        return sorted(found, key=lambda member: member.count("/"))

    def source(self, member: str) -> Source:
        name = self.name_of(member)
        return Source(name, decode(self.read(member), name))

    def name_of(self, member: str) -> str:
        return f"{self.name}/{member}"

    def member_holding(self, source_name: str) -> str:
        """A source is a member, or a text inside one."""
        return next(member for member in self._members if f"{source_name}/".startswith(f"{self.name_of(member)}/"))

    def info(self, member: str) -> ZipInfo:
        return self._members[member]

    def read(self, member: str) -> bytes:
        import zipfile

        info, name = self.info(member), self.name_of(member)
        self._unpacked += info.file_size
        if self._unpacked > limits.ZIP_UNPACKED_BYTES:
            problem = f"{self.name}: unpacks to more than {limits.ZIP_UNPACKED_BYTES // limits.MEBIBYTE} MiB"
            raise LimitError(problem, "Export a solution that holds only the flows you need.")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others inflate without bound
            raise _damaged(name, "its compression method is not Deflate")
        if info.flag_bits & 1:
            raise _damaged(name, "it has a password")
        try:
            with self._archive.open(info) as file:
                return file.read(info.file_size + 1)
        except Exception as error:
            raise _damaged(name, error) from None


def _matches(name: str, pattern: str) -> bool:
    return not name.startswith("._") and fnmatchcase(name.lower(), pattern)  # macOS adds a ._ twin to each file


def _damaged(name: str, reason: object) -> FlowscopeError:
    return FlowscopeError(
        f"{name}: cannot be unzipped: {reason}", "Download it again, or unzip it and give the folder."
    )
