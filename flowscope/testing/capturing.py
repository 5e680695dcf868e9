"""`flowscope test --from`: a saved run as a case.

The run is replayed on the flow under test. Its trigger becomes the payload and its calls' answers become mocks, cut
down to what the flow reads. The case expects what the flow then does; or, if that is to fail, that it succeeds.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from dsl.located import plain
from dsl.model import Flow, member
from flow_base.addresses import address_in
from flow_base.errors import FlowscopeError, UsageError
from flow_base.files import write_atomically
from flow_base.jsonc import dump_json
from flow_base.run_spec import RunSpec
from flow_base.strings import counted
from flow_engine.functions.timestamps import format_instant
from flow_engine.interpreter.run import Run
from flow_engine.journal.records import ABSENT, FAILED, SUCCEEDED, AnsweredBy, Record
from flow_engine.outside.saved_run import SavedRun
from flow_engine.outside.saved_run_file import read_saved_run
from flow_engine.results.redactor import Redactor, masks_in, shown_inputs, shown_part
from flow_engine.testing import SUFFIXES, is_test_file
from flow_engine.testing.cases import Suite
from flow_engine.testing.trimming import trim
from flow_engine.testing.writing import NewCase, add_case
from flow_engine.values import Value
from flowscope.testing.answers import by_request, grouped, with_answers_of
from flowscope.testing.running import Runner, run_to_the_end

_TRIGGER_KEYS = ("headers", "queries", "relativePathParameters", "statusCode", "body")
_MOST_LISTED = 20  # of a call that ran more often, only the number of times is expected


def capture(file: Path, paths: Sequence[Path], out: Path | None, name: str | None = None) -> Iterator[str]:
    """Add the case, and tell of it. `paths` may name the flow, the test file, or both."""
    if address_in(file) or any(map(address_in, paths)):
        raise UsageError("a test never reaches the network", "Save the run with `flowscope fetch`, and give that file.")
    saved = read_saved_run(file)
    out, spec = _destination(file, saved, paths, out)
    spec = replace(spec, live=(), seed=0, run_children=True)  # as a case has them unasked
    with closing(Runner()) as runner:
        flows = runner.program(spec).flows

        def play(spec: RunSpec) -> Run:
            with closing(runner.session(spec)) as session:
                return run_to_the_end(session)

        replayed = play(replace(spec, replay=file, seed=None))
        _check_is_whole(replayed)
        spec = with_answers_of(replayed, _with_start_of(replayed, spec), flows, play)
        spec, dropped = trim(spec, flows, play)
        spec = by_request(spec, flows, play)
        run = play(spec)
    name = name or f"as in {file.name.removesuffix('.json').removesuffix('.run')}"
    has_failed = run.root.status == FAILED  # once it is mended, it reaches calls that the saved run cannot answer
    case = NewCase(name, replace(spec, seed=None, run_children=False, auto_mock=has_failed), _expectations(run, flows))
    yield f'Added the case "{add_case(out, case)}" to {out}, for {spec.file}.'
    yield f"Left out {counted(dropped, 'field')} that the flow never reads. The rest is real data."
    if masks_in([spec.payload, dict(spec.mocks), dict(spec.parameters)]):
        yield "Secured values are masked. Where the flow reads one, put a made-up value in its place."
    if _course(run) != _course(replayed):
        yield "On these mocks the flow takes another course than it did. For the exact run, write `replay: FILE`."
    if has_failed:
        yield "The flow fails on it. The case expects it to succeed, and so fails until the flow is mended."


def _destination(file: Path, saved: SavedRun, paths: Sequence[Path], out: Path | None) -> tuple[Path, RunSpec]:
    tests = [path for path in paths if is_test_file(path)] + ([out] if out else [])
    flows = [path for path in paths if not is_test_file(path)]
    if len(tests) > 1 or len(flows) > 1:
        raise UsageError("--from makes one case, of one flow", "Write flowscope test --from RUN FLOW --out FILE.")
    stem = re.sub(r"\W+", "-", saved.flow.name).strip("-").lower()[:80] or "flow"
    folder, prefix = (flows[0].parent, flows[0].name.partition(".")[0]) if flows else (file.parent, stem)
    out = tests[0] if tests else folder / f"{prefix or stem}{SUFFIXES[0]}"
    if not is_test_file(out):
        raise UsageError(f"{out}: this is not the name of a test file", f"End it in {SUFFIXES[0]}.")
    known = Suite(out).cases[0].spec if out.is_file() and out.stat().st_size else None
    if known and (not flows or flows[0].resolve() == known.file.resolve()):
        name = _name_in(known.file, saved) if flows else known.flow
        return out, RunSpec(
            file=known.file, flow=name, workflows_dir=known.workflows_dir, workflows_config=known.workflows_config
        )
    if flows:
        return out, RunSpec(file=flows[0], flow=_name_in(flows[0], saved))
    return out, RunSpec(file=_write_flow(out.with_name(f"{stem}.json"), saved))


def _name_in(file: Path, saved: SavedRun) -> str | None:
    """Of the flows in a solution, the one that ran."""
    from dsl.loading import load_flows
    from flow_base.config import load_config

    flows = load_flows(file, load_config().settings)
    ids = {flow.workflow_id.lower(): str(flow.name) for flow in flows if flow.workflow_id}
    return ids.get((saved.flow.workflow_id or "").lower(), saved.flow.name) if len(flows) > 1 else None


def _write_flow(path: Path, saved: SavedRun) -> Path:
    """A case that named the saved run as its flow would still need all of that run's data."""
    flow = saved.flow
    properties = {
        "displayName": flow.name,
        "connectionReferences": flow.connection_references,
        "definition": flow.definition,
    }
    text = dump_json({"properties": properties, "schemaVersion": "1.0.0.0"}, indent=2) + "\n"
    if path.exists() and path.read_bytes() != text.encode():
        hint = f"If it is the flow to test, name it: --from RUN {path}"
        raise UsageError(f"{path} is in the way of the run's own flow", hint)
    write_atomically(path, text)
    return path


