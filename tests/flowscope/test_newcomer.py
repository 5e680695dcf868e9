"""What someone meets first: help, completion, and the packed extension."""

import os
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import click
import pytest

from flowscope.cli import COMMANDS
from flowscope.cli import flowscope as group
from tests.support.process import FLOWSCOPE


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_examples_that_it_accepts(name):
    root = click.Context(group)
    command = group.get_command(root, name)
    shown = command.get_help(click.Context(command, root, name))
    examples = re.findall(rf"(?m)^    \S*?.*?\bflowscope {name}\b([^|)\n]*)", shown.partition("Options:")[0])
    assert examples
    for example in examples:
        command.make_context(name, shlex.split(example), root)


def test_no_summary_in_the_help_is_cut_off(flowscope):
    assert "..." not in flowscope("--help").stdout.partition("Options:")[2]


@pytest.mark.parametrize(
    ("shell", "set_up"),
    [
        ("bash --norc", 'eval "$(flowscope completion bash)"'),
        ("zsh -f", 'eval "$(flowscope completion zsh)"'),
        ("fish --no-config", "flowscope completion fish | source"),
    ],
)
def test_tab_completes_in_a_real_shell(tmp_path, shell, set_up):
    if os.name == "nt" or not shutil.which(shell.split()[0]):
        pytest.skip(f"needs {shell.split()[0]}")
    import pexpect

    (tmp_path / "orders.json").touch()
    path = f"{Path(FLOWSCOPE).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "HOME": str(tmp_path), "TERM": "dumb"}
    completed = {"expl": "explore", "run a --auto": "run a --auto-mock", "diff ord": "diff orders.json"}
    with pexpect.spawn(shell, env=env, cwd=tmp_path, encoding="utf-8", timeout=60) as terminal:
        terminal.sendline(f"{set_up}; printf '<%s>' ready")
        terminal.expect_exact("<ready>")
        for typed, whole in completed.items():
            terminal.sendline(f"flowscope {typed}\t\x01printf '<%s>' ")  # Ctrl-A goes to the start of the line
            terminal.expect_exact("".join(f"<{word}>" for word in whole.split()))


def test_only_an_option_that_does_something_is_suggested(flowscope):
    assert "--report" in flowscope("run", "flow.json", "--reprot").stderr
    assert "--out" not in flowscope("run", "flow.json", "--outt").stderr.replace("--outt", "")


def test_tab_after_an_unknown_command_says_nothing(flowscope):
    asking = {"_FLOWSCOPE_COMPLETE": "bash_complete", "COMP_WORDS": "flowscope nope x", "COMP_CWORD": "2"}
    done = flowscope(env=asking)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, "", "")


def test_the_packed_extension_replaces_only_an_extension(flowscope, tmp_path):
    for _ in range(2):
        assert flowscope("extension", "--out", "flowscope.vsix").returncode == 0
    with zipfile.ZipFile(tmp_path / "flowscope.vsix") as archive:
        assert {"extension/package.json", "extension/dist/extension.js"} < set(archive.namelist())
    zipfile.ZipFile(tmp_path / "solution.zip", "w").close()
    assert "this is a zip archive, not a packed extension" in flowscope("extension", "--out", "solution.zip").stderr


def test_a_missing_editor_says_how_to_install_by_hand(flowscope):
    done = flowscope("extension", "--editor", "no-such-editor")
    assert done.returncode == 1
    assert "Install from VSIX" in done.stderr
