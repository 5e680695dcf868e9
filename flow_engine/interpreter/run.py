"""The interpreter: runAfter, statuses, and the life of one action. What each type of action does is in `actions/`.

It is all generators, and reaches the world only through the port, so a plain run and a debug session drive the very
same code.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from dsl.model import Action, Block, Flow
from dsl.order import Branch, Order
from flow_base import limits
from flow_base.errors import FlowscopeError, LimitError
from flow_base.run_spec import RunSpec
from flow_engine.interpreter import pitfalls
from flow_engine.interpreter.actions import perform
from flow_engine.interpreter.past import Past
from flow_engine.interpreter.plan import Plan
from flow_engine.interpreter.scheduler import Event, Join, Scheduler, Task, Work
from flow_engine.interpreter.secure_data import learn_secrets
from flow_engine.interpreter.start import begin_root
from flow_engine.journal.details import Skip
from flow_engine.journal.errors import (
    ActionError,
    BlockError,
    CancelledError,
    EvaluationError,
    StoppedError,
    TimedOutError,
)
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import (
    CANCELLED,
    FAILED,
    NEVER,
    NOT_SPECIFIED,
    RUNNING,
    SKIPPED,
    SUCCEEDED,
    TIMED_OUT,
    Frame,
    Instance,
    Journal,
    Record,
)
from flow_engine.port.protocols import Port
from flow_engine.values import Value, too_deep
from flow_engine.values.size import SizeBudget


class _NotSignedInError(Exception):
    """A call had no token. That is no failure of the flow's, so it ends the run before any runAfter can handle it."""

    def __init__(self, record: Record) -> None:
        super().__init__(record.action.name)
        self.record = record


