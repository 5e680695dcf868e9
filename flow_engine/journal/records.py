"""The journal: all that a run did, kept so that the state at any step is a look-up.

Step k is the instant before the k-th executed action (from 0) starts. Whatever finishes or changes is stamped with
the number of steps begun by then, and is visible at every step from that number on. A record is filled in while its
action runs, and a value that the debugger changes gets a new record, so the past stays readable.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from dsl.expression.nodes import Node
from dsl.model import Action, Flow
from dsl.source import Span
from flow_engine.journal.details import Detail, Items, Responded, Skip
from flow_engine.journal.secrets import Secrets
from flow_engine.values import Value

if TYPE_CHECKING:
    from flow_engine.journal.errors import ActionError
    from flow_engine.journal.moment import Moment
    from flow_engine.journal.tables import TableLog
    from flow_engine.journal.variables import Variable

RUNNING = "Running"
SUCCEEDED = "Succeeded"
FAILED = "Failed"
SKIPPED = "Skipped"
TIMED_OUT = "TimedOut"
CANCELLED = "Cancelled"
STATUSES = {status.lower(): status for status in (SUCCEEDED, FAILED, SKIPPED, TIMED_OUT, CANCELLED, RUNNING)}
NOT_SPECIFIED = "NotSpecified"  # the code of a success that has no code of its own
NEVER = sys.maxsize
ABSENT: Any = object()  # no inputs or outputs at all, which is not the same as null


class AnsweredBy:
    """Who gave an action its result. Users see these words, in the tree and in the picture."""

    MOCK = "mock"
    STATIC_RESULT = "static result"
    MADE_UP = "made-up value"
    SAVED_RUN = "saved run"
    LOCAL_TABLE = "local table"
    NOT_SENT = "not sent"  # a mail or a message that local tables held back
    CASSETTE = "cassette"
    NETWORK = "network"
    DEBUGGER = "debugger"
    LOCAL = "local"  # a script, a child flow, or a call that was refused before it left


class ExecutionKey(NamedTuple):
    """Names one execution of an action alike in every run of a flow, even after an edit. Names are in lower case."""

    path: tuple[tuple[str, int], ...]  # outermost first: each loop with its index, each child call with its attempt
    action: str


class Record:
    """One execution of an action, or the fact that it was skipped.

    It began at `step`, and its result is visible from the step `done` on. Values in it are real, never masked.
    """

    __slots__ = (
        "action",
        "amends",
        "answered_by",
        "cause",
        "code",
        "detail",
        "done",
        "draws",
        "ended",
        "failure",
        "frame",
        "inner",
        "inputs",
        "outputs",
        "started",
        "status",
        "step",
        "thread",
        "tracked",
        "volatile",
    )

    def __init__(
        self, action: Action, frame: Frame, thread: Thread, step: int, done: int = NEVER, status: str = RUNNING
    ) -> None:
        self.action = action
        self.frame = frame
        self.thread = thread
        self.step = step
        self.done = done
        self.status = status
        self.code: str | None = None
        self.inputs: Value = ABSENT
        self.outputs: Value = ABSENT
        self.detail: Detail | None = None
        self.tracked: Value = None  # its trackedProperties
        self.failure: ActionError | None = None
        self.cause: Record | None = None  # the action inside a block or a child flow that made it fail
        self.inner: list[Frame] | None = None  # a loop's iterations, or each attempt at a child flow
        self.started = 0  # clock readings, in nanoseconds since 1970
        self.ended = 0
        self.draws: dict[tuple[int, int], Value] | None = None  # what utcNow(), guid() and their kin gave
        self.volatile = False  # whether such a value reached this action, by any way
        self.answered_by: str | None = None  # one of `AnsweredBy`
        self.amends: Record | None = None  # the record whose outputs the debugger replaced with these

    @property
    def failed(self) -> bool:
        return self.status in (FAILED, TIMED_OUT)

    @property
    def key(self) -> ExecutionKey:
        return ExecutionKey(self.frame.path(), self.action.key)

    @property
    def skip(self) -> Skip | None:
        return self.detail if isinstance(self.detail, Skip) else None

    @property
    def decider(self) -> Record:
        """The action that began a row of skips. One that ran, or that a cycle held back, stands for itself."""
        record = self
        while record.skip and record.skip.decided_by:
            record = record.skip.decided_by
        return record

    @property
    def item_count(self) -> int | None:
        """How many items a Foreach was given."""
        return len(self.detail.items) if isinstance(self.detail, Items) else None

    def warn(self, code: str, message: str) -> None:
        """Give the run a warning about this execution."""
        self.frame.instance.journal.warn(RunWarning(code, message, self.action.span, self))

    def hides(self, side: str) -> bool:
        """Whether `secureData` keeps its "inputs" or its "outputs" out of the history."""
        return side in self.frame.instance.flow.secure_data.hidden(self.action)

    def enclosing(self) -> Iterator[Record]:
        """The blocks and child-flow calls that this action runs inside, innermost first."""
        frame = self.frame
        for block in self.action.enclosing():
            if frame.opener and block is frame.opener.action:
                frame = frame.opener.frame
            yield frame.results[block]
        if caller := frame.instance.caller:
            yield caller
            yield from caller.enclosing()


class Frame:
    """Where results live: one for a whole flow, and one for each iteration of a loop."""

    __slots__ = ("index", "instance", "item", "opener", "parent", "results", "status")

    def __init__(
        self, instance: Instance, opener: Record | None, parent: Frame | None, index: int, item: Value = None
    ) -> None:
        self.instance = instance
        self.opener = opener  # the loop, or the call of this child flow
        self.parent = parent  # the frame around it, in the same flow
        self.index = index
        self.item = item  # for an Until, what its condition gave
        self.status = RUNNING
        self.results: dict[Action, Record] = {}

    def path(self) -> tuple[tuple[str, int], ...]:
        """This frame's part of an `ExecutionKey`."""
        return (*self.opener.frame.path(), (self.opener.action.key, self.index)) if self.opener else ()


