"""Reading text as people save it: UTF-8, UTF-16 or UTF-32, with or without a BOM."""

from __future__ import annotations

import json
import os
from pathlib import Path
from stat import S_ISREG

from flow_base import limits
from flow_base.busy_files import retry_while_busy
from flow_base.errors import FlowscopeError, LimitError

_SAVE_AS = "Save the file as UTF-8."


def read_bytes(path: Path) -> bytes:
    try:
        with retry_while_busy(lambda: path.open("rb")) as file:
            # A read sets aside all that it asks for, which on Windows is slow. A pipe's size is not known.
            status = os.fstat(file.fileno())
            size = status.st_size if S_ISREG(status.st_mode) else 0
            data = file.read(min(size or limits.FILE_BYTES, limits.FILE_BYTES) + 1)
    except FileNotFoundError:
        raise FlowscopeError(f"{path}: no such file", _hint_for_missing(path)) from None
    except (OSError, ValueError) as error:
        # Of a folder, Windows says only "Permission denied".
        is_folder = os.path.isdir(path)  # noqa: PTH112, since Path.is_dir may raise
        reason = "it is a folder" if is_folder else getattr(error, "strerror", error)
        raise FlowscopeError(f"{path}: cannot be read: {reason}", "Give the path of a readable file.") from None
    if len(data) > limits.FILE_BYTES:
        raise LimitError(f"{path}: larger than {limits.FILE_BYTES // limits.MEBIBYTE} MiB", "Use a smaller file.")
    return data


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str) -> str:
    """Decode a file's bytes. Every line end becomes `\\n`, so that a file means the same on every system."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FlowscopeError(f"{name}:{line}: the encoding is neither UTF-8 nor UTF-16", _SAVE_AS) from None
    if "\0" in text[:200]:
        raise FlowscopeError(f"{name}:1: this is not text", _SAVE_AS)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _hint_for_missing(path: Path) -> str:
    from flow_base.suggest import did_you_mean

    try:
        neighbours = [entry.name for entry in path.parent.iterdir()]
    except OSError:
        neighbours = []
    return did_you_mean(path.name, neighbours) or f"Check the path. Relative paths start at {Path.cwd()}."
