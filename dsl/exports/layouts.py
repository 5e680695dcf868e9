"""Where solutions, packages and Standard projects keep their flows, and what the files around a flow add to it."""

from __future__ import annotations

from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dsl.action_types import WORKFLOW
from dsl.diagnostics import Diagnostic
from dsl.exports.bundles import Bundle, Folder
from dsl.exports.documents import flows_in_document
from dsl.exports.reader import read_document
from dsl.model import Flow
from dsl.source import Source, Span
from flow_base import limits
from flow_base.errors import FlowscopeError, LimitError


class _Layout(NamedTuple):
    pattern: str
    kind: Literal["solution", "project"] | None = None  # None if no other file says anything about the flows


_LAYOUTS = (
    _Layout("microsoft.flow/flows/*/definition.json"),
    _Layout("*/workflow.json", "project"),
    _Layout("workflows/*.json", "solution"),
    _Layout("modernflows/*/*.json", "solution"),  # a solution as Dataverse commits it to Git
)
_ANY_LAYOUT = _Layout("*.json")


def flows_in_bundle(bundle: Bundle, settings: dict[str, Any] | None, *, reformat: bool) -> list[Flow]:
    """A flow's file that cannot be read is left out, and the others carry a warning of it."""
    from dsl.exports.solutions import warn_of_versions

    for layout in (*_LAYOUTS, _ANY_LAYOUT):
        found: list[Flow] = []
        unreadable: dict[str, FlowscopeError] = {}
        parts = bundle.split(layout.pattern) if layout.kind else [bundle]
        for part in parts:
            flows, errors = _read_all(part, layout, settings, reformat=reformat)
            unreadable |= errors
            _apply_other_files(layout, part, flows)
            found += flows
        if found:
            _link_neighbours(found)
            warn_of_versions(found)
            _warn_of_unreadable(found, unreadable)
            return found
        if unreadable:
            raise next(iter(unreadable.values()))
    return []


def _read_all(
    bundle: Bundle, layout: _Layout, settings: dict[str, Any] | None, *, reformat: bool
) -> tuple[list[Flow], dict[str, FlowscopeError]]:
    """The flows, and by its name the error of each file that cannot be read."""
    flows: list[Flow] = []
    errors: dict[str, FlowscopeError] = {}
    for member in bundle.find(layout.pattern):
        try:
            source = bundle.source(member)
            # In no known layout, data files may lie among the flows, and need not even be valid.
            if layout is not _ANY_LAYOUT or '"triggers"' in source.text or '"nodes"' in source.text:
                flows += _read(source, settings, reformat=reformat)
        except LimitError:
            raise
        except FlowscopeError as error:
            errors[bundle.name_of(member)] = error
    return flows, errors


def _warn_of_unreadable(flows: list[Flow], errors: dict[str, FlowscopeError]) -> None:
    for name, error in islice(errors.items(), limits.FINDINGS_PER_RULE):
        problem = f"a flow is left out: {error.message.splitlines()[0]}"
        warning = Diagnostic("unreadable-flow", problem, Span(Source(name, ""), 0, 0), error.hint, "warning")
        for flow in flows:
            flow.diagnostics.append(warning)


def flows_in_file(source: Source, settings: dict[str, Any] | None, *, reformat: bool) -> list[Flow]:
    """The flows of one JSON file. If it lies in an unpacked solution or a project, that is read too."""
    flows = _read(source, settings, reformat=reformat)
    neighbours = list(flows)
    if flows and source.path and (around := _layout_around(source.path)):
        layout, folder = around
        calls_a_child = any(action.type is WORKFLOW for flow in flows for action in flow.actions)
        if calls_a_child:
            for member in folder.find(layout.pattern):
                if folder.root / member != source.path:
                    with suppress(FlowscopeError):  # a broken neighbour must not keep this flow from opening
                        neighbours += _read(folder.source(member), settings, reformat=reformat)
        _apply_other_files(layout, folder, neighbours)
    _link_neighbours(neighbours)
    return flows


def _apply_other_files(layout: _Layout, bundle: Bundle, flows: list[Flow]) -> None:
    """The imports wait until here, since a flow in a file of its own needs none of them."""
    if not flows or layout.kind is None:
        return
    from dsl.exports.solutions import link_solution

    if layout.kind == "solution":
        from dsl.exports.solution_files import apply_solution

        apply_solution(bundle, flows)
    else:
        from dsl.exports.project_files import apply_project

        apply_project(bundle, flows)
    link_solution(flows)


def folder_around(path: Path) -> Folder | None:
    """The unpacked solution or the project that a flow's file lies in."""
    found = _layout_around(path)
    return found[1] if found else None


def _layout_around(path: Path) -> tuple[_Layout, Folder] | None:
    for layout in _LAYOUTS:
        depth = layout.pattern.count("/")
        if depth < len(path.parents) and fnmatchcase("/".join(path.parts[-depth - 1 :]).lower(), layout.pattern):
            return layout, Folder(path.parents[depth])
    return None


def _read(source: Source, settings: dict[str, Any] | None, *, reformat: bool) -> list[Flow]:
    flows = flows_in_document(read_document(source, reformat=reformat), settings)
    for flow in flows:
        flow.file = source.path
    return flows


def _link_neighbours(flows: list[Flow]) -> None:
    """Make the flows known to each other, each under a name that picks it alone."""
    taken: set[str] = set()
    for position, flow in enumerate(flows, 1):
        if flow.name.lower() in taken:
            flow.name += f" ({position})"
        taken.add(flow.name.lower())
        flow.neighbours = flows
