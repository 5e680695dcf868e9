"""What passes between a run and the outside: one attempt at a call, and what came of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import NamedTuple, TypeAlias

from dsl.model import Flow
from flow_base.errors import LimitError
from flow_engine.journal.records import ABSENT, Record
from flow_engine.values import Value

HTTP_CONNECTOR = "http"
READING_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})


@dataclass(slots=True, repr=False)
class Request:
    """One attempt. Retrying and polling are the interpreter's job, so each of their attempts is a request too.

    `inputs` are evaluated, and are one of:
      an Http action's           {method, uri, headers?, queries?, body?, cookie?, authentication?}
      an operationId call's      its flat parameters
      a method-and-path call's   {method, path, queries?, headers?, body?}, with `operation` empty
    """

    connector: str  # HTTP_CONNECTOR, or an API name without `shared_`. Empty for a child flow or a foreign action
    operation: str
    inputs: dict[str, Value]
    minimum_items: int | None = None  # follow next links until this many are held
    timeout: float = 120
    tracking: dict[str, str] = field(default_factory=dict)  # headers that name the run; no part of a call's identity


@dataclass(slots=True)
class Reply:
    """What the other side answered, error statuses included, in the form of an action's outputs."""

    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: Value = None  # None when there was none

    def outputs(self) -> dict[str, Value]:
        head = {"statusCode": self.status, "headers": self.headers}
        return head if self.body is None else {**head, "body": self.body}


class Mock(NamedTuple):
    """The final result of an action, given in its place. Unlike a reply, it is never retried, polled or paged."""

    source: str  # one of `AnsweredBy`
    outputs: Value = ABSENT
    code: str | None = None
    error: Value = None  # not None if the action is to fail
    timed_out: bool = False


class NoReplyError(Exception):
    """A call ended without a reply, which fails its action. A transient one may be retried."""

    def __init__(self, code: str, message: str, *, transient: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.transient = transient


Outcome: TypeAlias = Reply | Mock | Flow | NoReplyError | LimitError  # a `Flow` is the child flow to run


class OutsideCall:
    """A request on its way down the port's layers, with the execution that makes it."""

    __slots__ = ("delay", "link", "record", "request", "volatile")

    def __init__(
        self, record: Record, request: Request, volatile: bool = False, link: str | None = None, delay: float = 0
    ) -> None:
        self.record = record
        self.request = request
        self.volatile = volatile  # whether the clock or chance reached the action's inputs
        self.link = link  # the address that it follows, if an earlier reply gave one
        self.delay = delay  # waiting that the run skipped, and that a real service must still be given

    @property
    def writes(self) -> bool:
        from dsl.connectors import writes

        request = self.request
        if request.connector == HTTP_CONNECTOR:
            return request.operation not in READING_METHODS
        return bool(request.connector) and writes(request.connector, request.operation, request.inputs)


class Ticket:
    """The answer to a call, which may still be on its way."""

    def __init__(self, source: str) -> None:
        self.source = (
            source  # who answers, as in `Record.answered_by`; AnsweredBy.LOCAL if the call was refused before it left
        )
        self.outcome: Outcome | None = None
        self.seconds: float = 0  # that the call took
        self.delay: float = 0  # that was really waited before it
        self.may_have_written = False  # whether a request that changes something may have reached the service
        self.arrived = Event()
        self._listener: Callable[[], None] | None = None
        self._lock = Lock()

    def settle(self, outcome: Outcome, seconds: float = 0) -> Ticket:
        with self._lock:
            self.outcome, self.seconds = outcome, seconds
            listener, self._listener = self._listener, None
        try:
            if listener:
                listener()
        finally:
            self.arrived.set()
        return self

    def when_settled(self, listener: Callable[[], None]) -> None:
        """It is called before the run hears of the outcome, on whichever thread brings that."""
        with self._lock:
            if self.outcome is None:
                self._listener = listener
                return
        listener()

    def wait(self, seconds: float) -> bool:
        return self.arrived.wait(seconds)