class Instance:
    """One run of one flow: the root flow, or a call of a child flow."""

    def __init__(self, journal: Journal, flow: Flow, caller: Record | None, attempt: int = 0) -> None:
        self.journal = journal
        self.flow = flow
        self.caller = caller
        self.run_id = self.tracking_id = "local-run"  # a replay has the cloud's
        self.depth: int = caller.frame.instance.depth + 1 if caller else 0
        self.frame = Frame(self, caller, None, attempt)
        self.trigger = Record(flow.start, self.frame, journal.threads[0], 0, 0, SUCCEEDED)
        self.parameters: dict[str, Value] = {}
        self.variables: dict[str, Variable] = {}  # by name in lower case
        self.response: Record | None = None
        self.terminated_by: Record | None = None
        self.status = RUNNING
        self.error: dict[str, Value] | None = None
        self.cause: Record | None = None

    @property
    def responded(self) -> Responded | None:
        detail = self.response.detail if self.response else None
        return detail if isinstance(detail, Responded) else None

    def within(self, other: Instance) -> bool:
        return self is other or (self.caller is not None and self.caller.frame.instance.within(other))


class Thread:
    """A line of execution: the run itself, a parallel branch, or one lane of a parallel loop."""

    def __init__(self, id: int, parent: Thread | None = None) -> None:
        self.id = id
        self.parent = parent
        self.records: list[Record] = []
        self.done = NEVER

    def within(self, other: Thread) -> bool:
        return self is other or (self.parent is not None and self.parent.within(other))


class RunWarning(NamedTuple):
    """A warning about a run that may look fine. With a node and a moment it can be explained like a failure."""

    code: str
    message: str
    span: Span
    record: Record | None = None
    node: Node | None = None
    moment: Moment | None = None


class Journal:
    """All that one run did and learned. A run that repeats an `earlier` one begins with the secrets that it knew."""

    def __init__(self, seed: bytes, environment: str, earlier: Journal | None = None) -> None:
        self.seed = seed  # with an execution's key, it decides each guid() and rand()
        self.environment = environment
        self.steps: list[Record] = []
        self.failures: list[Record] = []  # where failures began, in the order that they happened
        self.threads = [Thread(1)]
        self.instances: list[Instance] = []
        self.warnings: dict[tuple[str, Span], RunWarning] = {}
        self.secrets: Secrets = earlier.secrets if earlier else Secrets()  # all that a debugger or a cassette must hide
        # The part of that which even a trace must hide.
        self.credentials: Secrets = earlier.credentials if earlier else Secrets(part_of=self.secrets)
        self.clock = 0  # the latest reading
        self.tables: TableLog | None = None  # if the run has local tables

    @property
    def root(self) -> Instance:
        return self.instances[0]

    def warn(self, warning: RunWarning) -> None:
        """Keep the first of its kind at its place: a loop would repeat it."""
        self.warnings.setdefault((warning.code, warning.span), warning)
