"""`flowscope explore`: look for the inputs on which a flow goes wrong."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from flow_base.errors import UsageError
from flow_base.jsonc import dump_json
from flow_base.overwriting import check_overwrite
from flow_base.strings import counted
from flow_base.suggest import listing
from flowscope.cli.options import PATH, spec_from
from flowscope.cli.terminal import printable, say, say_on_stderr

if TYPE_CHECKING:
    from flow_engine.explore.findings import Finding
    from flow_engine.explore.report import Report

_COLOURS = {"sure": "red", "likely": "yellow", "doubtful": "white"}
_MOST_UNREACHED = 20
_MOST_EVIDENCE = 8
_LONGEST_SECONDS = 86_400


@click.command("explore")
@click.argument("file", metavar="FLOW", type=PATH)
@click.option("--flow", metavar="NAME", help="Which flow, if the file holds several. Default: all of them.")
@click.option("--in", "payload_file", type=PATH, help="Start from this payload. Default: a made-up one.")
@click.option("--mocks", "mocks_files", multiple=True, type=PATH, help="Start from these mocks. Others are made up.")
@click.option("--replay", type=PATH, metavar="RUN", help="Start from the data of this saved run.")
@click.option("--param", multiple=True, metavar="NAME=VALUE", help="Give a parameter a value. Repeatable.")
@click.option("--seed", type=int, metavar="N", help="Decides guid() and rand(). Default: 0.")
@click.option(
    "--seconds",
    type=float,
    default=60,
    metavar="N",
    help="Stop searching after this long. Default: 60.",
)
@click.option("--jobs", type=click.IntRange(1, 60), metavar="N", help="How many processes. Default: one for each core.")
@click.option("--all", "doubtful", is_flag=True, help="Also report findings whose input may never occur.")
@click.option("--json", "as_json", is_flag=True, help="Print {runs, coverage, findings} as JSON.")
@click.option("--out", type=PATH, help="Write the findings as a test file, whose cases fail until they are mended.")
@click.option("--config", type=PATH, help="The settings that a .ff.ts file is compiled with.")
def command(seconds: float, jobs: int | None, doubtful: bool, as_json: bool, out: Path | None, **given: Any) -> None:
    """Look for inputs on which a flow goes wrong. Every call is mocked, so nothing reaches the network.

    Exits with 0 if it finds none, 1 if it finds some, and 2 for bad usage.

    \b
    Examples:
      flowscope explore orders.ff.ts
      flowscope explore orders.ff.ts --in payload.json --out found.flowtest.yaml
    """
    from flow_engine.explore.explorer import explore
    from flow_engine.explore.workers import cores
    from flow_engine.testing.writing import TEST_FILE
    from flowscope.cli.progress_bar import progress_bar

    if not 0 < seconds <= _LONGEST_SECONDS:
        raise UsageError(f"--seconds must be above 0 and at most {_LONGEST_SECONDS:,}", "Leave it out for a minute.")
    if out:
        check_overwrite(out, TEST_FILE)
    with progress_bar() as on_progress:
        report = explore(spec_from(given | {"offline": True}), seconds, jobs or cores(), on_progress)
    if as_json:
        click.echo(dump_json(report.as_json(doubtful=doubtful), indent=2))
    else:
        _print(report, doubtful)
    for problem in report.left_out:
        say_on_stderr(f"Not explored: {problem}")
    if report.cut_short:
        say_on_stderr(f"The time ran out for {listing(report.cut_short, most=5)}. A higher --seconds may find more.")
    if out:
        _write(report, out, doubtful)
    sys.exit(int(bool(report.findings(doubtful=doubtful))))


def _print(report: Report, doubtful: bool) -> None:
    findings = report.findings(doubtful=doubtful)
    for number, finding in enumerate(findings, 1):
        _print_finding(number, finding, with_flow=report.flow_count > 1)
    if unreached := report.unreached():
        click.echo("No input reached:")
        for part in unreached[:_MOST_UNREACHED]:
            say(f"  {part.file}:{part.branch_line or part.line}: {part}")
        if len(unreached) > _MOST_UNREACHED:
            click.echo(f"  … and {len(unreached) - _MOST_UNREACHED} more; --json lists them")
        click.echo()
    reached, total = report.coverage.tally("action")
    verdict = counted(len(findings), "finding") if findings else "No findings"
    left_out = len(report.findings(doubtful=True)) - len(findings)
    more = f" --all adds {counted(left_out, 'doubtful one')}." if left_out else ""
    actions = f"{reached} of {counted(total, 'action')}"
    click.echo(f"{verdict} in {counted(report.runs, 'run')}, which reached {actions}.{more}")


def _print_finding(number: int, finding: Finding, *, with_flow: bool) -> None:
    from flow_engine.results.explain.wording import evidence

    sureness, why = finding.sureness.name.lower(), finding.why
    label = click.style(f"{number}. {sureness}:", fg=_COLOURS[sureness], bold=True)
    summary = f"In {finding.flow}: {finding.summary}" if with_flow else finding.summary
    click.echo(f"{label} {printable(summary)}")
    problem = why.get("failure") or why.get("warning")
    said = problem["message"] if problem else why["summary"]
    lines = [f"  {finding.file}:{finding.line}: {said}", *evidence(why)[:_MOST_EVIDENCE]]
    if finding.also:
        lines.append(f"  It also breaks {listing(finding.also, most=5)}.")
    for line in (*lines, f"  Guard: {finding.guard}", ""):
        click.echo(line and f" {printable(line)}")


def _write(report: Report, out: Path, doubtful: bool) -> None:
    from flow_engine.testing.writing import write_cases

    if cases := report.cases(doubtful=doubtful):
        write_cases(out, cases)
        say_on_stderr(
            f"Wrote {counted(len(cases), 'case')} to {out}. `flowscope test` runs them, and shows how to debug each."
        )
    else:
        say_on_stderr(f"There is no case to write, so {out} was left as it is.")
