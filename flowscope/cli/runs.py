"""`flowscope runs`: a flow's runs in the cloud, or an environment's flows."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from flow_base.errors import UsageError
from flow_base.jsonc import dump_json
from flow_base.strings import cut
from flow_base.suggest import choices
from flowscope.cli.cloud_options import choose, cloud_options, open_cloud
from flowscope.cli.foreign import ignoring_foreign_options
from flowscope.cli.terminal import printable, wants_json, warn

if TYPE_CHECKING:
    from flow_engine.live.cloud.history import RunRow

_UNIT_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}


@ignoring_foreign_options
@click.command("runs")
@cloud_options
@click.option("--status", metavar="STATUS", help="Only runs that ended so, such as Failed.")
@click.option("--since", metavar="TIME", help="Only runs from then on: 2031-01-31T09:00Z, or 90m, 12h, 3d or 2w ago.")
@click.option("--until", metavar="TIME", help="Only runs that started before then.")
@click.option("--top", type=click.IntRange(1, 100_000), default=20, show_default=True, help="The most runs to list.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON. The default when piped.")
@click.option("--pretty", is_flag=True, help="Print a table. The default on a terminal.")
def command(status: str | None, top: int, as_json: bool, pretty: bool, **given: Any) -> None:
    """List a flow's runs in the cloud, the newest first. Given an environment, list its flows.

    ADDRESS is an address from the Power Automate or Azure portal, or an Azure resource id.

    \b
    Example:
      flowscope runs ADDRESS --auth --status Failed --since 3d
    """
    from flow_engine.live.cloud.history import list_flows, list_runs
    from flow_engine.live.cloud.records import ALL_STATUSES, usual_status
    from flow_engine.live.cloud.showing import shown_flows, shown_runs

    since, until = _time(given["since"], "--since"), _time(given["until"], "--until")
    if status and usual_status(status) not in ALL_STATUSES:
        warn(f"{status} is not a status that flowscope knows. {choices(status, ALL_STATUSES)}")
    with open_cloud(given) as cloud:
        address, workflow_id = choose(cloud, given)
        if address.flow is None:
            flows = list_flows(cloud, address)
            shown, heads = shown_flows(address, flows), ["FLOW", "STATE", "ID"]
            rows = [[flow.name, flow.state or "", str(flow.address.flow)] for flow in flows]
        else:
            runs = list_runs(cloud, address, top=top, status=status, since=since, until=until)
            shown, heads = shown_runs(address, runs, workflow_id), ["RUN", "STATUS", "STARTED (UTC)", "TOOK", "ERROR"]
            rows = [_cells(run) for run in runs]
    if wants_json(as_json, pretty):
        click.echo(dump_json(shown, indent=2))
    elif rows:
        _print_table(heads, rows)
    else:
        click.echo("No runs were found." if address.flow else "No flows were found.")


def _time(written: str | None, option: str) -> int | None:
    from flow_engine.outside.saved_run import read_time, write_time

    if written is None:
        return None
    try:
        if ago := re.fullmatch(r"([0-9]{1,6}) ?([mhdw])", written.strip().lower()):
            moment = (int(time.time()) - int(ago[1]) * _UNIT_SECONDS[ago[2]]) * 10**9
        else:
            moment = read_time(written.strip())
        write_time(moment)
    except (ValueError, OverflowError):
        hint = "Write 2031-01-31 or 2031-01-31T09:00Z, or how long ago: 90m, 12h, 3d or 2w."
        raise UsageError(f"{option} {cut(written, 60)} is not a time", hint) from None
    return moment


def _cells(run: RunRow) -> list[str]:
    from dsl.model import member
    from flow_engine.outside.saved_run import write_time

    started = "" if run.started is None else write_time(run.started)[:19].replace("T", " ")
    took = "" if run.started is None or run.ended is None else f"{(run.ended - run.started) / 1e9:,.1f} s"
    error = " ".join(str(member(run.error, "message") or member(run.error, "code") or "").split())
    return [str(run.address.run), run.status, started, took, cut(error, 80)]


def _print_table(heads: list[str], rows: Sequence[list[str]]) -> None:
    widths = [max(len(row[column]) for row in (heads, *rows)) for column in range(len(heads))]
    for row in (heads, *rows):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        click.secho(printable(line.rstrip()), bold=row is heads)