class Run:
    """One run of a flow and the child flows that it calls.

    Nothing happens until `events` is iterated. A run shares its flow and plan with other runs, and only reads them;
    all that it makes or learns is in its own journal.
    """

    def __init__(
        self,
        flow: Flow,
        plan: Plan,
        spec: RunSpec,
        port: Port,
        journal: Journal,
        environment_values: Mapping[str, Mapping[str, Value]],
        past: Past | None = None,
    ) -> None:
        self.flow = flow
        self.plan = plan
        self.spec = spec
        self.port = port
        self.journal = journal
        self.environment_values = environment_values  # by flow, the parameters that Dataverse gave
        self.past = past  # the earlier run that this one replays
        self.stopped: StoppedError | None = None  # by a guard
        self.refusal: FlowscopeError | None = None  # a limit ended it
        self.abandoned = False  # for either of those reasons, or by its driver
        self.bypassed: set[Action] = set()  # the debugger jumps over the next execution of each
        self.sizes = SizeBudget()
        self._steps_allowed = limits.RUN_STEPS
        self.root = self.instantiate(self.flow, None)
        if self.past:
            self.past.begin(self)
        else:
            begin_root(self.root, self.spec, self.environment_values.get(self.flow.name, {}))
        self.scheduler = Scheduler(self.journal, self.port, self.run_flow(self.root))

    @property
    def finished(self) -> bool:
        return self.root.status != RUNNING

    def run_to_end(self) -> None:
        for _ in self.events():
            pass

    def events(self) -> Iterator[Event]:
        try:
            yield from self.scheduler.events()
        except StoppedError as stop:
            self.stopped = stop
            self.abandon(CANCELLED)
        except _NotSignedInError as error:
            self._end_with_failure_of(error.record)
        except LimitError as error:
            self._refuse(error)
        except RecursionError:
            self._refuse(too_deep())
        except MemoryError:
            self._refuse(LimitError("the machine ran out of memory", "Try it with less data."))
        pitfalls.check_failures(self.plan, self.journal)

    def instantiate(self, flow: Flow, caller: Record | None, attempt: int = 0) -> Instance:
        instance = Instance(self.journal, flow, caller, attempt)
        self.journal.instances.append(instance)
        self.journal.clock = instance.trigger.started = instance.trigger.ended = self.port.clock.start(instance.trigger)
        return instance

    def open_iteration(self, loop: Record, item: Value) -> Frame:
        assert loop.inner is not None
        self._steps_allowed -= 1
        if len(self.journal.steps) > self._steps_allowed:
            raise _too_many_steps()
        frame = Frame(loop.frame.instance, loop, loop.frame, len(loop.inner), item)
        loop.inner.append(frame)
        return frame

    def run_flow(self, instance: Instance) -> Work:
        cause = yield from self.run_block(instance.flow.body, instance.frame)
        if instance.terminated_by:
            instance.status = instance.frame.status
        else:
            instance.cause = cause
            instance.status = FAILED if cause else SUCCEEDED

    def run_block(self, block: Block, frame: Frame) -> Work:
        """Run a block's actions, and return the one that makes the block fail, if any does."""
        if branches := self.plan.parallel_branches(block):
            return self._run_at_once(branches, block.order, frame)
        return self._run_in_turn(block.order.sorted, block.order, frame)

    def _run_at_once(self, branches: list[Branch], order: Order, frame: Frame) -> Work:
        tasks: list[Task] = []
        for branch in branches:
            work = self._run_in_turn(branch.actions, order, frame)
            tasks.append(self.scheduler.spawn(work, [tasks[index] for index in branch.after]))
        yield Join(tasks)
        return self._close_block(order, frame)

    def _close_block(self, order: Order, frame: Frame) -> Record | None:
        for action in order.in_cycles:
            self.skip(action, frame, Skip("ActionConditionFailed", None))
        return _failure_at_leaves(order, frame) if self.journal.failures else None

    def _run_in_turn(self, actions: Iterable[Action], order: Order, frame: Frame) -> Work:
        """Run one branch, or a whole block. Every step passes through each generator around it, so there are few."""
        journal, instance, results = self.journal, frame.instance, frame.results
        steps, thread, past = journal.steps, self.scheduler.current.thread, self.past
        needs_post_processing = self.plan.needs_post_processing(instance.flow)
        for action in actions:
            if past:
                yield from past.await_turn(action, frame)
            if instance.terminated_by:
                self.skip(action, frame, Skip("Terminated", instance.terminated_by))
                continue
            needs = past.needs(action, frame) if past else order.needs[action]
            for earlier, statuses in needs.items():
                if results[earlier].status not in statuses:
                    self.skip(action, frame, Skip("ActionConditionFailed", results[earlier]))
                    break
            else:
                record = results[action] = Record(action, frame, thread, len(steps))
                steps.append(record)
                thread.records.append(record)
                if record.step >= self._steps_allowed:
                    raise _too_many_steps()
                yield record
                journal.clock = record.started = self.port.clock.start(record)
                moment = Moment(frame, record.step, record, record.started, True)
                try:
                    if rest := past.perform(self, moment) if past else perform(self, moment):
                        yield from rest
                    record.status, record.code = SUCCEEDED, record.code or NOT_SPECIFIED
                except ActionError as error:
                    self.fail(record, error, moment)
                    if error.code == "NotSignedIn":
                        raise _NotSignedInError(record) from None
                except CancelledError:
                    record.status, record.code = CANCELLED, "Terminated"
                record.ended, record.done = journal.clock, len(steps)
                if past:
                    past.settle(record)
                if action.blocks and not record.inner:
                    self._skip_unreached(record)
                if needs_post_processing:
                    self._post_process(record)
        return self._close_block(order, frame) if actions is order.sorted else None

    def _skip_unreached(self, record: Record) -> None:
        """A block that was mocked, or whose header failed, has not reached its children."""
        for block in record.action.blocks:
            if block.actions and block.actions[0] not in record.frame.results:
                self.skip_block(block, record.frame, Skip("ActionDependencyFailed", record))

    def _post_process(self, record: Record) -> None:
        learn_secrets(record)
        if record.action.definition.get("trackedProperties") and record.status != CANCELLED:
            self._track(record)

    def _track(self, record: Record) -> None:
        moment = Moment(record.frame, record.done, record, record.ended, True)
        try:
            record.tracked = self.plan.evaluator(record.action, "trackedProperties")(moment)
        except EvaluationError as error:
            if not record.failed:
                error.code = error.error_code = "TrackedPropertiesEvaluationFailed"
                self.fail(record, error, moment)

    def fail(self, record: Record, error: ActionError, moment: Moment) -> None:
        error.moment = error.moment or moment.recalled()
        record.failure = error.with_traceback(None)
        record.status = TIMED_OUT if isinstance(error, TimedOutError) else FAILED
        record.code = error.code
        if not isinstance(error, BlockError):
            self.journal.failures.append(record)

    def skip(self, action: Action, frame: Frame, why: Skip) -> None:
        position, terminated = len(self.journal.steps), why.code == "Terminated"
        self._steps_allowed -= 1
        thread = self.scheduler.current.thread
        record = frame.results[action] = Record(action, frame, thread, position, position, SKIPPED)
        record.code = "Terminated" if terminated else "ActionSkipped"
        record.detail = why
        record.started = record.ended = self.journal.clock
        for block in action.blocks:
            self.skip_block(block, frame, why if terminated else Skip("ActionDependencyFailed", record))

    def skip_block(self, block: Block, frame: Frame, why: Skip) -> None:
        for action in block.order.everything:
            if action not in frame.results:
                self.skip(action, frame, why)

    def _refuse(self, error: LimitError) -> None:
        running = self.scheduler.current.thread.records
        record = next((each for each in reversed(running) if each.done == NEVER), None) or self.journal.steps[-1]
        self.refusal = LimitError(f"{record.action.span}: {record.action.name}: {error.message}", error.hint)
        failure = ActionError(f"{error.message[0].upper()}{error.message[1:]}. {error.hint}", "LimitExceeded")
        self.fail(record, failure, Moment.before(record))
        self._end_with_failure_of(record)

    def _end_with_failure_of(self, record: Record) -> None:
        assert record.failure
        record.ended, record.done = self.journal.clock, len(self.journal.steps)
        self.root.cause, self.root.error = record, record.failure.as_error()
        self.abandon(FAILED)

    def abandon(self, status: str) -> None:
        """End the run where it stands. What has not started leaves no record."""
        for record in self.journal.steps:
            if record.done == NEVER:
                record.status, record.done, record.ended = CANCELLED, len(self.journal.steps), self.journal.clock
                for frame in record.inner or ():
                    if frame.status == RUNNING:
                        frame.status = CANCELLED
        self.root.status, self.abandoned = status, True


def _too_many_steps() -> LimitError:
    return LimitError(f"the run passed {limits.RUN_STEPS:,} steps", "Try it with less data.")


def _failure_at_leaves(order: Order, frame: Frame) -> Record | None:
    """Only the last action of each branch counts, and a skipped one counts as those before it do."""
    pending, seen = list(order.leaves), set(order.leaves)
    for action in pending:
        record = frame.results[action]
        if record.failed:
            return record
        if record.status == SKIPPED:
            earlier = [each for each in order.needs[action] if each not in seen]
            seen.update(earlier)
            pending += earlier
    return None