def _check_is_whole(run: Run) -> None:
    if run.refusal:
        raise run.refusal
    if stop := run.stopped:
        action = stop.record.action
        problem = f"{action.span}: the saved run cannot take this flow past {action.name}. {stop.because or ''}"
        hint = "Make the case from the flow as it ran, and add a mock for that action."
        raise FlowscopeError(Redactor.of(run.journal).text(problem.strip()), hint)


def _with_start_of(replayed: Run, spec: RunSpec) -> RunSpec:
    root, mask = replayed.root, Redactor.of(replayed.journal).value
    outputs = shown_part(root.trigger, "outputs", root.trigger.outputs)
    payload = {key: outputs[key] for key in _TRIGGER_KEYS if key in outputs} if isinstance(outputs, dict) else {}
    parameters = {
        name: value
        for name, value in root.parameters.items()
        if not name.startswith("$")
        and name not in root.flow.secure_parameters
        and value != plain(member(root.flow.parameters, name, "defaultValue"))
    }
    now = format_instant(root.trigger.started)
    return replace(spec, payload=mask(payload | {"body": payload.get("body")}), parameters=mask(parameters), now=now)


def _expectations(run: Run, flows: Sequence[Flow]) -> dict[str, Any]:
    root, failures = run.root, set(run.journal.failures)
    if root.status == FAILED:  # a mended flow may no longer make the call that failed
        mocked = grouped([each for each in run.journal.failures if each.answered_by == AnsweredBy.MOCK], flows)
        return {"status": SUCCEEDED, **({"mayFail": [*mocked]} if mocked else {})}
    mask = Redactor.of(run.journal).value
    expect: dict[str, Any] = {"status": root.status}
    if root.response and (reply := root.responded):
        body = mask(shown_part(root.response, "inputs", shown_part(root.response, "outputs", reply.body)))
        expect["response"] = _without_masks({"statusCode": reply.status, "body": body})
    notable = [record for record in run.journal.steps if record.answered_by == AnsweredBy.MOCK or record in failures]
    actions = {name: _of_action(records) for name, records in grouped(notable, flows).items()}
    return expect | ({"actions": actions} if actions else {})


def _of_action(records: list[Record]) -> dict[str, Any]:
    failed = next((record for record in records if record.failed), None)
    wanted: dict[str, Any] = {"status": failed.status} if failed else {}
    if records[0].answered_by != AnsweredBy.MOCK:
        return wanted
    wanted["runs"] = len(records)
    mask = Redactor.at(records[0]).value
    sent = [mask(shown_inputs(record)) for record in records[:_MOST_LISTED] if record.inputs is not ABSENT]
    if len(sent) == len(records) and all(isinstance(each, dict) for each in sent):
        sent = [_without_masks(each) for each in sent]
        wanted["sent"] = sent[0] if all(each == sent[0] for each in sent) else {"$each": sent}
    return wanted


def _without_masks(members: dict[str, Value]) -> dict[str, Value]:
    """A mask would never equal the secret behind it."""
    parts = {key: _without_masks(part) if isinstance(part, dict) else part for key, part in members.items()}
    return {key: part for key, part in parts.items() if not masks_in(part)}


def _course(run: Run) -> Counter[object]:
    return Counter((record.key, record.status) for record in run.journal.steps)
