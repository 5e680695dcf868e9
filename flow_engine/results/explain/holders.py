"""One step back from where a run holds a value: a variable, a loop's item, the trigger or an action's outputs.

Each function adds its links to the chain, and returns the leads to follow from there.
"""

from __future__ import annotations

from dsl.action_types import WORKFLOW, Result
from dsl.model import member
from flow_base.strings import counted
from flow_engine.expressions.references import iteration, outputs_of, skip_reason
from flow_engine.interpreter.actions.variable_actions import value_node
from flow_engine.interpreter.pitfalls import mock_without_body
from flow_engine.journal.details import ScriptRead
from flow_engine.journal.errors import EvaluationError
from flow_engine.journal.moment import Found, Moment
from flow_engine.journal.records import SKIPPED, AnsweredBy, Record
from flow_engine.results.explain import decisions, rows
from flow_engine.results.explain.chain import Chain, Lead, index_of, leads_from, shown_keys, spell_path
from flow_engine.results.explain.failures import describe_operands, shown_part_of, shown_value, spelling
from flow_engine.results.explain.handled import failure_behind, failure_handled_by
from flow_engine.results.places import Json
from flow_engine.values import find_key
from flow_engine.values.selection import Path, locate

_STAND_INS = {
    AnsweredBy.MOCK: "the mock of",
    AnsweredBy.MADE_UP: "the made-up reply to",
    AnsweredBy.DEBUGGER: "what the debugger gave",
}


def variable(chain: Chain, name: str, moment: Moment, path: Path) -> list[Lead]:
    try:
        held, _ = moment.variable(name)
    except EvaluationError:  # it was never initialised
        return _never_changed(chain, str(name), moment)
    *earlier, version = held.history(moment.step)
    while version.type == "array" and path and version.pieces is not None and version.count - 1 != path[0]:
        version = earlier.pop()  # back to the append that made this item
    writer = version.writer
    if writer is None:
        chain.add(f"the variable {held.name} was set from outside the flow", moment.record)
        return []
    what = f"{writer.action.name} {writer.action.type.verb} the variable {held.name}"
    if len(earlier) > 1:
        what += f" (change {len(earlier)})"
    node, then = value_node(writer, held.name), Moment.before(writer)
    facts: Json = {"value": shown_value(node, then)} if node and not path else {}
    chain.add(what, writer, **facts)
    leads = leads_from([node], then, path if version.pieces is None else path[1:]) if node else []
    return leads if leads or earlier else _never_changed(chain, held.name, moment)


def _never_changed(chain: Chain, name: str, moment: Moment) -> list[Lead]:
    """For a variable that has its first value or none: why an action that would have changed it did not."""
    for action in moment.frame.instance.flow.actions:
        if name.lower() in map(str.lower, action.variables_written()):
            result = moment.find(action)
            while isinstance(result, list) and result:
                result = result[-1]
            if isinstance(result, Record) and (result.status == SKIPPED or result.failed):
                chain.note_failure(failure_behind(result))
                if result.failed:
                    chain.add(f"{action.name} failed, so it did not change {name}", result)
                return decisions.skips(chain, result)
    return []


def item(chain: Chain, loop_name: str | None, moment: Moment, path: Path) -> list[Lead]:
    if loop_name is None and moment.row_index >= 0:  # inside a Select, a Filter array or a table
        owner, index, value = moment.record, moment.row_index, moment.row
        items = owner.action.input("from")
    else:
        frame = iteration(moment, loop_name)
        assert frame.opener
        owner, index, value = frame.opener, frame.index, frame.item
        items = owner.action.tree("foreach")
    chain.add(f"item {index + 1} of {owner.action.name}", owner, items.span, item=shown_part_of(owner, "inputs", value))
    return [Lead(items, Moment.before(owner), (index, *path))]


def trigger(chain: Chain, moment: Moment, path: Path) -> list[Lead]:
    instance = moment.frame.instance
    caller = instance.caller
    if caller is None or path[:1] != ("body",):
        made_up = " made-up" if instance.trigger.answered_by == AnsweredBy.MADE_UP else ""
        return _arrival(chain, f"the trigger's{made_up} payload", instance.trigger, path)
    chain.add(f"{caller.action.name} passed it to {instance.flow.name}", caller)
    return [Lead(caller.action.input("body"), Moment.before(caller), path[1:])]


