"""`flowscope completion`: the script that makes Tab complete our commands and options."""

from __future__ import annotations

import click
from click.shell_completion import get_completion_class

# zsh starts without its completion system, and the script needs it.
_START_ZSH = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }"


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands and options.

    \b
    Add your shell's line to its start-up file:
      eval "$(flowscope completion bash)"
      eval "$(flowscope completion zsh)"
      flowscope completion fish | source
      flowscope completion powershell | Out-String | Invoke-Expression
    """
    completion = get_completion_class(shell)
    assert completion
    script = completion(context.find_root().command, {}, "flowscope", "_FLOWSCOPE_COMPLETE").source()
    if shell == "zsh":  # its first line must stay first, for those who save the script in their $fpath
        script = script.replace("\n", f"\n{_START_ZSH}\n", 1)
    click.echo(script.encode(), nl=False)  # as bytes, so that Windows adds no carriage returns
