"""One line on stderr that says where a long run is. A short run, or a pipe, never sees it."""

from __future__ import annotations

import shutil
import sys
import time

from flow_engine.interpreter.scheduler import Event
from flow_engine.journal.records import Record
from flowscope.cli.terminal import printable, say_on_stderr

_FIRST_AFTER_SECONDS, _EVERY_SECONDS = 0.5, 0.1


class Progress:
    def __init__(self) -> None:
        self.on_terminal = sys.stderr.isatty()
        self._began = time.monotonic()
        self._due = self._began + _FIRST_AFTER_SECONDS
        self._width = 0

    def show(self, event: Event) -> None:
        if (now := time.monotonic()) < self._due:
            return
        from flow_engine.results.places import iteration_of

        self._due = now + _EVERY_SECONDS
        record = event if isinstance(event, Record) else event.record
        current = iteration_of(record.frame)
        loop = f"{current['loop']} {current['index'] + 1}/{current['total'] or '?'} › " if current else ""
        line = printable(f"{now - self._began:.0f} s  step {record.step:,}  {loop}{record.action.name}")
        self._draw(line[: shutil.get_terminal_size().columns - 1])

    def log(self, line: str) -> None:
        self.clear()
        say_on_stderr(line)

    def clear(self) -> None:
        if self._width:
            self._draw("")

    def _draw(self, line: str) -> None:
        print(f"\r{line:{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)
