"""FlowForger ignores an option that belongs to another of its commands, so scripts pass one set of options to all."""

from __future__ import annotations

import click

from flowscope.cli.terminal import say_on_stderr

_WITH_A_VALUE = """
    in in-content-type out emit name config config-env param var vars mock mocks stop-before live replay-run budget
    sp-token dv-url dv-token graph-token word-token excel-token onedrive-token workflows-config workflows-dir
    artifacts-dir flow-id environment-id trigger-name flow-token skip-metadata-fields skip-action-names-for-kinds
"""
_FLAGS = """
    json pretty verbose auth strict-workflows cache-workflows skip-default-constructor description-comment
    description-jsdoc multiline-preserve multiline-flatten whitespace-spaced whitespace-compact expressions-strict
    expressions-relaxed
"""
_SAFEGUARDS = frozenset({"live", "mock", "mocks", "stop-before"})  # whoever gives one counts on it


def ignoring_foreign_options(command: click.Command) -> click.Command:
    """Accept each of FlowForger's options that the command has no use for. A misspelt one is still refused."""
    own = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    command.params += [
        _ignored(name, is_flag)
        for names, is_flag in ((_WITH_A_VALUE, False), (_FLAGS, True))
        for name in names.split()
        if f"--{name}" not in own
    ]
    return command


def _ignored(name: str, is_flag: bool) -> click.Option:
    def say_so(context: click.Context, _: click.Parameter, value: object) -> None:
        if value and name in _SAFEGUARDS:
            say_on_stderr(f"warning: {context.info_name} ignores --{name}")

    names = [f"--{name}", f"foreign_{name.replace('-', '_')}"]
    return click.Option(names, is_flag=is_flag, hidden=True, expose_value=False, callback=say_so)
