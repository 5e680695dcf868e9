"""`flowscope generate-dsl`: a flow in any form, written as `.ff.ts`."""

from __future__ import annotations

from pathlib import Path

import click

from dsl.generate.generator import Options, generate_source
from dsl.loading import load_flow
from flow_base.config import load_config
from flow_base.errors import UsageError
from flow_base.overwriting import FLOW_SOURCE
from flow_base.suggest import listing
from flowscope.cli.converting import print_warnings, refuse_to_overwrite, write_result
from flowscope.cli.foreign import ignoring_foreign_options
from flowscope.cli.options import PATH, comma_separated
from flowscope.cli.terminal import say_on_stderr


@ignoring_foreign_options
@click.command("generate-dsl", short_help="Write a flow as .ff.ts code.")
@click.argument("file", metavar="[FLOW]", type=PATH, required=False)
@click.option("--in", "given", type=PATH, help="The flow; the same as FLOW.")
@click.option("--flow", "which", metavar="NAME", help="Which flow, if the file holds several.")
@click.option("--out", type=PATH, default="flow.native.ts", show_default=True, help="Where to write; - is stdout.")
@click.option("--name", metavar="NAME", help="Give the flow this name.")
@click.option("--skip-metadata-fields", metavar="A,B", default="", help="Fields of metadata to leave out.")
@click.option("--description-jsdoc/--description-comment", help="Write notes as @description or (default) as //.")
@click.option("--config", type=PATH, help="The config file.  [default: the working directory's]")
def command(
    file: Path | None,
    given: Path | None,
    which: str | None,
    out: Path,
    name: str | None,
    skip_metadata_fields: str,
    description_jsdoc: bool,
    config: Path | None,
) -> None:
    """Write a flow as .ff.ts code that compiles back to the same flow.

    \b
    Example:
      flowscope generate-dsl Orders.zip --flow "Order total" --out order-total.ff.ts
    """
    path = given or file
    if path is None or (given and file):
        raise UsageError("give one flow to convert", "Write flowscope generate-dsl --in export.zip --out flow.ff.ts.")
    config_file, settings = load_config(config)
    flow = load_flow(path, which, settings)
    refuse_to_overwrite(out, FLOW_SOURCE, flow, path, config_file)
    print_warnings(flow.diagnostics)
    skipped = frozenset(comma_separated(skip_metadata_fields))
    write_result(out, generate_source(flow, Options(name, description_jsdoc, skipped)), flow)
    if outside := [each for each in flow.parameter_values if not each.startswith("$")]:
        note = f"note: the values of {listing(outside)} lie outside the definition, so they were not copied."
        say_on_stderr(f"{note} Give them with --param.")
