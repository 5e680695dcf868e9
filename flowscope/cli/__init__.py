"""The command line. Each command is a module with a `command`, imported only when it is asked for."""

from __future__ import annotations

import os
import sys
from importlib import import_module

import click

from flow_base import __version__
from flow_base.errors import FlowscopeError
from flow_base.hints import speak_to
from flow_base.suggest import choices
from flowscope.cli.streams import prepare_streams
from flowscope.cli.terminal import print_error, say_on_stderr

# By job, each command with its module.
JOBS = {
    "Run and debug": {"run": "run", "debug": "debug", "mocks": "mocks", "examples": "examples"},
    "Find a cloud run": {"runs": "runs", "run-show": "run_show", "fetch": "fetch"},
    "Find faults": {"validate": "validate", "test": "testing", "explore": "explore"},
    "Read and change flows": {
        "list": "list_flows",
        "diff": "diff",
        "generate-dsl": "generate_dsl",
        "compile": "compile_flow",
    },
    "Keep the cloud in step": {"pull": "pull", "push": "push", "activate": "activate"},
    "Set up": {"extension": "extension", "completion": "completion", "init": "init", "scopes": "scopes"},
    "Serve editors and agents": {"dap": "serve_dap", "lsp": "serve_lsp", "mcp": "serve_mcp", "phases": "phases"},
}
COMMANDS = {name: module for commands in JOBS.values() for name, module in commands.items()}
_WORDS_FOR_FLAGS = {"help": "--help", "version": "--version"}
_INTERRUPTED = 130


def _load_command(name: str) -> click.Command:
    command: click.Command = import_module(f"{__name__}.{COMMANDS[name]}").command
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:  # the shell is asking for completions
                return None
            ctx.fail(f"No such command '{cmd_name}'. {choices(cmd_name, COMMANDS)}")
        return _load_command(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            with formatter.section(job):
                summaries = {name: _load_command(name).get_short_help_str(limit=80) for name in names}
                formatter.write_dl([(name.ljust(width), summary) for name, summary in summaries.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.NoSuchOption as error:  # click would suggest the hidden options, which do nothing
            parameters = error.ctx.command.params if error.ctx else []
            hidden = {name for each in parameters if getattr(each, "hidden", False) for name in each.opts}
            near = [name for name in error.possibilities or () if name not in hidden]
            raise click.NoSuchOption(error.option_name, possibilities=near, ctx=error.ctx) from None
        except KeyboardInterrupt:  # click would exit with 1, which here means that a flow failed
            say_on_stderr("Interrupted.")
            sys.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, "-v", "--version", message="%(version)s")
def flowscope() -> None:
    """Run and debug Power Automate and Logic Apps flows on your own machine."""


def main() -> None:
    speak_to("command line")
    prepare_streams()
    arguments = sys.argv[1:]
    if arguments and arguments[0] in _WORDS_FOR_FLAGS:
        arguments = [*arguments[1:], _WORDS_FOR_FLAGS[arguments[0]]]
    try:
        # click would expand every argument, `--param rate=%N%` and `-x "print a?['b']"` too. See flow_base.patterns.
        flowscope.main(arguments, prog_name="flowscope", windows_expand_args=False)
    except FlowscopeError as error:
        print_error(str(error))
        sys.exit(error.exit_code)
    except MemoryError:
        print_error("the machine ran out of memory\nhint: Try it with less data.")
        sys.exit(1)
    except OSError as error:  # most often a full disk behind stdout
        print_error(str(error))
        os._exit(1)
