"""Test coverage as a picture: how often each action ran, and which actions, branches and handlers never did."""

from __future__ import annotations

from pathlib import Path

from dsl.model import Action, Block, Flow
from flow_base.strings import counted
from flow_engine.results.picture import VERSION
from flow_engine.results.picture_graph import Graph
from flow_engine.results.places import Json
from flow_engine.testing.coverage import PLURALS, Coverage, Part
from flowscope.comparing.report import redactor_for
from flowscope.report import write_page


def write_coverage_report(coverage: Coverage, path: Path) -> None:
    flows = [
        _marked(coverage.flows[key], hits) | {"caption": _caption(coverage, key)}
        for key, hits in coverage.by_flow().items()
        if key in coverage.flows
    ]
    write_page({"version": VERSION, "subject": "coverage", "flows": flows}, "Coverage", path)


def _caption(coverage: Coverage, flow: tuple[str, str]) -> str:
    tallies = {plural: coverage.tally(kind, flow) for kind, plural in PLURALS.items()}
    counts = ", ".join(f"{plural} {each.covered}/{each.total}" for plural, each in tallies.items() if each.total)
    return f"{coverage.tally(None, flow).percent:g}% covered: {counts or 'it has no action'}"


def _marked(flow: Flow, hits: dict[Part, int]) -> Json:
    graph, actions = Graph(flow, redactor_for(flow)), {action.id: action for action in flow.actions}
    for part, count in hits.items():
        action = actions[part.node_id]
        node, title = graph.parts[action], "After a failure" if part.kind == "handler" else "This action"
        if part.kind == "action":  # it comes before the action's other parts
            node |= {"mark": "covered" if count else "missed", "notes": []}
        elif not count and node["mark"] == "covered":
            node["mark"] = "partly"
        if part.branch:
            block = graph.parts[_block_of(part, action)]
            block["mark"], title = "covered" if count else "missed", f"Branch {block['label']}"
        node["notes"].append({"title": title, "text": f"Ran {counted(count, 'time')}." if count else "Never ran."})
    return graph.drawn


def _block_of(part: Part, action: Action) -> Block:
    if part.kind == "branch":
        return action.blocks[part.branch == "false"]
    return next(block for block in action.blocks if (block.name or "default") == part.branch)
