"""`flowscope compile --into`: a flow's definition, written into the export that it came from."""

from __future__ import annotations

import io
import os
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from dsl.editing.saving import Edit, Export, editing, refuse_unless_editable
from dsl.editing.summary import summary_of
from dsl.loading import holds_saved_run, load_flows, pick_flow
from dsl.located import plain
from dsl.model import Flow
from flow_base.errors import FlowscopeError, UsageError
from flow_base.files import write_atomically
from flow_base.overwriting import Existing, FileKind
from flow_engine.results.redactor import masks_in
from flowscope.cli.converting import print_warnings, refuse_to_overwrite
from flowscope.cli.terminal import say_on_stderr

_MOST_LINES = 20
_FROM_THE_EXPORT = "Start from the export: flowscope generate-dsl EXPORT --out flow.ff.ts."


def compile_into(file: Path, into: Path, name: str | None, out: Path | None, settings: dict[str, Any]) -> None:
    flows = load_flows(file, settings)
    flow = flows[0] if name and len(flows) == 1 else pick_flow(flows, name, file)
    if holds_saved_run(flow.source):
        problem = f"{file}: a saved run's copy of a flow has its secrets masked, so it is not written into an export"
        raise UsageError(problem, _FROM_THE_EXPORT)
    print_warnings(flow.diagnostics)
    with editing(into) as export:
        target = _target(export, flow, name, name_picked_flow=len(flows) > 1)
        edit = export.plan(target, flow)
        _refuse_new_masks(edit, file)
        print_warnings(edit.findings)
        if out is None or _is_same_file(out, edit.file):
            backup = edit.save()
            shown = into if into.is_file() else target.source.name
            _report(edit, f"Edited {target.name} in {shown}.", f"{shown} is up to date.")
            if backup:
                say_on_stderr(f"The zip as it was is in {into.with_name(backup.name)}.")
        elif str(out) == "-":
            click.echo(edit.after, nl=False)
        else:
            refuse_to_overwrite(out, _copy_of(edit), flow, *(each.file for each in export.flows))
            write_atomically(out, edit.after)
            _report(edit, f"Wrote {out}, with {target.name} edited.", f"Wrote {out}, in which nothing differs.")


def _target(export: Export, flow: Flow, name: str | None, *, name_picked_flow: bool) -> Flow:
    """The flow that is named, or else the one with the same id or name. Nothing is overwritten on a guess."""
    editable = [each for each in export.flows if not each.source.name.lower().endswith(".ts")]  # a folder may hold FLOW
    refuse_unless_editable((editable or export.flows)[0])
    if name and not (name_picked_flow and len(editable) == 1):
        return pick_flow(editable, name, export.path)
    same_id = [each for each in editable if flow.workflow_id and _id(each) == _id(flow)]
    same_name = [each for each in same_id or editable if each.name.lower() == flow.name.lower()]
    if len(found := same_name or same_id) == 1:
        return found[0]
    target = pick_flow(editable, None, export.path)
    has_other_id = _is_guid(_id(target)) and _is_guid(_id(flow))
    has_other_actions = target.actions and not any(flow.action(action.name) for action in target.actions)
    if has_other_id or has_other_actions:
        what = "id" if has_other_id else "actions"
        problem = f"{export.path}: holds {target.name}, which has neither the {what} nor the name of {flow.name}"
        raise UsageError(problem, f'To replace its definition all the same, add --flow "{target.name}".')
    return target


def _refuse_new_masks(edit: Edit, file: Path) -> None:
    """A saved run has lost its secrets, and so has any source that was generated from it."""
    if masks_in(plain(edit.diff.new.definition)) > masks_in(plain(edit.diff.old.definition)):
        problem = f"{file}: has a mask in place of a secret, which would be lost from the export"
        raise UsageError(problem, f"Nothing was written. {_FROM_THE_EXPORT}")


def _id(flow: Flow) -> str:
    return (flow.workflow_id or "").strip("{}").lower()


def _is_guid(workflow_id: str) -> bool:
    """A Logic App's id is a path that ends in its name, so it says nothing more."""
    return bool(workflow_id) and "/" not in workflow_id


def _is_same_file(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other) or (one.is_file() and one.samefile(other))


def _copy_of(edit: Edit) -> FileKind:
    """What an earlier `--out` left: a zip with the same members, or the same flow in the same kind of JSON."""

    def matches(file: Existing) -> bool:
        if members := _members(edit.before):
            return _members(file.data) == members
        return file.members.keys() == Existing(edit.file).members.keys() and _shares_actions(file.path, edit)

    return FileKind("a copy of this export", matches)


def _members(data: bytes) -> list[str]:
    with suppress(Exception):  # zipfile reports damage with half a dozen exception types
        return zipfile.ZipFile(io.BytesIO(data)).namelist()
    return []


def _shares_actions(path: Path, edit: Edit) -> bool:
    """Lone files have no id to go by, so a flow is known by having most of the same actions."""
    try:
        found = [{action.key for action in flow.actions} for flow in load_flows(path)]
    except FlowscopeError:
        return False
    versions = [{action.key for action in flow.actions} for flow in (edit.diff.old, edit.diff.new)]
    return any(2 * len(names & version) >= len(names | version) for names in found for version in versions)


def _report(edit: Edit, if_changed: str, otherwise: str) -> None:
    lines = summary_of(edit.diff)
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES} more"]
    say_on_stderr("\n  ".join([if_changed if lines else otherwise, *lines]))
