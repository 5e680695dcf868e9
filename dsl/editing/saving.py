"""Editing a flow in the file that holds it: a zip, a file of an unpacked folder, a template or a lone JSON file.

    with editing(path) as export:
        edit = export.plan(pick_flow(export.flows, "Orders", path), changed_flow)
        edit.save()

Planning checks all and writes nothing. Saving replaces one file, whole or not at all.
"""

from __future__ import annotations

import codecs
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import count
from pathlib import Path

from dsl.checks.reporting import warning
from dsl.diagnostics import Diagnostic
from dsl.diff.flows import FlowDiff
from dsl.editing.archives import with_member
from dsl.editing.needs import new_findings
from dsl.editing.texts import edit_text
from dsl.exports.bundles import Bundle, Zip
from dsl.exports.layouts import folder_around
from dsl.loading import holds_saved_run, is_zip, load_flows
from dsl.model import Flow
from dsl.source import Span, absolute
from flow_base.errors import FlowscopeError, UsageError
from flow_base.files import locked, remove_drafts, write_atomically
from flow_base.hints import option
from flow_base.json_editing import comments_of
from flow_base.state import state_folder
from flow_base.strings import digest
from flow_base.text import read_bytes

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass
class Edit:
    """An edit that has been made in memory and read back. Its findings are those that the flow did not have before."""

    file: Path
    before: bytes
    after: bytes
    diff: FlowDiff
    findings: list[Diagnostic]

    def save(self) -> Path | None:
        """Replace the file, and return the backup if one was made."""
        if self.after == self.before:
            return None
        if read_bytes(self.file) != self.before:
            raise FlowscopeError(f"{self.file}: changed while it was being edited", "Nothing was written. Try again.")
        remove_drafts(self.file)
        if not is_zip(self.file, self.before):
            write_atomically(self.file, self.after)
            return None
        earlier_receipt = _receipt_for(self.file, self.before)
        original_is_backed_up = earlier_receipt.exists() and _backup_name(self.file, 1).exists()
        backup = None if original_is_backed_up else self._back_up()
        write_atomically(_receipt_for(self.file, self.after), b"")
        write_atomically(self.file, self.after)
        with suppress(OSError):
            earlier_receipt.unlink()
        return backup

    def _back_up(self) -> Path:
        """An earlier backup is never replaced: it may be of an earlier export of the same name."""
        names = (_backup_name(self.file, number) for number in count(1))
        backup = next(name for name in names if not os.path.lexists(name) or _holds(name, self.before))
        remove_drafts(backup)
        write_atomically(backup, self.before, private=not self.file.stat().st_mode & 0o044)
        return backup


class Export:
    """The flows at a path, opened for editing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.flows = load_flows(path, as_written=True)

    def plan(self, target: Flow, wanted: Flow) -> Edit:
        """Give `target`, which is one of `flows`, the definition of `wanted`."""
        refuse_unless_editable(target)
        assert target.file
        before = read_bytes(target.file)
        archive = Zip(str(self.path), before) if is_zip(target.file, before) else None
        if archive:
            member = archive.member_holding(target.source.name)
            name, content, path = archive.name_of(member), archive.read(member), None
        else:
            name, content, path = self._name_of(target.file), before, target.file
        mark, encoding = _encoding_of(content)
        text = content[len(mark) :].decode(encoding)
        beside = [flow for flow in self.flows if f"{flow.source.name}/".startswith(f"{name}/")]
        edited, diff = edit_text(text, wanted, name, path, beside.index(target))
        if edited == text:
            return Edit(target.file, before, before, diff, [])
        after = mark + edited.encode(encoding)
        if archive:
            after = with_member(before, archive.info(member), after, archive.name)

        def around() -> Bundle | None:
            return archive or (folder_around(path) if path else None)

        old, new = (_in_place_of(target, flow) for flow in (diff.old, diff.new))
        findings = [*new_findings(old, new, around), *_lost_comments(text, edited, new)]
        return Edit(target.file, before, after, diff, findings)

    def _name_of(self, file: Path) -> str:
        """As messages name it."""
        return str(self.path / file.relative_to(absolute(self.path)))


@contextmanager
def editing(path: Path) -> Iterator[Export]:
    """Open an export, and keep other edits waiting until this one is over, so that none undoes another."""
    with locked(state_folder("edits") / "lock", timeout=60):
        yield Export(path)


def refuse_unless_editable(flow: Flow) -> None:
    name = flow.source.name
    if name.lower().endswith(".ts"):
        raise UsageError(f"{name}: this is source code, not an export", "Edit it as text.")
    if holds_saved_run(flow.source):
        problem = f"{name}: this is a saved run, which records what happened and is never edited"
        raise UsageError(problem, f"Edit the flow's export, and try it on this run with {option('replay')}.")


def _in_place_of(target: Flow, flow: Flow) -> Flow:
    """The flow, with all that the target has from the files around it."""
    return replace(target, source=flow.source, definition=flow.definition, diagnostics=[])


def _encoding_of(content: bytes) -> tuple[bytes, str]:
    """The byte-order mark, and the encoding of what follows it."""
    mark = next((mark for mark in _BYTE_ORDER_MARKS if content.startswith(mark)), b"")
    return mark, _BYTE_ORDER_MARKS[mark] if mark else json.detect_encoding(content)


def _lost_comments(text: str, edited: str, flow: Flow) -> Iterator[Diagnostic]:
    if len(comments_of(edited)) < len(comments_of(text)):
        problem = "comments went with a part that was removed or moved"
        start = Span(flow.source, flow.span.start, flow.span.start + 1)
        yield warning("lost-comment", problem, start, "Put back those that still apply.")


def _receipt_for(file: Path, content: bytes) -> Path:
    """The path of an empty file that exists if an edit of ours gave `file` this content."""
    return state_folder("edits") / f"{digest(os.path.realpath(file))}-{sha256(content).hexdigest()[:16]}"


def _backup_name(file: Path, number: int) -> Path:
    return file.with_name(f"{file.name}.bak" if number == 1 else f"{file.name}.{number}.bak")


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and read_bytes(path) == content
