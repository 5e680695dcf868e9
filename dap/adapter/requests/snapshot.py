"""Where the run stands, as one piece of JSON. Each part keeps to its own share of the room."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence

from dap.adapter import views
from dap.adapter.arguments import Arguments
from dap.adapter.peer import Peer
from dap.adapter.points import Point, Stop
from dap.adapter.requests.registry import handles
from dap.adapter.session import DebugSession
from dap.adapter.state import State
from dap.adapter.threads import thread_name, threads_at
from dap.protocol.framing import Message
from dap.protocol.previews import first_that_fit
from flow_base.strings import cut
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import ABSENT, AnsweredBy, Journal, Record, Thread
from flow_engine.results.explain.failures import describe_failure
from flow_engine.results.explain.handled import describe_handled
from flow_engine.results.places import iteration_of, warnings_of
from flow_engine.results.redactor import shown_inputs, shown_outputs
from flow_engine.testing.identity import identity_of
from flow_engine.values import Value

_VARIABLES_BYTES = 4000
_OUTPUTS_BYTES = 1500
_PROBLEMS_BYTES = 1200  # of the warnings, and of the handled failures
_RESULT_BYTES = 800  # of a finished run's error, and of its response
_LONGEST_MESSAGE = 400
_MOST_THREADS = 50
_BRIEF = ("action", "flow", "file", "line", "step", "iteration", "code", "message", "count")


@handles("flowscope/snapshot", Arguments)
def snapshot(state: State, peer: Peer, arguments: Arguments) -> Message:
    if state.motion or state.stop is None:
        where: Message = {"state": "running"}
    elif state.point.kind == "end":
        where = _ended(state)
    else:
        where = _paused(state, state.stop)
    network, recorder = state.session.engine.network, state.session.engine.recorder
    heard = [each.last_heard for each in state.peers if each is not peer]
    return {
        **where,
        "budget": {"used": network.used, "limit": network.budget},
        "replay": {"replayed": recorder.replayed if recorder else 0, "live": network.used},
        "session": {"id": state.session_id, "othersIdle": time.monotonic() - max(heard) if heard else None},
    }


def _paused(state: State, stop: Stop) -> Message:
    point, record = state.point, state.point.record
    action, instance = record.action, record.frame.instance
    paused: Message = {
        "state": "paused",
        "reason": "breakpoint" if stop.reason == "function breakpoint" else stop.reason,
        "node": {"id": action.id, "name": action.name, "type": action.type_name},
        "flow": instance.flow.name,
        "file": action.span.source.name,
        "line": action.span.line,
        "stackDepth": instance.depth + 1,
        "step": record.step,
    }
    if stop.description:
        paused["description"] = state.redactor.text(stop.description, _LONGEST_MESSAGE)
    if current := iteration_of(record.frame):
        paused["iteration"] = current
    if point.kind == "failed":
        paused["failure"] = describe_failure(record)
    if point.kind == "during" and record.inputs is not ABSENT:
        paused["request"] = state.preview(shown_inputs(record), 3, _OUTPUTS_BYTES)
    if record.thread.parent:
        branches = threads_at(point)[1 : 1 + _MOST_THREADS]
        paused["thread"] = record.thread.id
        paused["threads"] = [{"id": thread.id, "name": thread_name(thread, point)} for thread in branches]
    last = _last_finished(point)
    paused["variables"] = state.preview(views.variables_to_preview(point.moment()), 2, _VARIABLES_BYTES)
    paused["lastAction"] = _describe_last(last, state) if last else None
    return paused


def _last_finished(point: Point) -> Record | None:
    """The latest action that has finished, of this flow and on the way to this branch."""
    steps, instance = point.journal.steps, point.record.frame.instance
    first = instance.caller.step + 1 if instance.caller else 0
    for step in reversed(range(first, min(point.step, len(steps)))):
        record = steps[step]
        is_over = record.done <= point.step and record.frame.instance is instance
        if is_over and _leads_to(point.record.thread, record.thread):
            return record
    return None


def _leads_to(thread: Thread, other: Thread) -> bool:
    """Whether the other thread is this one, started it, was started by it, or had ended before it began."""
    return thread.within(other) or other.within(thread) or other.done <= thread.records[0].step


def _describe_last(record: Record, state: State) -> Message:
    step = state.point.step
    amended = Moment(record.frame, step, record, record.ended).find(record.action)  # a client may have changed it
    outputs = shown_outputs(amended if isinstance(amended, Record) else record)
    described = {
        "name": record.action.name,
        "status": record.status,
        "outputs": None if outputs is ABSENT else state.preview(outputs, 2, _OUTPUTS_BYTES),
    }
    if record.answered_by == AnsweredBy.MADE_UP:
        described["madeUp"] = True
    if ended := [block for block in record.enclosing() if block.done <= step]:
        described["blocksEnded"] = [{"name": block.action.name, "status": block.status} for block in ended]
    return described


def _ended(state: State) -> Message:
    run = state.session.run
    root = run.root
    ended: Message = {"state": "terminated", "status": root.status, "actionsRun": len(run.journal.steps)}
    if root.cause:
        ended["failure"] = failure = describe_failure(root.cause)
        error = root.error or {"code": failure["code"], "message": f"{failure['action']} failed; see failure."}
        ended["error"] = state.preview(error, 2, _RESULT_BYTES)
    if root.response and root.responded:
        response = {"statusCode": root.responded.status, "body": shown_outputs(root.response)}
        ended["response"] = state.preview(response, 3, _RESULT_BYTES)
    if run.journal.tables:
        from flow_engine.results.tables import tables_json

        ended |= {name: state.preview(part, 3, _OUTPUTS_BYTES) for name, part in tables_json(run.journal).items()}
    if run.stopped:
        ended["stoppedBefore"] = {"name": run.stopped.record.action.name, "reason": run.stopped.reason}
    if run.past:
        from flow_engine.results.replaying import replay_json

        ended |= {name: state.preview(part, 6, _OUTPUTS_BYTES) for name, part in replay_json(run).items()}
    return {**ended, **_handled(run.journal), **_warnings(run.journal), "run": _identity(state.session)}


def _handled(journal: Journal) -> Message:
    """In brief, since why has the rest."""
    brief = [{key: each[key] for key in _BRIEF if key in each} for each in map(dict, describe_handled(journal))]
    return _as_many_as_fit("handledFailures", brief)


def _warnings(journal: Journal) -> Message:
    """Those about what the run did come before those about its source."""
    return _as_many_as_fit("warnings", sorted(warnings_of(journal), key=lambda warning: "step" not in warning))


def _as_many_as_fit(name: str, problems: Sequence[Mapping[str, Value]]) -> Message:
    if not problems:
        return {}
    shortened = [{**problem, "message": cut(problem["message"], _LONGEST_MESSAGE)} for problem in problems]
    shown = first_that_fit(shortened, _PROBLEMS_BYTES) or shortened[:1]
    left_out = len(problems) - len(shown)
    return {name: shown, f"{name}LeftOut": left_out} if left_out else {name: shown}


def _identity(session: DebugSession) -> Message:
    """What was run, so that a phase workflow can tell whether a later run is the same test."""
    spec = session.engine.spec
    identity = identity_of(spec, session.run.flow, session.engine.replay, session.engine.tables)
    return {"number": session.runs, **identity, "altered": bool(session.edits) or spec.unchecked_types}
