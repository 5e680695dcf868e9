"""`flowscope pull`: flows from the cloud, as files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from flow_base.errors import UsageError
from flow_base.strings import counted
from flowscope.cli.cloud_options import cloud_options, config_of
from flowscope.cli.foreign import ignoring_foreign_options
from flowscope.cli.options import PATH, comma_separated
from flowscope.cli.syncing_options import connected, place_of, warn_of_copies
from flowscope.cli.terminal import say, warn

if TYPE_CHECKING:
    from flowscope.syncing.pulling import Pull


@ignoring_foreign_options
@click.command("pull", short_help="Write flows from the cloud to files.")
@cloud_options
@click.option("--all", is_flag=True, help="Every flow.")
@click.option("--solution", metavar="NAME", help="Every flow of the solution with this unique name.")
@click.option("--out", type=PATH, help="The file to write, or with --all or --solution the folder.")
@click.option("--json", "as_json", is_flag=True, help="Write the clientdata as it is stored, not .ff.ts code.")
@click.option("--no-children", is_flag=True, help="Leave out the child flows.")
@click.option("--skip-metadata-fields", metavar="A,B", default="", help="Fields of metadata to leave out.")
@click.option("--description-jsdoc/--description-comment", help="Write notes as @description or (default) as //.")
def command(out: Path | None, as_json: bool, **given: Any) -> None:
    """Write a flow and its child flows as .ff.ts files, or all the flows of a solution.

    The flows of solutions come from Dataverse (--url). For any other flow, or a Logic App, give its ADDRESS from the
    portal. --file refreshes a file that was pulled before.

    \b
    Example:
      flowscope pull --name "Nightly orders" --url https://contoso.crm.dynamics.com --auth
    """
    from dsl.generate.generator import Options
    from flowscope.syncing.local_flows import open_local
    from flowscope.syncing.pulling import Pull

    is_many = given["all"] or given["solution"]
    if is_many and (given["id"] or given["name"] or given["file"]):
        raise UsageError("both one flow and many are asked for", "Give --all or --solution, or else --id or --name.")
    if not (is_many or given["address"] or given["id"] or given["name"] or given["file"]):
        raise _no_flow()
    id, name = given["id"], given["name"]
    if given["file"]:
        local = open_local(given, config_of(given).settings, warn)
        id, name = local.id, local.name
        if out is None:
            out, as_json = local.path, not local.is_source
    skipped = frozenset(comma_separated(given["skip_metadata_fields"]))
    style = Options(None, given["description_jsdoc"], skipped)
    with connected(given) as cloud:
        place, id = place_of(cloud, given, id)
        folder = Path()
        if out:
            folder = out if is_many else out.parent
        pull = Pull(place, folder, as_json, style, say, warn)
        if is_many and id:
            raise UsageError("the address names one flow", "Leave out --all, or give the environment's address.")
        if is_many:
            _pull_many(pull)
        else:
            _pull_one(pull, id or _id_of(pull, name), out, with_children=not (as_json or given["no_children"]))
        warn_of_copies([live for live, _ in pull.flows.values()], cloud)


def _id_of(pull: Pull, name: str | None) -> str:
    if not name:
        raise _no_flow()
    first, *others = pull.place.named(name)
    if others:
        warn(f"{len(others) + 1} flows are named {name}, and this is {first}. Give --id for {', '.join(others)}.")
    return first


def _pull_one(pull: Pull, id: str, out: Path | None, *, with_children: bool) -> None:
    from flowscope.syncing.pulling import lone_path

    live = pull.place.with_id(id)
    pull.add(live, out or lone_path(live, as_json=pull.as_json))
    if with_children:
        pull.add_children(live)
    first, *children = pull.flows.values()
    pull.write(*first)
    for child in children:
        pull.write_or_warn(*child)


def _pull_many(pull: Pull) -> None:
    from flow_engine.live.cloud.api import CloudError

    ids = pull.place.ids()
    for id in sorted(ids):  # so that the same one of two namesakes gets the plain name each time
        try:
            pull.add(pull.place.with_id(id))
        except CloudError as error:
            if not error.is_missing:
                raise
            warn(f"{id} was not pulled: {error.message}")
    written = sum(pull.write_or_warn(live, path) for live, path in pull.flows.values())
    say(f"Pulled {written} of {counted(len(ids), 'flow')}.")


def _no_flow() -> UsageError:
    return UsageError("you have not said which flow", "Give its address, or --name, --id, --file, --solution or --all.")