def outputs(chain: Chain, result: Found, moment: Moment, path: Path, *, of_body: bool = False) -> list[Lead]:
    while isinstance(result, list):
        if not path:
            what = f"an array with one result for each of {counted(len(result), 'iteration')}: the action is in a loop"
            chain.add(f"{what}, and is read from after it", moment.record)
            return []
        result, path = result[int(path[0])], path[1:]
    return _outputs_of(chain, result, ("body", *path) if of_body else path)


def _outputs_of(chain: Chain, record: Record, path: Path) -> list[Lead]:
    name, kind = record.action.name, record.action.type
    chain.note_failure(failure_behind(record))
    if record.skip:
        chain.add(f"{name} was skipped, so it gives null: {skip_reason(record)}", record, nullBegins=True)
        return decisions.skips(chain, record.skip.decided_by)
    if record.failure and not kind.is_call:
        message = chain.redactor.text(record.failure.message, 200)
        chain.add(f"{name} failed, so it gives null: {message}", record, nullBegins=True)
        return []
    if not record.answered_by:
        if isinstance(record.detail, ScriptRead):
            chain.add(_part_of(f"the result of the script {name}", path), record)
            return leads_from(record.detail.reads, Moment.before(record))
        if kind.result is Result.INPUTS:
            _add_result(chain, record, path)
            return [Lead(record.action.tree("inputs"), Moment.before(record), path)]
        if path[:1] == ("body",) and (leads := _made_body(chain, record, path[1:])):
            return leads
    source = _STAND_INS.get(record.answered_by or "") or ("the reply to" if kind.is_call else "the outputs of")
    _arrival(chain, f"{source} {name}", record, path)
    return rows.origin(chain, record, path)  # a local table knows where its reply came from


def _made_body(chain: Chain, record: Record, path: Path) -> list[Lead]:
    """No lead means that the body was not made inside the run."""
    action, kind, moment = record.action, record.action.type, Moment.before(record)
    if kind is WORKFLOW and record.inner and (response := record.inner[-1].instance.response):
        _add_result(chain, record, path)
        chain.note_failure(failure_handled_by(response))
        return [Lead(response.action.input("body"), Moment.before(response), path)]
    if kind.result is Result.FILTERED:
        return _filtered(chain, record, path)
    if kind.result is None:
        return []
    _add_result(chain, record, path)
    if kind.made_from is None:  # it is made from all its inputs
        return leads_from([action.tree("inputs")], moment)
    source = member(record.inputs, kind.made_from)
    if kind.result is Result.MAPPED and kind.per_row and path:
        row = moment.at_row(int(path[0]), source[path[0]])
        return [Lead(action.tree("inputs", kind.per_row), row, path[1:])]
    keeps_shape = kind.result is Result.PARSED and type(source) is not str
    return [Lead(action.input(kind.made_from), moment, path if keeps_shape else ())]


def _add_result(chain: Chain, record: Record, path: Path) -> None:
    chain.add(_part_of(f"the result of {record.action.name}", path), record)


def _filtered(chain: Chain, record: Record, path: Path) -> list[Lead]:
    action, moment = record.action, Moment.before(record)
    rows, kept, where = record.inputs["from"], record.outputs["body"], action.tree("inputs", "where")
    what = f"{action.name} kept {len(kept)} of {counted(len(rows), 'item')}, where {spelling(where, moment)}"
    if rows and not kept:
        first = moment.at_row(0, rows[0])
        chain.add(f"{what}; for the first", record, operands=describe_operands(where, first))
        return [Lead(action.input("from"), moment), *decisions.compared(chain, where, first)]
    chain.add(what, record)
    index = index_of(kept[path[0]], rows) if path else None
    return [Lead(action.input("from"), moment, () if index is None else (index, *path[1:]))]


def _arrival(chain: Chain, source: str, record: Record, path: Path) -> list[Lead]:
    """The end of a chain: the value came into the flow like this."""
    chain.arrivals.append((record, path))
    moment, parent, value = Moment.before(record), None, outputs_of(record)
    for key in path:
        is_there = type(value) is list or (type(value) is dict and find_key(value, str(key)) is not None)
        parent, value = value, locate(value, key)[0] if is_there else None
    problem = mock_without_body(record) if value is None or not path else None
    trap = chain.name_trap(problem and f"{problem[0].upper()}{problem[1:]}.")
    if value is None and type(parent) is dict:
        what = f"{spell_path(path)} is null in {source}"
        chain.add(what, record, nullBegins=True, keys=shown_keys(parent, moment), **trap)
    else:
        chain.add(_part_of(source, path), record, value=shown_part_of(record, "outputs", value), **trap)
    return []


def _part_of(whole: str, path: Path) -> str:
    return f"{spell_path(path)} in {whole}" if path else whole
