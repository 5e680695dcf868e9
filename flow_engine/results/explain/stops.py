"""Why a guard ended a run, what was about to be sent, and how to get past it."""

from __future__ import annotations

from collections.abc import Iterator

from dsl.action_types import WORKFLOW
from flow_base.hints import option, run_again_with, without_offline
from flow_base.jsonc import dump_json
from flow_base.strings import cut
from flow_engine.interpreter.actions.mocked import mock_skeleton
from flow_engine.journal.errors import STOP_REASONS, StoppedError
from flow_engine.journal.records import ABSENT
from flow_engine.results.redactor import Redactor, shown_inputs

_LONGEST_REQUEST = 4000


def stop_reason(stop: StoppedError) -> str:
    return STOP_REASONS[stop.reason].format(live=option("live"), stop_before=option("stop_before"))


def explain_stop(stop: StoppedError) -> Iterator[str]:
    record, action = stop.record, stop.record.action
    yield f"{action.span}: stopped before {action.name}, {stop_reason(stop)}."
    if stop.because:
        yield stop.because
    if record.inputs is not ABSENT:
        yield "It would have sent:" if action.type.is_call else "Its inputs are:"
        inputs = Redactor.at(record).value(shown_inputs(record))
        yield cut(dump_json(inputs, indent=2), _LONGEST_REQUEST)
    if stop.reason == "unmatched-mock":
        yield 'Add a case for these inputs to its $match, or a last case with no "when".'
    if action.type.is_call and stop.reason in ("stop-before", "live"):
        way = "run_children" if action.type is WORKFLOW else "auto_mock"
        if stop.reason == "live":
            yield f"To go on without a real call, {run_again_with(way, True)}."
        yield f"To make the call, {run_again_with('live', [action.name])}{without_offline()}."
        yield f"Or add this to {option('mocks')}:"
        yield mock_skeleton(action)
