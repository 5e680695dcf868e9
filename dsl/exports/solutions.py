"""Which flows of a container can call which. A zip may hold several solutions, or several versions of one."""

from __future__ import annotations

from collections import defaultdict

from dsl.diagnostics import Diagnostic
from dsl.model import Flow
from dsl.source import Span
from flow_base.suggest import listing


def link_solution(flows: list[Flow]) -> None:
    """Call it while the flows have their own names, before those that share a name are numbered."""
    table = {key.lower(): flow for flow in reversed(flows) for key in (flow.name, flow.workflow_id) if key}
    for flow in flows:
        flow.solution = table


def neighbour_named(caller: Flow, reference: str) -> Flow | None:
    """Look in the caller's own solution, then in the rest of its container, but never in another version of it.

    Two solutions are taken for versions of one if they have a flow in common.
    """
    key = reference.strip("{}").lower()
    if caller.solution and key in caller.solution:
        return caller.solution[key]
    own = _solution_members(caller)
    for neighbour in caller.neighbours:
        is_named = key in (neighbour.name.lower(), (neighbour.workflow_id or "").strip("{}").lower())
        if key and is_named and own.isdisjoint(_solution_members(neighbour)):
            return neighbour
    return None


def _solution_members(flow: Flow) -> set[str]:
    """The flows of its solution: by id, or by name in a Standard project, which has no ids."""
    return {each.workflow_id or key for key, each in (flow.solution or {}).items()}


def warn_of_versions(flows: list[Flow]) -> None:
    """An id, or the name that the portal shows, picks the first version. That must not pass unnoticed."""
    by_id: defaultdict[str, list[Flow]] = defaultdict(list)
    for flow in flows:
        if flow.workflow_id and flow.solution is not None:
            by_id[flow.workflow_id].append(flow)
    for first, *others in by_id.values():
        if others:
            problem = f"{first.name} is here in {len(others) + 1} versions, and this is the one in {first.source.name}"
            hint = f"Pick another by its name: {listing(other.name for other in others)}."
            opening = Span(first.source, first.span.start, first.span.start + 1)
            first.diagnostics.append(Diagnostic("several-versions", problem, opening, hint, "warning"))
