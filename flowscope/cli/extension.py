"""`flowscope extension`: the VS Code extension, for someone who has no checkout and no Node."""

from __future__ import annotations

import io
import shutil
import subprocess
import zipfile
from pathlib import Path

import click

from flow_base.errors import FlowscopeError
from flow_base.files import write_atomically
from flow_base.overwriting import Existing, FileKind, check_overwrite
from flow_base.state import bundled, state_folder
from flowscope.cli import options
from flowscope.cli.terminal import say_on_stderr

_PACKED = ("package.json", "README.md", "dist/*", "syntaxes/*")
_MANIFEST = "extension/package.json"
_BY_HAND = 'Or run `flowscope extension --out flowscope.vsix`, and choose "Extensions: Install from VSIX" in VS Code.'


@click.command("extension")
@click.option("--editor", default="code", show_default=True, metavar="COMMAND", help="The editor's own command.")
@click.option("--out", type=options.PATH, help="Only write the packed extension to this file.")
def command(editor: str, out: Path | None) -> None:
    """Install the VS Code extension.

    \b
    Examples:
      flowscope extension
      flowscope extension --editor code-insiders
      flowscope extension --out flowscope.vsix
    """
    if out:
        check_overwrite(out, FileKind("a packed extension", _is_packed_extension))
        write_atomically(out, _packed())
        say_on_stderr(f"Wrote {out}")
    else:
        _install(editor)


def _install(editor: str) -> None:
    program = shutil.which(editor)
    if not program:
        raise FlowscopeError(f"'{editor}' is not on PATH", f"Name your editor's command with --editor. {_BY_HAND}")
    file = state_folder() / "flowscope.vsix"
    write_atomically(file, _packed())
    # On Windows the editor's command is a batch file, which would misread a folder's name that has an & in it.
    arguments = ["--install-extension", file.name, "--force"]
    if subprocess.run([Path(program).absolute(), *arguments], cwd=file.parent).returncode:
        raise FlowscopeError(f"{editor} did not install the extension", f"Mend what it reported. {_BY_HAND}")


def _packed() -> bytes:
    """An editor reads only the `extension/` folder of a VSIX. The rest of that format is for a marketplace."""
    source = bundled("vscode-extension")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for pattern in _PACKED:
            for file in sorted(source.glob(pattern)):
                archive.writestr(f"extension/{file.relative_to(source).as_posix()}", file.read_bytes())
    return packed.getvalue()


def _is_packed_extension(file: Existing) -> bool:
    return file.data.startswith(b"PK") and _MANIFEST.encode() in file.data
