"""`flowscope diff`: what differs in meaning between two versions, and what they do differently."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from flow_base.addresses import address_in
from flow_base.errors import FlowscopeError, UsageError
from flow_base.patterns import expand
from flowscope.cli.cloud_options import config_of, flow_choosing_options, open_cloud
from flowscope.cli.options import PATH, spec_from
from flowscope.cli.terminal import say_on_stderr, wants_json, warn

if TYPE_CHECKING:
    from dsl.diff.flows import FlowDiff
    from dsl.diff.solutions import SolutionDiff
    from flowscope.comparing.report import Json

_DIFFERENT, _TROUBLE = 1, 2
_FOR_ONE_FLOW = ("payload_file", "mocks_files", "mock", "replay")
_ASK_FOR_A_RUN = ("run", "param", "now", *_FOR_ONE_FLOW)


@click.command("diff", short_help="Compare what two versions of a flow or a solution mean.")
@click.argument("versions", metavar="OLD NEW", nargs=-1, type=click.Path(readable=False))
@click.option("--flow", metavar="NAME", help="Compare only this flow of a solution.")
@click.option("--json", "as_json", is_flag=True, help="Print the differences as JSON.")
@click.option("--pretty", is_flag=True, help="Print text. With --file, JSON is the default when piped.")
@click.option("--report", type=PATH, help="Also write the differences as a picture, in one HTML file.")
@click.option("--run", is_flag=True, help="Also run both, offline, making up the inputs that are not given.")
@click.option("--in", "payload_file", type=PATH, help="The trigger's payload, as JSON. Any input implies --run.")
@click.option("--mocks", "mocks_files", multiple=True, type=PATH, help="A JSON object of actions' outputs.")
@click.option("--mock", multiple=True, metavar="ACTION=FILE", help="One action's outputs. Repeatable.")
@click.option("--param", multiple=True, metavar="NAME=VALUE", help="Give a parameter a value. Repeatable.")
@click.option("--replay", type=PATH, metavar="RUN", help="Take the payload and the answers from a saved run.")
@click.option("--now", metavar="TIME", help="Start the clock of both runs here.")
@flow_choosing_options
@click.option("--git", "for_git", is_flag=True, help="Take the arguments of Git's diff.external.")
def command(versions: tuple[str, ...], as_json: bool, for_git: bool, **given: Any) -> None:
    """Compare two files, folders or Git revisions (HEAD~1:flow.json), ignoring order, layout and spelling.

    With --file, compare that file with its flow in the cloud. For a flow outside solutions, add its address.

    Exits with 0 if they mean the same, 1 if they differ, and 2 if they could not be compared.

    \b
    Examples:
      flowscope diff old.zip new.zip
      flowscope diff HEAD orders.ff.ts --run
    """
    try:
        if given["report"]:
            _check_report(given["report"], for_git)
        if for_git:
            from flowscope.comparing.git_driver import lines_for_git

            _print(lines_for_git(versions, config_of(given).settings))
        elif given["file"]:
            show_and_exit(_compare_with_cloud(versions, given), wants_json(as_json, given["pretty"]))
        elif len(names := _expanded(versions)) == 2:
            show_and_exit(_compare_versions(names[0], names[1], given), as_json)
        else:
            hint = "Write flowscope diff old.zip new.zip, or HEAD flow.json. To compare with the cloud, --file FLOW."
            raise UsageError("diff takes two versions", hint)
    except FlowscopeError as error:
        error.exit_code = _TROUBLE  # here 1 means that the versions differ
        raise


def _expanded(versions: tuple[str, ...]) -> list[str]:
    """A colon that is not a drive's marks a Git revision, which is no pattern."""
    return [name for version in versions for name in ([version] if ":" in version[2:] else expand(version))]


def show_and_exit(report: Json, as_json: bool) -> None:
    from flowscope.comparing.text import report_lines

    _print([json.dumps(report, indent=2, ensure_ascii=False)] if as_json else report_lines(report))
    if report.get("unreadable"):
        sys.exit(_TROUBLE)
    behaves_alike = report.get("behaviour", {}).get("identical", True)
    sys.exit(0 if report["identical"] and behaves_alike else _DIFFERENT)


def _compare_versions(old_name: str, new_name: str, given: dict[str, Any]) -> Json:
    from tempfile import TemporaryDirectory

    from dsl.diff.flows import FlowDiff
    from flowscope.comparing.report import report_on
    from flowscope.comparing.versions import compare, open_versions

    if any(address_in(Path(name)) for name in (old_name, new_name, given["replay"] or "")):
        raise UsageError("diff works offline", "Save the run first: flowscope fetch ADDRESS --out night.run.json")
    with TemporaryDirectory(prefix="flowscope-") as scratch:
        old, new = open_versions(old_name, new_name, config_of(given).settings, Path(scratch))
        diff = compare(old, new, given["flow"])
        report = report_on(diff)
        _draw(diff, given["report"])
        if not any(given[name] for name in _ASK_FOR_A_RUN):
            return report
        from flowscope.comparing.behaviour import compare_behaviour

        spec = spec_from(given)
        if isinstance(diff, FlowDiff):
            return {**report, "behaviour": compare_behaviour(diff, old.path, new.path, spec)}
        if any(given[name] for name in _FOR_ONE_FLOW):
            raise UsageError("a payload, mocks and a saved run belong to one flow", "Pick it with --flow NAME.")
        for changed, described in zip(diff.changed, report["flows"], strict=False):
            try:
                described["behaviour"] = compare_behaviour(changed, old.path, new.path, spec)
            except FlowscopeError as error:  # one flow that cannot run must not hide the others
                described["behaviour"] = {"error": error.message}
        return report


def _compare_with_cloud(addresses: tuple[str, ...], given: dict[str, Any]) -> Json:
    from dsl.cloud_names import with_cloud_names
    from dsl.diff.flows import compare_flows
    from flowscope.cli.syncing_options import place_of, warn_of_copies
    from flowscope.comparing.report import report_on
    from flowscope.syncing.local_flows import namesakes, open_local, unnamed

    if len(addresses) > 1:
        raise UsageError("--file is compared with the cloud", "Leave out --file to compare two versions.")
    if any(given[name] for name in _ASK_FOR_A_RUN):
        raise UsageError("a flow in the cloud is not run", "Pull it to a file, and compare the two files.")
    local = open_local(given, config_of(given).settings, warn)
    with open_cloud(given) as cloud:
        place, id = place_of(cloud, given | {"address": addresses[0] if addresses else None}, local.id)
        if id is None and local.name is None:
            raise unnamed(local)
        ids = [id] if id else place.named(str(local.name))
        if len(ids) > 1:
            raise namesakes(str(local.name), ids)
        live = place.with_id(ids[0])
        warn_of_copies([live], cloud)
    diff = compare_flows(live.flow, with_cloud_names(local.flow))
    _draw(diff, given["report"])
    return report_on(diff) | {"workflowId": live.id, "flowName": live.name}


def _check_report(path: Path, for_git: bool) -> None:
    from flow_base.overwriting import REPORT, check_overwrite

    if for_git:
        raise UsageError("--report does not go with --git", "Write flowscope diff HEAD flow.json --report diff.html.")
    check_overwrite(path, REPORT, "--report")


def _draw(diff: FlowDiff | SolutionDiff, path: Path | None) -> None:
    if path:
        from flowscope.report.diff import write_diff_report

        write_diff_report(diff, path)
        say_on_stderr(f"Wrote {path}")


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)
