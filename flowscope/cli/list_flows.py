"""`flowscope list`: the flows in a file, and what each of them touches."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dsl.loading import load_flows, unreadable_beside
from dsl.model import Flow
from flow_base.errors import FlowscopeError
from flow_base.strings import counted
from flow_base.suggest import did_you_mean, listing
from flowscope.cli.foreign import ignoring_foreign_options
from flowscope.cli.options import PATH
from flowscope.cli.terminal import printable, say, styled, warn

if TYPE_CHECKING:
    from dsl.inventory import Use

_Row = dict[str, Any]


@ignoring_foreign_options
@click.command("list")
@click.argument("file", type=PATH)
@click.option("--details", is_flag=True, help="Also show each flow's children and callers, and what it touches.")
@click.option("--uses", metavar="NAME", help="Only the flows that touch this list, table, host, variable or the like.")
@click.option("--json", "as_json", is_flag=True, help="Print [{name, actions, trigger, workflowId}].")
def command(file: Path, details: bool, uses: str | None, as_json: bool) -> None:
    """List the flows in a file, with the names that --flow takes.

    \b
    Example:
      flowscope list Orders.zip --details
    """
    flows = load_flows(file)
    warn_of_unreadable(flows)
    is_plain = not details and uses is None
    rows = [_row(flow) for flow in flows] if is_plain else _detailed_rows(flows, uses, every_use=details)
    if as_json:
        click.echo(json.dumps(rows, indent=2, ensure_ascii=False))
    elif is_plain:
        _print_table(rows)
    else:
        click.echo("\n\n".join("\n".join(_detail_lines(row, with_actions=not details)) for row in rows))


def warn_of_unreadable(flows: list[Flow]) -> None:
    for message in unreadable_beside(flows):
        warn(message)


def _row(flow: Flow) -> _Row:
    return {
        "name": flow.name,
        "actions": len(flow.actions),
        "trigger": flow.trigger and flow.trigger.type_name,
        "workflowId": flow.workflow_id,
    }


def _detailed_rows(flows: list[Flow], wanted: str | None, *, every_use: bool) -> list[_Row]:
    from dsl.inventory import inventories

    found = inventories(flows)
    rows = []
    for flow, inventory in found.items():
        matching = [use for use in inventory.uses if wanted is None or use.matches(wanted)]
        if matching or wanted is None:
            uses = [_described(use) for use in (inventory.uses if every_use else matching)]
            rows.append({**_row(flow), "children": inventory.children, "callers": inventory.callers, "uses": uses})
    if not rows:
        known = {use.resource.name for inventory in found.values() for use in inventory.uses}
        hint = did_you_mean(wanted or "", sorted(known)) or "See what they touch with --details."
        raise FlowscopeError(f"no flow touches '{wanted}'", printable(hint))
    return rows


def _described(use: Use) -> _Row:
    return {**use.resource._asdict(), "access": sorted(use.access), "actions": use.actions}


def _print_table(rows: list[_Row]) -> None:
    width = max(len("FLOW"), *(len(row["name"]) for row in rows))
    click.secho(f"{'FLOW':{width}}  ACTIONS  TRIGGER", bold=True)
    for row in rows:
        say(f"{row['name']:{width}}  {row['actions']:7}  {row['trigger'] or 'none'}")


def _detail_lines(row: _Row, *, with_actions: bool) -> list[str]:
    """With `with_actions`, the lines are the answer to --uses, and say where each use is."""
    table = [] if with_actions else [("called by", "flow", caller) for caller in row["callers"]]
    for use in row["uses"]:
        where = f" ({use['where']})" if use["where"] else ""
        actions = f" in {listing(use['actions'], most=4)}" if with_actions and use["actions"] else ""
        table.append((", ".join(use["access"]), use["kind"], use["name"] + where + actions))
    widths = [max((len(cells[column]) for cells in table), default=0) for column in (0, 1)]
    lines = [printable(f"  {access:{widths[0]}}  {kind:{widths[1]}}  {name}") for access, kind, name in table]
    about = printable(f" ({counted(row['actions'], 'action')}, {row['trigger'] or 'no'} trigger)")
    return [styled(row["name"], bold=True) + about, *lines]
