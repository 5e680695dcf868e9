"""One version of an open file. It never changes, so it is compiled at most once, and only when something asks."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from dsl.diagnostics import CompileError, Diagnostic
from dsl.loading import flows_in_text
from dsl.model import Action, Flow
from dsl.source import Source, Span
from flow_base.config import find_config, load_config
from flow_base.errors import FlowscopeError

# the protocol's name -> the codec, and the bytes in one of its units
_ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
# An editor hands us every JSON file, and plenty that are no flows have a key named "actions" or "nodes".
# A file is a flow if it matches all the patterns of one row.
_SIGNS_OF_A_FLOW = (
    (r'workflowdefinition\.json#?\\?"',),
    (r'"triggers"\s*:\s*\{', r'"actions"\s*:\s*\{'),
    (r'"runAfter"\s*:\s*\{', r'"actions"\s*:\s*\{'),
)


class Compiled(NamedTuple):
    flows: list[Flow]
    problems: list[Diagnostic]  # with the file as a whole


class Document:
    def __init__(self, uri: str, text: str, version: int = 0, language: str = "", encoding: str = "utf-16") -> None:
        self.uri = uri
        self.text = text
        self.version = version
        self.language = language
        self.encoding = encoding  # the one in whose units the editor counts columns
        name = unquote(urlsplit(uri).path)
        is_named_ts = name.lower().endswith(".ts")
        self.is_json = not is_named_ts and (name.lower().endswith(".json") or "json" in language)
        if not (self.is_json or is_named_ts):
            name += ".ts"  # a buffer that has never been saved
        path = to_fs_path(uri) if uri.startswith("file:") else None
        self.source = Source(name, text, Path(path) if path else None)

    def with_text(self, text: str, version: int = 0) -> Document:
        return Document(self.uri, text, version, self.language, self.encoding)

    def changed(self, change: types.TextDocumentContentChangeEvent, version: int) -> Document:
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return self.with_text(change.text, version)
        start, end = self.offset(change.range.start), self.offset(change.range.end)
        return self.with_text(self.text[:start] + change.text + self.text[end:], version)

    @cached_property
    def is_flow(self) -> bool:
        """Whether the file is meant as a flow, even if it does not parse. We are silent on all others."""
        name = self.source.name.lower()
        if not self.is_json:
            return name.endswith(".ff.ts") or bool(re.search(r"(?m)^\W?@Flow\b", self.text))
        found = (all(re.search(sign, self.text) for sign in signs) for signs in _SIGNS_OF_A_FLOW)
        return name.endswith(".ir.json") or any(found)

    @cached_property
    def compiled(self) -> Compiled:
        if not self.is_flow:
            return Compiled([], [])
        problems: list[Diagnostic] = []
        try:
            return Compiled(flows_in_text(self.source, self._settings(problems)), problems)
        except CompileError as error:
            return Compiled([], problems + error.diagnostics)
        except FlowscopeError as error:
            return Compiled([], [*problems, self._unreadable(error)])

    @property
    def flows(self) -> list[Flow]:
        """The flows that are written in this very text, and not as a string within it."""
        return [flow for flow in self.compiled.flows if flow.source is self.source]

    @property
    def actions(self) -> list[Action]:
        return [action for flow in self.flows for action in flow.actions]

    def _settings(self, problems: list[Diagnostic]) -> dict[str, Any]:
        path = self.source.path
        try:
            config = find_config(*path.parents) if path else None
            return load_config(config).settings if config else {}
        except FlowscopeError as error:
            problems.append(Diagnostic("unreadable-config", error.message, self.span(0, 0), error.hint, "warning"))
        except OSError:  # a folder above the file may be closed to us
            pass
        return {}

    def _unreadable(self, error: FlowscopeError) -> Diagnostic:
        placed = re.fullmatch(rf"(?s){re.escape(self.source.name)}(?::(\d+):(\d+))?: (.*)", error.message)
        line, column, message = placed.groups() if placed else (None, None, error.message)
        start = self.source.line_starts[int(line) - 1] + int(column) - 1 if line and column else 0
        return Diagnostic("unreadable-file", message, self.span(start, min(start + 1, len(self.text))), error.hint)

    def span(self, start: int, end: int) -> Span:
        return Span(self.source, start, end)

    def end_of(self, pattern: str, offset: int) -> int:
        """Where the text that matches the pattern from this offset ends."""
        match = re.compile(pattern).match(self.text, offset)
        return match.end() if match else offset

    @cached_property
    def _line_starts(self) -> list[int]:
        """By the protocol's rule, which unlike ours lets a lone CR end a line."""
        return [0, *(found.end() for found in re.finditer(r"\r\n?|\n", self.text))]

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the file, means that end."""
        if position.line >= len(self._line_starts):
            return len(self.text)
        start = self._line_starts[position.line]
        line = self.text[start : self.end_of(r"[^\r\n]*", start)]
        codec, size = _ENCODINGS[self.encoding]
        # A lone surrogate becomes one replacement character, which keeps the count in every encoding.
        units = re.sub("[\ud800-\udfff]", "\ufffd", line).encode(codec)[: position.character * size]
        return start + len(units.decode(codec, "ignore"))

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._line_starts, offset) - 1
        codec, size = _ENCODINGS[self.encoding]
        before = self.text[self._line_starts[line] : offset]
        return types.Position(line, len(before.encode(codec, "surrogatepass")) // size)

    def range(self, span: Span) -> types.Range:
        """What was not written in this text is shown at its start."""
        if span.source is not self.source:
            span = self.span(0, 0)
        return types.Range(self.position(span.start), self.position(span.end))
