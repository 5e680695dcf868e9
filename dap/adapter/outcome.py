"""What the debug console says when a run has ended."""

from __future__ import annotations

from collections.abc import Iterator

from dap.adapter.session import DebugSession
from flow_base.strings import counted
from flow_engine.results.explain.stops import explain_stop


def closing_lines(session: DebugSession) -> Iterator[tuple[str, str]]:
    """Each text with its DAP output category."""
    run, recorder = session.run, session.engine.recorder
    for warning in run.journal.warnings.values():
        yield f"warning: {warning.span}: {warning.message}", "console"
    if run.refusal:
        yield f"error: {run.refusal}", "stderr"
    if run.stopped:
        yield "\n".join(explain_stop(run.stopped)), "console"
    outcome = f"{run.flow.name}: {run.root.status} after {counted(len(run.journal.steps), 'action')}."
    yield outcome + _note_on_replayed(recorder.replayed if recorder else 0), "console"
    if run.past:
        from flow_engine.results.replaying import replay_lines

        yield "\n".join(replay_lines(run)), "console"


def _note_on_replayed(calls: int) -> str:
    if calls == 0:
        return ""
    if calls == 1:
        return " 1 call was replayed; mode live makes it afresh."
    return f" {calls} calls were replayed; mode live makes them afresh."
