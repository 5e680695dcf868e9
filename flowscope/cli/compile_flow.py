"""`flowscope compile`: a flow in any form, written as the clientdata JSON that Power Automate imports."""

from __future__ import annotations

import json
from pathlib import Path

import click

from dsl.checks import obstacles_to_import
from dsl.clientdata import to_clientdata
from dsl.loading import load_flow
from flow_base.config import load_config
from flow_base.overwriting import CLIENTDATA
from flowscope.cli.converting import print_warnings, refuse_to_overwrite, write_result
from flowscope.cli.foreign import ignoring_foreign_options
from flowscope.cli.options import PATH
from flowscope.cli.terminal import say_on_stderr


@ignoring_foreign_options
@click.command("compile")
@click.argument("file", metavar="FLOW", type=PATH)
@click.option("--flow", "name", metavar="NAME", help="Which flow, if the file holds several.")
@click.option("--emit", type=click.Choice(["logicapps"]), help="Changes nothing: clientdata is the only format.")
@click.option("--into", type=PATH, metavar="EXPORT", help="Edit the flow in this export, changing only what differs.")
@click.option("--out", type=PATH, help="Where to write; - is stdout.  [default: clientdata.json, or EXPORT itself]")
@click.option("--config", type=PATH, help="The config file.  [default: the working directory's]")
@click.option("--config-env", metavar="NAME", help="The environment of the config to use.")
def command(
    file: Path,
    name: str | None,
    emit: str | None,
    into: Path | None,
    out: Path | None,
    config: Path | None,
    config_env: str | None,
) -> None:
    """Write a flow as clientdata JSON, or into its export.

    \b
    Examples:
      flowscope compile order-total.ff.ts --into Orders.zip
      flowscope compile order-total.ff.ts --out clientdata.json
    """
    config_file, settings = load_config(config, config_env)
    if into:
        from flowscope.cli.compile_into import compile_into

        compile_into(file, into, name, out, settings)
        return
    out = out or Path("clientdata.json")
    flow = load_flow(file, name, settings)
    refuse_to_overwrite(out, CLIENTDATA, flow, file, config_file)
    print_warnings([*flow.diagnostics, *obstacles_to_import(flow)])
    write_result(out, json.dumps(to_clientdata(flow, settings), indent=2, ensure_ascii=False) + "\n", flow)
    if emit is None and out.name.lower().endswith(".ir.json"):
        say_on_stderr(f"note: {out} holds clientdata, which flowscope can run, and not FlowForger's IR.")
