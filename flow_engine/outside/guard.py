"""Guards: where a run must stop, and which calls may reach the network."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from dsl.action_names import resolve
from dsl.model import Action, Flow
from flow_base.errors import UsageError
from flow_engine.journal.errors import StoppedError
from flow_engine.journal.records import AnsweredBy, Record
from flow_engine.port.messages import NoReplyError, OutsideCall, Ticket
from flow_engine.port.protocols import Layer


class Restraint:
    """What the driver of a debug session forbids for now. It fails the action, where a guard stops the run."""

    def __init__(
        self, live_calls: bool = True, live_writes: bool = True, reason: str = "this session forbids it"
    ) -> None:
        self.live_calls = live_calls
        self.live_writes = live_writes
        self.reason = reason

    def forbids(self, call: OutsideCall) -> bool:
        return not self.live_calls or (call.writes and not self.live_writes)


class Guard:
    """The layer just above the network."""

    def __init__(
        self,
        below: Layer,
        restraint: Restraint,
        flows: Sequence[Flow],
        stop_before: Sequence[str],
        live: Sequence[str] | None,
    ) -> None:
        self._below = below
        self._restraint = restraint
        self._mocked: Collection[Action] = ()
        self.stop_points = {action for name in stop_before for action in resolve(name, flows, "stop-before")}
        self._live = None if live is None else {action for name in live for action in resolve(name, flows, "live")}

    def check_against(self, mocked: Collection[Action]) -> None:
        """A mocked call never goes live, even when no case of its mock fits."""
        self._mocked = mocked
        for action in self._live or ():
            if action in mocked:
                raise UsageError(f"{action.name} is both mocked and live", "Choose one.")

    def names(self) -> set[Action]:
        return self.stop_points | (self._live or set())

    def allow(self, action: Action) -> None:
        if self._live is not None:
            self._live.add(action)

    def check_live(self, record: Record) -> None:
        if not self.lists(record.action):
            raise StoppedError(record, "live")

    def send(self, call: OutsideCall) -> Ticket:
        self.check_live(call.record)
        if self._restraint.forbids(call):
            problem = f"This would be a live {'write' if call.writes else 'call'}, and {self._restraint.reason}."
            return Ticket(AnsweredBy.LOCAL).settle(
                NoReplyError("LiveCallForbidden", f"{problem} Mock the action instead.")
            )
        return self._below.send(call)

    def goes_live(self, call: OutsideCall) -> bool:
        return self.lists(call.record.action) and not self._restraint.forbids(call) and self._below.goes_live(call)

    def lists(self, action: Action) -> bool:
        return action not in self._mocked and (self._live is None or action in self._live)


class NoNetwork:
    """The last layer of a run that must stay on this machine. It stops the run at any call that reaches it."""

    def send(self, call: OutsideCall) -> Ticket:
        raise StoppedError(call.record, "live")

    def goes_live(self, call: OutsideCall) -> bool:
        return False
