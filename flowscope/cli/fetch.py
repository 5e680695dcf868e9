"""`flowscope fetch`: save a cloud run whole, before its history expires."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import click

from flow_base.overwriting import check_overwrite
from flow_base.strings import counted
from flowscope.cli.cloud_options import cloud_options, fetch_chosen
from flowscope.cli.options import PATH
from flowscope.cli.terminal import say, warn


@click.command("fetch", short_help="Save a cloud run in a file, to replay it.")
@cloud_options
@click.option("--run", metavar="ID", help="Which of the flow's runs.")
@click.option("--last-failed", is_flag=True, help="The flow's latest failed run.")
@click.option("--out", type=PATH, help="The file to write. Default: FLOW-RUN.run.json.")
def command(out: Path | None, **given: Any) -> None:
    """Save a cloud run in a file: its definition, every action's inputs and outputs, and its child runs.

    ADDRESS is an address from the Power Automate or Azure portal, or an Azure resource id. Credentials are masked.
    The rest is real data.

    \b
    Example:
      flowscope fetch ADDRESS --auth --last-failed --out night.run.json
    """
    from flow_engine.outside.saved_run_file import SAVED_RUN, SUFFIX, write_saved_run

    if out:
        check_overwrite(out, SAVED_RUN)
    run = fetch_chosen(given)
    if out is None:
        out = Path(f"{_plain(run.flow.name)}-{_plain(run.id)}{SUFFIX}")
        check_overwrite(out, SAVED_RUN)
    write_saved_run(out, run)
    for warning in run.warnings:
        warn(warning)
    runs = [each for _, each in run.runs()]
    held = counted(sum(len(each.executions) for each in runs), "execution")
    children = f", {counted(len(runs) - 1, 'child run')}" if runs[1:] else ""
    say(f"Saved {out}: {run.flow.name}, {run.status}, {held}{children}")


def _plain(name: str) -> str:
    """Fit for a file's name on any system."""
    return re.sub(r"\W+", "-", name).strip("-")[:40] or "flow"
