"""The worker process: a line of JSON in, a line of JSON out, until its input closes."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Timer
from typing import Any

from flow_base import limits

TIMED_OUT = 124  # the exit code with which it gives up on a job
REGEX = "Regex"  # the type of a job that is no action's
Message = dict[str, Any]


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # in the debugger, Ctrl-C means pause
    _limit_memory()
    for line in sys.stdin.buffer:
        print(json.dumps(_answer(json.loads(line))), flush=True)


def _answer(job: Message) -> Message:
    if job["type"] == REGEX:
        return _search(job)
    try:
        perform = _engine(job["type"])
    except ImportError as error:
        return {"problem": "unsupported", "message": f"The engine for this code did not load: {error}."}
    watchdog = Timer(job["seconds"], os._exit, [TIMED_OUT])
    watchdog.start()
    try:
        return perform(job)
    finally:
        watchdog.cancel()


def _search(job: Message) -> Message:
    """A search never lets go of the GIL, so a Timer would not fire. The fault handler's watchdog needs no GIL."""
    import faulthandler

    faulthandler.dump_traceback_later(job["seconds"], exit=True)
    pattern = re.compile(job["pattern"], job["flags"])
    found = [pattern.search(text) is not None for text in job["texts"]]
    faulthandler.cancel_dump_traceback_later()
    return {"value": found}


def _engine(action_type: str) -> Callable[[Message], Message]:
    if action_type == "Xslt":
        from flow_engine.outside.scripts.xslt import transform

        return transform
    from flow_engine.outside.scripts.javascript import run_script

    return run_script


def _limit_memory() -> None:
    """This also bounds what lies outside JavaScript's heap. Only Linux enforces it."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (limits.SCRIPT_PROCESS_BYTES, limits.SCRIPT_PROCESS_BYTES))


if __name__ == "__main__":
    main()
