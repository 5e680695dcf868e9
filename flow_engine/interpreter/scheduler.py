"""One deterministic scheduler for parallel branches and iterations.

A task runs until it must wait. Then comes the task that has been ready longest; if none is, the one whose call was
issued first; if no call is out, those whose waits end first. So calls overlap, yet the order of steps does not
depend on which reply came first. The port's `Schedule` may pick another task, or another reply.
"""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeAlias, TypeVar

from flow_engine.journal.errors import CancelledError
from flow_engine.journal.records import NEVER, Instance, Journal, Record, Thread
from flow_engine.port.messages import OutsideCall, Ticket
from flow_engine.port.protocols import Port

Work: TypeAlias = Generator[Any, Any, Any]  # yields a Record before it starts, an OutsideCall, or one of the four below
SHORT_WAIT_SECONDS = 60
_HEARTBEAT_SECONDS = 0.02
_Waiter = TypeVar("_Waiter")


class Sleep:
    def __init__(self, record: Record, seconds: float, delays_next_call: bool) -> None:
        self.record = record
        self.seconds = seconds
        self.delays_next_call = delays_next_call  # whether a live call that follows must really wait this long


class Turn(NamedTuple):
    """Wait until nothing else can go on; then the lowest rank goes first. So a replay keeps the recorded order."""

    rank: tuple[float, ...]


class Join:
    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks = tasks


class Nested:
    """Run this to its end. Unlike `yield from`, it adds nothing to the depth of Python's stack."""

    def __init__(self, work: Work) -> None:
        self.work = work


class Waiting:
    """The run is idle in this action. Its driver gets a turn to look up from its work."""

    def __init__(self, record: Record) -> None:
        self.record = record


Event: TypeAlias = Record | OutsideCall | Waiting


class Task:
    """A thread as the scheduler drives it: a stack of generators, and the answer that the top one waits for."""

    def __init__(self, thread: Thread, work: Work, spent: float = 0, pending_delay: float = 0) -> None:
        self.thread = thread
        self.stack = [work]
        self.spent = spent  # on waits and calls. Timeouts count this, so that time at a breakpoint does not count
        self.pending_delay = pending_delay  # skipped waiting that its next live call must make up for
        self.awaited: Sequence[Task] = ()
        self.waiters: list[Task] = []
        self.answer: Any = None


class _Awaited(NamedTuple):
    task: Task
    call: OutsideCall
    ticket: Ticket
    sent: int


class _Sleeper(NamedTuple):
    """They sort by when they wake, and then by when they fell asleep."""

    wake: float
    number: int
    task: Task
    sleep: Sleep


class Scheduler:
    def __init__(self, journal: Journal, port: Port, main: Work) -> None:
        self._journal = journal
        self._port = port
        self.current = Task(journal.threads[0], main)
        self._ready = deque([self.current])
        self._calls: deque[_Awaited] = deque()
        self._sleepers: list[_Sleeper] = []
        self._turns: list[tuple[Turn, int, Task]] = []
        self._slept = 0.0
        self._issued = count()

    def spawn(self, work: Work, after: Sequence[Task] = ()) -> Task:
        parent = self.current
        task = Task(Thread(len(self._journal.threads) + 1, parent.thread), work, parent.spent, parent.pending_delay)
        self._journal.threads.append(task.thread)
        self._join(task, after)
        return task

    def cancel(self, instance: Instance) -> None:
        """Cut off every call and wait inside a flow that has been terminated."""
        calls = [entry for entry in self._calls if entry.call.record.frame.instance.within(instance)]
        sleepers = [entry for entry in self._sleepers if entry.sleep.record.frame.instance.within(instance)]
        self._calls = deque(entry for entry in self._calls if entry not in calls)
        self._sleepers = sorted(entry for entry in self._sleepers if entry not in sleepers)
        for task in [entry.task for entry in calls] + [entry.task for entry in sorted(sleepers)]:
            task.answer = CancelledError()
            self._ready.append(task)

    def events(self) -> Iterator[Event]:
        """Drive the run. A record is given before its action starts, and a call before it is sent."""
        while self._ready or self._calls or self._sleepers or self._turns:
            if not (self._ready or self._calls or self._sleepers):
                self._ready.append(heapq.heappop(self._turns)[-1])
            elif not self._ready:
                yield from self._take_reply() if self._calls else self._wake_sleepers()
            self.current = task = _take(self._ready, self._port.schedule.next_task)
            while task.stack:
                work, answer, task.answer = task.stack[-1], task.answer, None
                try:
                    effect = work.throw(answer) if isinstance(answer, CancelledError) else work.send(answer)
                    while type(effect) is Record:
                        yield effect
                        effect = next(work)
                except StopIteration:
                    task.stack.pop()
                    continue
                if type(effect) is not Nested:
                    yield from self._suspend(task, effect)
                    break
                task.stack.append(effect.work)
            else:
                self._finish(task)

    def _suspend(self, task: Task, effect: OutsideCall | Sleep | Turn | Join) -> Iterator[Event]:
        if isinstance(effect, OutsideCall):
            effect.delay, task.pending_delay = task.pending_delay, 0
            yield effect
            self._calls.append(_Awaited(task, effect, self._port.calls.send(effect), self._journal.clock))
        elif isinstance(effect, Sleep):
            heapq.heappush(self._sleepers, _Sleeper(self._slept + effect.seconds, next(self._issued), task, effect))
        elif isinstance(effect, Turn):
            heapq.heappush(self._turns, (effect, next(self._issued), task))
        else:
            self._join(task, effect.tasks)

    def _take_reply(self) -> Iterator[Event]:
        task, call, ticket, sent = _take(self._calls, self._port.schedule.next_reply)
        while not ticket.wait(_HEARTBEAT_SECONDS):
            yield Waiting(call.record)
        self._port.clock.note_reply(ticket, sent)
        task.answer = ticket
        task.spent += ticket.seconds
        self._ready.append(task)

    def _wake_sleepers(self) -> Iterator[Event]:
        wake, _, _, first = self._sleepers[0]
        for _ in self._port.clock.pass_time(first.record, wake - self._slept, _HEARTBEAT_SECONDS):
            yield Waiting(first.record)
        self._slept = wake
        while self._sleepers and self._sleepers[0].wake == wake:
            _, _, task, sleep = heapq.heappop(self._sleepers)
            task.spent += sleep.seconds
            if sleep.delays_next_call:  # waits that no call came between do not pile up without end
                task.pending_delay = max(sleep.seconds, min(task.pending_delay + sleep.seconds, SHORT_WAIT_SECONDS))
            self._ready.append(task)

    def _join(self, task: Task, others: Sequence[Task]) -> None:
        task.awaited = others
        if unfinished := next((other for other in others if other.thread.done == NEVER), None):
            unfinished.waiters.append(task)
            return
        if others:
            task.spent = max(other.spent for other in others)
            task.pending_delay = max(other.pending_delay for other in others)
        task.awaited = ()
        self._ready.append(task)

    def _finish(self, task: Task) -> None:
        task.thread.done = len(self._journal.steps)
        for waiter in task.waiters:
            self._join(waiter, waiter.awaited)


def _take(queue: deque[_Waiter], choose: Callable[[int], int]) -> _Waiter:
    index = choose(len(queue)) if len(queue) > 1 else 0
    chosen = queue[index]
    del queue[index]
    return chosen
