"""`flowscope mocks`: the files that let a flow run with no tenant. A file that is already there is left alone."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

from flow_base.errors import UsageError
from flow_base.files import write_atomically
from flow_base.overwriting import MOCKS, PAYLOAD
from flow_base.run_spec import FlowSpec
from flow_base.strings import counted
from flow_engine.runner import Program
from flowscope.cli.converting import print_warnings, refuse_to_overwrite
from flowscope.cli.options import PATH
from flowscope.cli.terminal import say_on_stderr
from flowscope.quoting import shell_word


@click.command("mocks")
@click.argument("file", metavar="FLOW", type=PATH)
@click.option("--flow", "name", metavar="NAME", help="Which flow, if the file holds several.")
@click.option("--out", type=PATH, default="mocks.json", show_default=True, help="Where to write the mocks.")
@click.option("--payload", type=PATH, help="Where to write the payload.  [default: payload.json beside the mocks]")
@click.option("--force", is_flag=True, help="Replace mocks and a payload that already exist.")
@click.option("--config", type=PATH, help="The settings that a .ff.ts file is compiled with.")
@click.option("--json", "as_json", is_flag=True, help="Write nothing, and print {payload, mocks, parameters}.")
def command(
    file: Path, name: str | None, out: Path, payload: Path | None, force: bool, config: Path | None, as_json: bool
) -> None:
    """Write a mock for every outside call, and a sample payload.

    \b
    Example:
      flowscope mocks Orders.zip --flow "Place order"
    """
    program = Program(FlowSpec(file=file, flow=name, config=config))
    flow, config_file = program.flow, program.config.path
    print_warnings(each for each in flow.diagnostics if each.code in ("unreadable-flow", "several-versions"))
    samples = program.samples()
    if as_json:
        click.echo(_json(samples._asdict()), nl=False)
        return
    payload = payload or out.parent / "payload.json"
    if str(out.resolve()).casefold() == str(payload.resolve()).casefold():  # most makers' disks ignore case
        raise UsageError("the mocks and the payload must be two files", "Change --out or --payload.")
    refuse_to_overwrite(out, MOCKS, flow, file, config_file)
    refuse_to_overwrite(payload, PAYLOAD, flow, file, config_file, option="--payload")
    _write_all({out: _json(samples.mocks), payload: _json(samples.payload)}, force)
    words = ["flowscope", "run", str(file), *(["--flow", name] if name else [])]
    words += ["--in", str(payload), "--mocks", str(out), "--offline", *(["--config", str(config)] if config else [])]
    words += [word for key, value in samples.parameters.items() for word in ("--param", f"{key}={_argument(value)}")]
    mocked = counted(len(samples.mocks), "action")
    say_on_stderr(f"Wrote {out} ({mocked}) and {payload}. The values are made up. Next:")
    click.echo(" ".join(map(shell_word, words)))


def _write_all(files: dict[Path, str], force: bool) -> None:
    changed = {path: text for path, text in files.items() if not (path.is_file() and path.read_bytes() == _bytes(text))}
    if not force and (taken := [str(path) for path in changed if path.exists()]):
        problem = f"{' and '.join(taken)} would be overwritten, so nothing was written"
        raise UsageError(problem, "Choose other names with --out and --payload, or pass --force.")
    for path, text in changed.items():
        write_atomically(path, _bytes(text))


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _argument(value: Any) -> str:
    """`--param` reads its value as JSON if it can, so text that looks like JSON needs quotes."""
    if isinstance(value, str):
        try:
            json.loads(value)
        except ValueError:
            return value
    return json.dumps(value, ensure_ascii=False)
