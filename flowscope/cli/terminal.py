"""Text for a terminal. A flow's data may hold control characters, and must not get to drive the screen."""

from __future__ import annotations

import os
import re
import sys
from functools import cache
from typing import Any

import click

_STATUS_LOOKS = {
    "Succeeded": ("✓", "green"),
    "Failed": ("✗", "red"),
    "TimedOut": ("✗", "red"),
    "Skipped": ("-", "bright_black"),
}
_OTHER_STATUS = ("■", "yellow")


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: f"\\x{ord(match[0]):02x}", text)


def styled(text: str, **style: Any) -> str:
    return click.style(printable(text), **style)


@cache
def status_mark(status: str) -> str:
    mark, colour = _STATUS_LOOKS.get(status, _OTHER_STATUS)
    return click.style(mark, fg=colour)


def status_colour(status: str) -> str:
    return _STATUS_LOOKS.get(status, _OTHER_STATUS)[1]


def say(text: str) -> None:
    click.echo(printable(text))


def _echo_on_stderr(text: str) -> None:
    """A line that nobody can read is no reason to stop, least of all between two of a flow's writes."""
    try:
        click.echo(text, err=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def say_on_stderr(text: str) -> None:
    _echo_on_stderr(printable(text))


def warn(text: str) -> None:
    _echo_on_stderr(f"{styled('warning:', fg='yellow', bold=True)} {printable(text)}")


def print_error(text: str) -> None:
    _echo_on_stderr(f"{styled('error:', fg='red', bold=True)} {printable(text)}")


def wants_json(as_json: bool, pretty: bool) -> bool:
    """With neither --json nor --pretty, a pipe gets JSON and a terminal gets text."""
    return as_json or not (pretty or sys.stdout.isatty())
