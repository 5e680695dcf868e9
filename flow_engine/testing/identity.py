"""What was run, so that a phase workflow can tell whether a later run, in the debugger or as a case, is the same."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from dsl.model import Flow
from flow_base.run_spec import RunSpec
from flow_base.strings import digest
from flow_engine.values import Value

if TYPE_CHECKING:
    from flow_engine.outside.replay.opening import Replay
    from flow_engine.outside.tables.folder import TableFolder


def identity_of(spec: RunSpec, flow: Flow, replay: Replay | None, tables: TableFolder | None = None) -> dict[str, str]:
    replayed = [replay.saved.id, replay.saved.started] if replay else []
    return {
        # A saved run is the same test whichever version of the flow it is replayed on.
        "flow": f"the run {replay.saved.id}" if replay else f"{spec.file.resolve()}#{flow.name}",
        "payload": digest_of([spec.payload, spec.parameters, spec.variables, spec.split_index, *replayed]),
        "mocks": digest_of([spec.mocks, tables.digest] if tables else spec.mocks),
    }


def digest_of(value: Value) -> str:
    return digest(json.dumps(value, sort_keys=True))
