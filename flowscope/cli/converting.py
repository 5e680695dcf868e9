"""What the commands that write files share: a result is written whole, and never over an input or a foreign file."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click

from dsl.diagnostics import Diagnostic
from dsl.model import Flow
from flow_base.errors import UsageError
from flow_base.files import write_atomically
from flow_base.overwriting import FileKind, check_overwrite
from flow_base.strings import counted
from flowscope.cli.terminal import say_on_stderr, warn


def refuse_to_overwrite(out: Path, kind: FileKind, flow: Flow, *others: Path | None, option: str = "--out") -> None:
    """The inputs are the files of the flow and of its neighbours, and the `others`."""
    if str(out) == "-":
        return
    target = Path(os.path.realpath(out))  # as the writer will: `missing/../flow.json` is flow.json
    for path in filter(None, {*others, *(each.file for each in (flow, *flow.neighbours))}):
        with suppress(OSError):
            if target.samefile(path):
                raise UsageError(f"{out}: this is an input, so it is not overwritten", "Name another file to write.")
    check_overwrite(out, kind, option)


def print_warnings(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        warn(diagnostic.render())


def write_result(out: Path, text: str, flow: Flow) -> None:
    if str(out) == "-":
        click.echo(text, nl=False)
        return
    write_atomically(out, text)
    count = len(flow.actions)
    say_on_stderr(f"Wrote {out} ({counted(count, 'action')}).")
