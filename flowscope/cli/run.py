"""`flowscope run`: run a flow once, and show what happened."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from flow_base.errors import FlowscopeError, UsageError
from flow_base.signals import ending_signals
from flowscope.cli import options
from flowscope.cli.foreign import ignoring_foreign_options
from flowscope.cli.terminal import say_on_stderr, wants_json

if TYPE_CHECKING:
    from flow_engine.interpreter.run import Run
    from flowscope.cli.progress import Progress

_STOPPED_BY_GUARD, _SIGNALLED = 3, 128


@ignoring_foreign_options
@click.command("run")
@options.flow_options
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON. The default when piped.")
@click.option("--pretty", is_flag=True, help="Print a tree. The default on a terminal.")
@click.option("--verbose", is_flag=True, help="Show every iteration, and more of each value.")
@click.option("--report", type=options.PATH, help="Also write the run as a picture, in one HTML file.")
@click.option(
    "--artifacts-dir", type=options.PATH, default="ff-artifacts", show_default=True, help="Where saved files go."
)
@click.option("--replay-run", metavar="ID", help="Fetch this run of the flow from Power Automate, and --replay it.")
@click.option("--id", "workflow_id", metavar="GUID", help="The flow's id for --replay-run, if its file has none.")
@options.access_options
def command(as_json: bool, pretty: bool, verbose: bool, report: Path | None, artifacts_dir: Path, **given: Any) -> None:
    """Run a flow once. Its calls really happen, unless they are mocked, recorded or guarded.

    Exits with 0 if the run succeeded, 1 if it did not, 2 for bad usage, and 3 if a guard stopped it.

    \b
    Examples:
      flowscope run order-total.ff.ts --in payload.json
      flowscope run Orders.zip --flow "Place order" --auto-mock
      flowscope run fixed.json --replay night.run.json
    """
    gc.disable()  # a run only adds to its journal, and the process ends with it
    # Imported from deep in our own imports, Lark makes Python grow and shrink its stack 200 times.
    import lark  # noqa: F401

    from flow_engine.runner import Session
    from flowscope.cli.progress import Progress
    from flowscope.cli.replaying import with_run_at_hand

    if report:
        _check_report(report, given["cassette"])
    progress = Progress()
    spec = with_run_at_hand(options.spec_from(given), given["replay_run"], given["workflow_id"])
    with closing(Session(spec, progress.log)) as session:
        run = session.new_run()
        interruption = _drive(run, progress)
        with suppress(FlowscopeError):  # closing tries to save again, and reports it once the result is out
            session.conclude(run)
        try:
            _print_result(run, wants_json(as_json, pretty), verbose)
        finally:  # the reader may have left, as `head` does
            if not interruption:
                _write_files(run, artifacts_dir, report)
        if interruption:
            progress.log("Interrupted.")
            sys.exit(_SIGNALLED + interruption)
    _exit_at_once(_STOPPED_BY_GUARD if run.stopped else int(run.root.status != "Succeeded"))


def _exit_at_once(code: int) -> NoReturn:
    """On its own way out, Python would take the journal and every module apart, object by object."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


def _check_report(report: Path, cassette: Path | None) -> None:
    from flow_base.overwriting import REPORT, check_overwrite

    if cassette and os.path.realpath(report) == os.path.realpath(cassette):
        raise UsageError(f"{report}: --report and --cassette name the same file", "Give --report another name.")
    check_overwrite(report, REPORT, "--report")


def _drive(run: Run, progress: Progress) -> int | None:
    """Run to the end, or to the first step after a signal, which is returned. A second Ctrl-C stops at once."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        received.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    earlier = {number: signal.signal(number, note) for number in ending_signals()}
    try:
        for event in run.events():
            if received:
                run.abandon("Cancelled")
                return received[0]
            if progress.on_terminal:
                progress.show(event)
    finally:
        progress.clear()
        for number, handler in earlier.items():
            signal.signal(number, handler)
    return None


def _print_result(run: Run, as_json: bool, verbose: bool) -> None:
    from flowscope.cli import run_output

    if as_json:
        run_output.print_json(run)
    else:
        run_output.print_tree(run, verbose)
    run_output.print_notes(run)


def _write_files(run: Run, artifacts_dir: Path, report: Path | None) -> None:
    from flow_engine.results.artifacts import artifacts_of

    if artifacts := artifacts_of(run.journal):
        from flowscope.cli.artifacts import write_artifacts

        for path in write_artifacts(artifacts, artifacts_dir):
            say_on_stderr(f"Saved {path}")
    if report:
        from flowscope.report import write_report

        write_report(run, report)
        say_on_stderr(f"Wrote {report}")
