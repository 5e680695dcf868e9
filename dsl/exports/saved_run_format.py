"""What makes a file a saved run that we can read. Both its readers check this: that of its flows, and the engine's."""

from __future__ import annotations

from typing import Any

from flow_base.errors import FlowscopeError, LimitError
from flow_base.jsonc import parse_json

FORMAT = "flowscope-run"
VERSION = 1
_SAVE_AGAIN = "The file was left as it is. Restore it, or fetch or save the run again."


def parse_saved_run(text: str, name: str) -> Any:
    try:
        return parse_json(text, name)
    except LimitError:
        raise
    except FlowscopeError as error:
        place = error.message.partition(": not valid JSON")[0]
        raise FlowscopeError(f"{place}: this saved run is cut short, or is not JSON", _SAVE_AGAIN) from None


def check_format(stored: Any, name: str) -> None:
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise FlowscopeError(f"{name}: this is not a saved run", "Make one with `flowscope fetch ADDRESS`.")
    if type(version := stored.get("version")) is int and version > VERSION:
        problem = f"{name}: this saved run has format version {version}, and this flowscope reads up to {VERSION}"
        raise FlowscopeError(problem, "Upgrade flowscope. The file was left as it is.")


def damaged(name: str, detail: str) -> FlowscopeError:
    return FlowscopeError(f"{name}: this saved run is damaged: {detail}", _SAVE_AGAIN)
