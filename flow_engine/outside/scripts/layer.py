"""The layer that answers a script or a map, and its hold on the worker process."""

from __future__ import annotations

import json
import sys
from contextlib import suppress
from threading import Lock, Thread
from typing import TYPE_CHECKING

from dsl.action_types import XSLT, Kind
from flow_base import limits
from flow_base.errors import FlowscopeError
from flow_engine.journal.records import AnsweredBy
from flow_engine.outside.scripts.worker import TIMED_OUT, Message
from flow_engine.port.messages import OutsideCall, Reply, Ticket
from flow_engine.port.protocols import Layer

if TYPE_CHECKING:
    from subprocess import Popen


class ScriptLayer:
    """The body of its reply is the worker's answer: a `value`, or a `problem` with a `message` and perhaps a `line`."""

    def __init__(self, below: Layer, worker: Worker) -> None:
        self._below = below
        self._worker = worker

    def goes_live(self, call: OutsideCall) -> bool:
        return call.record.action.type.kind is not Kind.CODE and self._below.goes_live(call)

    def send(self, call: OutsideCall) -> Ticket:
        action_type = call.record.action.type
        if action_type.kind is not Kind.CODE:
            return self._below.send(call)
        ticket, job = Ticket(AnsweredBy.LOCAL), {"type": action_type.name, **call.request.inputs}
        if action_type is XSLT:
            from flow_engine.outside.scripts.maps import read_map

            try:
                job["map"] = read_map(call.record.frame.instance.flow, job["name"])
            except FlowscopeError as error:
                return ticket.settle(Reply(200, body={"problem": "unsupported", "message": str(error)}))
        seconds = limits.SCRIPT_SECONDS
        Thread(target=lambda: ticket.settle(Reply(200, body=self._worker.ask(job, seconds))), daemon=True).start()
        return ticket


class Worker:
    """The process starts with the first job, and again after a job that ended it."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None
        self._turn = Lock()
        self._closed = False

    def ask(self, job: Message, seconds: float) -> Message:
        request = json.dumps({**job, "seconds": seconds}).encode() + b"\n"
        with self._turn:
            if self._closed:
                return {"problem": "crashed", "message": "The run has ended."}
            try:
                process = self._process = self._process or _start()
            except OSError as error:
                return {"problem": "unsupported", "message": f"The process that runs code did not start: {error}."}
            try:
                if answer := _exchange(process, request):
                    return answer
            except BaseException:  # after Ctrl-C, the next job would get this one's answer
                self._process = None
                process.kill()
                _end(process)
                raise
            self._process = None
            if _end(process) == TIMED_OUT:
                return {"problem": "timeout", "message": f"It did not finish within {seconds:g} s."}
            return {"problem": "crashed", "message": "It ran out of memory, or crashed its engine."}

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()  # which ends any exchange, so that the turn comes free
        with self._turn:
            if self._process:
                _end(self._process)
                self._process = None


def _start() -> Popen[bytes]:
    from subprocess import DEVNULL, PIPE, Popen

    command = [sys.executable, "-P", "-m", "flow_engine.outside.scripts.worker"]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)


def _exchange(process: Popen[bytes], request: bytes) -> Message | None:
    assert process.stdin
    assert process.stdout
    with suppress(OSError, ValueError):
        process.stdin.write(request)
        process.stdin.flush()
        return dict(json.loads(process.stdout.readline()))
    return None


def _end(process: Popen[bytes]) -> int:
    """With its input closed, a worker that is still alive ends by itself."""
    process.communicate()
    return process.returncode
