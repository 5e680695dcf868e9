"""Searching with a regular expression that a user wrote, within a time limit.

Python cannot stop a search from another thread, so one that may be slow runs in a script worker.
"""

from __future__ import annotations

import atexit
import os
import re
from functools import cache

from flow_base import limits
from flow_base.errors import LimitError
from flow_engine.outside.scripts.layer import Worker
from flow_engine.outside.scripts.worker import REGEX

_CAN_BACKTRACK = frozenset("*+?{|")


def is_found(pattern: str | re.Pattern[str], text: str) -> bool:
    return found_in_each(re.compile(pattern), [text])[0]


def found_in_each(pattern: re.Pattern[str], texts: list[str]) -> list[bool]:
    if _CAN_BACKTRACK.isdisjoint(pattern.pattern):
        return [pattern.search(text) is not None for text in texts]
    job = {"type": REGEX, "pattern": pattern.pattern, "flags": pattern.flags, "texts": texts}
    answer = _worker(os.getpid()).ask(job, limits.REGEX_SECONDS)
    if answer.get("problem") == "unsupported":
        raise LimitError(answer["message"], "A regular expression runs there too. Close some programs, and try again.")
    if "problem" in answer:  # the pattern is not quoted, since a flow may have made it of a secret
        problem = f"a regular expression did not finish within {limits.REGEX_SECONDS:g} seconds"
        raise LimitError(problem, "Look for a repeat inside a repeat, such as (a+)+, and simplify it.")
    return list(answer["value"])


@cache
def _worker(process_id: int) -> Worker:
    """One for each process, since a forked one must not use its parent's pipes."""
    worker = Worker()
    atexit.register(worker.close)
    return worker
