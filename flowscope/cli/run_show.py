"""`flowscope run-show`: a cloud run as the cloud recorded it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from dsl.model import member
from flow_base.jsonc import dump_json
from flow_base.strings import cut
from flowscope.cli.cloud_options import cloud_options, fetch_chosen
from flowscope.cli.foreign import ignoring_foreign_options
from flowscope.cli.terminal import status_mark, styled, wants_json, warn

_ITERATIONS_SHOWN = 3
# Where a failed call's reason may be, the most telling first. Its own record has none.
_REASONS = (("error", "innerError", "message"), ("error", "message"), ("message",), ("error",), ())


@ignoring_foreign_options
@click.command("run-show")
@cloud_options
@click.option("--run", metavar="ID", help="Which of the flow's runs.")
@click.option("--last-failed", is_flag=True, help="The flow's latest failed run.")
@click.option("--json", "as_json", is_flag=True, help="Print the run as JSON. The default when piped.")
@click.option("--pretty", is_flag=True, help="Print a tree. The default on a terminal.")
@click.option("--verbose", is_flag=True, help="Show every iteration, and more of each value.")
def command(as_json: bool, pretty: bool, verbose: bool, **given: Any) -> None:
    """Show a cloud run as the cloud recorded it. Exits with 0 if that run succeeded, and 1 if not.

    ADDRESS is an address from the Power Automate or Azure portal, an Azure resource id, or a saved run.

    \b
    Examples:
      flowscope run-show night.run.json
      flowscope run-show ADDRESS --auth --last-failed
    """
    from flow_engine.live.cloud.showing import shown_run
    from flow_engine.outside.saved_run_file import is_saved_run, read_saved_run

    file = Path(given["address"] or "")
    run = read_saved_run(file) if is_saved_run(file) else fetch_chosen(given)
    shown = shown_run(run)
    if wants_json(as_json, pretty):
        click.echo(dump_json(shown))
    else:
        click.echo(styled(f"{run.flow.name}  {run.id}  {shown.get('startTime', '')}", bold=True))
        click.echo("\n".join(_tree(shown["trace"], "", verbose)))
        click.echo(f"\n{status_mark(run.status)} {styled(f'{run.status}  {_message(run.error)}'.strip(), bold=True)}")
    for warning in run.warnings:
        warn(warning)
    sys.exit(int(run.status != "Succeeded"))


def _tree(entries: list[dict[str, Any]], indent: str, verbose: bool) -> Iterator[str]:
    for entry in entries:
        status, inner = entry["status"], indent + "  "
        usual_length = 60 if status == "Succeeded" else 300
        detail = cut(" ".join(_detail(entry).split()), 2000 if verbose else usual_length)
        name = styled(entry["name"], dim=status == "Skipped")
        yield f"{indent}{status_mark(status)} {name}" + (detail and f"  {styled(detail, dim=status == 'Succeeded')}")
        if status != "Skipped" or verbose:
            yield from _tree(entry.get("children") or entry.get("childTrace") or [], inner, verbose)
        shown = iterations = entry.get("iterations", [])
        if not verbose and len(iterations) > _ITERATIONS_SHOWN:
            shown = [each for each in iterations if each["status"] != "Succeeded"][:_ITERATIONS_SHOWN] or iterations[:1]
        for iteration in shown:
            yield inner + styled(f"#{iteration['index'] + 1}", dim=True)
            yield from _tree(iteration["actions"], inner + "  ", verbose)
        if len(shown) < len(iterations):
            yield inner + styled(f"… {len(iterations) - len(shown):,} more; --verbose shows them", dim=True)


def _detail(entry: dict[str, Any]) -> str:
    outputs = entry.get("outputs")
    if entry["status"] == "Skipped":
        return ""
    if entry["status"] != "Succeeded":
        reasons = (member(outputs, "body", *path) for path in _REASONS)
        reason = _message(entry.get("error")) or next((text for text in reasons if type(text) is str), "")
        return f"{entry.get('code') or entry['status']}  {reason}"
    if reason := member(entry, "withheld", "outputs"):
        return f"({reason})"
    if type(outputs) is dict and "body" in outputs:
        return f"{outputs.get('statusCode', '')} {dump_json(outputs['body'])[:2001]}"
    return dump_json(outputs)[:2001] if "outputs" in entry else ""


def _message(error: Any) -> str:
    return str(member(error, "message") or member(error, "code") or "")
