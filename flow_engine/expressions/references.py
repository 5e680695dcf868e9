"""The functions that read the run: actions, variables, loop items, the trigger and parameters."""

from __future__ import annotations

from collections.abc import Callable

from dsl.action_types import FOREACH, HTTP, IF, PARSE_JSON, QUERY, UNTIL
from dsl.located import plain
from dsl.model import Action, member
from flow_base.hints import option
from flow_base.suggest import choices
from flow_engine.functions.errors import FunctionError
from flow_engine.journal.credentials import AUTHENTICATION_SECRETS
from flow_engine.journal.details import Matched
from flow_engine.journal.errors import BlockError, EvaluationError
from flow_engine.journal.moment import Found, Moment
from flow_engine.journal.records import ABSENT, FAILED, NOT_SPECIFIED, SKIPPED, SUCCEEDED, Frame, Record
from flow_engine.journal.secrets import MASK
from flow_engine.journal.variables import Version
from flow_engine.values import Value, find_key

UNTAKEN_BRANCH = "ActionBranchingConditionNotSatisfied"


def found(moment: Moment, name: Value) -> Found:
    action = moment.action(_name(name))
    result = moment.find(action)
    if result is None:
        raise EvaluationError(f"The action '{action.name}' has not finished by this point, so it has no result.")
    return result


def _read(moment: Moment, result: Found, view: Callable[[Record], Value]) -> Value:
    if isinstance(result, list):
        return [_read(moment, each, view) for each in result]
    if result.volatile:
        moment.touch_volatile()
    return view(result)


def outputs_of(record: Record) -> Value:
    return _changed_variable(record) if record.outputs is ABSENT else record.outputs


def _changed_variable(record: Record) -> Value:
    """The outputs of setting or counting, made only when they are read. Initialising and appending have none."""
    version = record.detail
    if not isinstance(version, Version) or version.pieces is not None:
        return None
    return {"body": {"name": member(record.inputs, "name"), "value": version.value}}


def body_of(record: Record) -> Value:
    outputs = outputs_of(record)
    return outputs.get("body") if type(outputs) is dict else None


def inputs_of(record: Record) -> Value:
    """The inputs as the run history has them, which is without the secrets of an Http action."""
    inputs = record.inputs
    if record.action.type is not HTTP or type(inputs) is not dict:
        return inputs
    inputs = dict(inputs)
    if type(authentication := inputs.get("authentication")) is dict:
        inputs["authentication"] = {
            key: MASK if key.lower() in AUTHENTICATION_SECRETS else value for key, value in authentication.items()
        }
    if type(policy := inputs.get("retryPolicy")) is dict and type(policy.get("type")) is str:
        inputs["retryPolicy"] = {**policy, "type": policy["type"].capitalize()}
    return inputs


def entry_of(record: Record) -> dict[str, Value]:
    """What `actions()` gives."""
    from flow_engine.functions.timestamps import format_instant

    outputs = (_changed_variable(record) or ABSENT) if record.outputs is ABSENT else record.outputs
    entry = {
        "name": record.action.name,
        "inputs": _entry_inputs(record),
        "outputs": outputs,
        "startTime": format_instant(record.started),
        "endTime": format_instant(record.ended),
        "trackingId": f"00000000-0000-0000-0000-{record.step:012d}",
        "clientTrackingId": record.frame.instance.tracking_id,
        "code": ABSENT if record.code in (None, NOT_SPECIFIED) else record.code,
        "status": record.status,
        "error": history_error(record) or ABSENT,
        "trackedProperties": record.tracked or ABSENT,
    }
    return {key: value for key, value in entry.items() if value is not ABSENT}


def _entry_inputs(record: Record) -> Value:
    action, inputs = record.action, inputs_of(record)
    if action.type is IF and isinstance(record.detail, bool):
        return {"expressionResult": record.detail}
    if isinstance(record.detail, Matched):
        return {"expressionResult": record.detail.value}
    if inputs is ABSENT:
        return ABSENT
    if action.type is QUERY:
        return member(inputs, "from")
    if action.type.connector == "operation":
        return {"host": plain(action.setting("inputs", "host")), "parameters": inputs}
    return inputs


def error_of(record: Record) -> dict[str, Value] | None:
    if (skip := record.skip) and record.code != "Terminated":
        follows_untaken = skip.code == UNTAKEN_BRANCH and _needs_one_that_ran(record.action)
        code = "ActionConditionFailed" if follows_untaken else skip.code
        return {"code": code, "message": f"{record.action.name} was skipped: {skip_reason(record)}."}
    return record.failure.as_error() if record.failure else None


def history_error(record: Record) -> dict[str, Value] | None:
    """The same, but with the cloud's fixed sentence where catch blocks and tests compare against one."""
    error = error_of(record)
    if error and isinstance(record.failure, BlockError):
        return {**error, "message": "An action failed. No dependent actions succeeded."}
    if error and record.action.type is PARSE_JSON and record.code == "ValidationFailed" and not record.answered_by:
        return {**error, "message": "The schema validation failed."}
    return error


def _needs_one_that_ran(action: Action) -> bool:
    """Only the first actions of an untaken branch are skipped for that. The others are skipped by their runAfter."""
    return any(SKIPPED not in wanted for wanted in action.needs.values())


def skip_reason(record: Record) -> str:
    assert record.skip
    code, decider = record.skip.code, record.skip.decided_by
    if record.answered_by:
        return f"the {record.answered_by} has it so ({code})"
    if decider is None:
        return "its runAfter is part of a cycle"
    name, action = decider.action.name, record.action
    if record.code == "Terminated":
        return f"{name} ended the run"
    if decider.action.parent is action.parent:
        wanted = " or ".join(sorted(action.needs[decider.action])) or "no status"
        return f"it runs after {name} is {wanted}, and {name} was {decider.status}"
    if code == UNTAKEN_BRANCH:
        return f"{name} took another branch"
    if decider.answered_by:
        return f"{name} was not performed"
    return f"{name} had no items" if decider.item_count == 0 else f"{name} around it was {decider.status}"


def entry_of_repeated(records: list[Record]) -> dict[str, Value]:
    """An action in a Foreach, seen from after the loop: one entry, whose outputs are those of its iterations."""
    entries = [entry_of(record) for record in records]
    statuses = {FAILED if record.failed else record.status for record in records}
    return {
        "name": records[0].action.name,
        "outputs": entries,
        "startTime": entries[0]["startTime"],
        "endTime": entries[-1]["endTime"],
        "trackingId": entries[0]["trackingId"],
        "clientTrackingId": entries[0]["clientTrackingId"],
        "code": NOT_SPECIFIED,
        "status": next((status for status in (FAILED, SUCCEEDED) if status in statuses), records[0].status),
        "repetitionCount": len(records),
    }


def _result(moment: Moment, name: Value) -> Value:
    block = found(moment, name)
    while isinstance(block, list) and block:
        block = block[-1]
    if isinstance(block, list) or not block.action.blocks:
        raise FunctionError("must name a Scope, a condition or a loop", 0)
    moment.touch_volatile()
    children = [child for inner in block.action.blocks for child in inner.actions]
    if not block.inner:
        return [entry_of(record) for record in _in_order(block.frame, children)]
    if block.action.type is UNTIL:
        last = _in_order(block.inner[-1], children)
        return [{**entry_of(record), "repetitionCount": len(block.inner)} for record in last]
    return [_repetitions(first.action, block.inner) for first in _in_order(block.inner[0], children)]


def _repetitions(action: Action, iterations: list[Frame]) -> dict[str, Value]:
    return entry_of_repeated([frame.results[action] for frame in iterations if action in frame.results])


def _in_order(frame: Frame, actions: list[Action]) -> list[Record]:
    return [record for action, record in frame.results.items() if action in actions]


def iteration(moment: Moment, name: str | None) -> Frame:
    """The current iteration of the named loop, or of the innermost Foreach."""
    loop = moment.action(name) if name is not None else None
    frame = moment.frame
    while frame.parent and frame.opener:
        if frame.opener.action is loop or (loop is None and frame.opener.action.type is FOREACH):
            return frame
        frame = frame.parent
    if loop is None:
        raise EvaluationError("item() works only inside a Foreach, a Select, a Filter array or a table.")
    raise EvaluationError(f"This is not inside a loop named '{loop.name}'.")


def _items(moment: Moment, name: Value) -> Value:
    return _loop_item(moment, iteration(moment, _name(name)))


def _item(moment: Moment) -> Value:
    return moment.row if moment.row_index >= 0 else _loop_item(moment, iteration(moment, None))


def _loop_item(moment: Moment, frame: Frame) -> Value:
    assert frame.opener
    if frame.opener.action.type is not FOREACH:
        raise FunctionError("must name a Foreach; an Until has only iterationIndexes()", 0)
    if frame.opener.volatile:
        moment.touch_volatile()
    return frame.item


def _variables(moment: Moment, name: Value) -> Value:
    variable, version = moment.variable(_name(name))
    return variable.value_of(version)


def peek_variable(moment: Moment, name: Value) -> Value:
    variable, version = moment.variable(_name(name))
    return variable.peek(version)


def _parameters(moment: Moment, name: Value) -> Value:
    instance = moment.frame.instance
    if (key := find_key(instance.parameters, _name(name))) is not None:
        return instance.parameters[key]
    if find_key(instance.flow.parameters, name) is not None:
        raise EvaluationError(f"The parameter '{name}' has no value. Give it one with {option('parameters')}.")
    raise EvaluationError(f"There is no parameter named '{name}'. {choices(name, instance.parameters)}")


def _trigger(moment: Moment) -> Value:
    moment.touch_volatile()
    trigger = moment.frame.instance.trigger
    entry = {**entry_of(trigger), "originHistoryName": moment.frame.instance.run_id}
    return {**entry, "scheduledTime": entry["startTime"]} if "recurrence" in trigger.action.definition else entry


def _trigger_body(moment: Moment) -> Value:
    return _read(moment, moment.frame.instance.trigger, body_of)


def _body(moment: Moment, name: Value) -> Value:
    return _read(moment, found(moment, name), body_of)


def _outputs(moment: Moment, name: Value) -> Value:
    return _read(moment, found(moment, name), outputs_of)


def _actions(moment: Moment, name: Value) -> Value:
    moment.touch_volatile()
    result = found(moment, name)
    return entry_of_repeated(executions(result)) if isinstance(result, list) else entry_of(result)


def executions(result: Found) -> list[Record]:
    """Each execution in turn, through loops within loops."""
    return [record for each in result for record in executions(each)] if isinstance(result, list) else [result]


def _workflow(moment: Moment) -> Value:
    instance = moment.frame.instance
    name, run_id = instance.flow.workflow_id or instance.flow.name, instance.run_id
    return {
        "id": f"/workflows/{name}",
        "name": str(name),
        "type": "Microsoft.Logic/workflows",
        "location": "local",
        "tags": {"flowDisplayName": str(instance.flow.name), "environmentName": instance.journal.environment},
        "run": {"id": f"/workflows/{name}/runs/{run_id}", "name": run_id, "type": "Microsoft.Logic/workflows/runs"},
    }


def _action(moment: Moment) -> Value:
    if moment.record.done > moment.step or moment.record is moment.frame.instance.trigger:
        raise EvaluationError("action() works only in trackedProperties. Use actions('Name').")
    entry = entry_of(moment.record)
    if moment.record.action.blocks:  # its tracked properties are evaluated before its inputs are written down
        entry.pop("inputs", None)
    return entry


def _app_setting(moment: Moment, name: Value) -> Value:
    settings = moment.frame.instance.flow.app_settings
    if settings is None:
        raise EvaluationError("appsetting() works only in a Logic Apps Standard workflow.")
    key = find_key(settings, _name(name))
    return None if key is None else str(settings[key])


def _callback_url(moment: Moment) -> Value:
    if str(moment.frame.instance.trigger.action.setting("kind")).lower() == "button":
        raise EvaluationError("listCallbackUrl() does not work under a Button trigger.")
    moment.warn("no-callback-url", "listCallbackUrl() gave '', since only the cloud knows the flow's address")
    return ""


def _form_values(body: Value, key: Value) -> Value:
    from flow_engine.functions.forms import form_values

    return form_values(body, key)


def _form_value(body: Value, key: Value) -> Value:
    values = _form_values(body, key)
    if len(values) > 1:
        raise FunctionError(f"the form has {len(values)} values for '{key}'; use the MultiValues function")
    return values[0] if values else None


def _part(body: Value, index: Value) -> Value:
    from flow_engine.functions.forms import multipart_body

    return multipart_body(body, index)


def _name(name: Value) -> str:
    if type(name) is not str:
        raise FunctionError("must be a string", 0)
    return name


REFERENCES: dict[str, Callable[..., Value]] = {
    "action": _action,
    "actionbody": _body,
    "actionoutputs": _outputs,
    "actions": _actions,
    "appsetting": _app_setting,
    "body": _body,
    "formdatamultivalues": lambda moment, name, key: _form_values(_body(moment, name), key),
    "formdatavalue": lambda moment, name, key: _form_value(_body(moment, name), key),
    "item": _item,
    "items": _items,
    "iterationindexes": lambda moment, name: iteration(moment, _name(name)).index,
    "listcallbackurl": _callback_url,
    "multipartbody": lambda moment, name, index: _part(_body(moment, name), index),
    "outputs": _outputs,
    "parameters": _parameters,
    "result": _result,
    "trigger": _trigger,
    "triggerbody": _trigger_body,
    "triggerformdatamultivalues": lambda moment, key: _form_values(_trigger_body(moment), key),
    "triggerformdatavalue": lambda moment, key: _form_value(_trigger_body(moment), key),
    "triggermultipartbody": lambda moment, index: _part(_trigger_body(moment), index),
    "triggeroutputs": lambda moment: _read(moment, moment.frame.instance.trigger, outputs_of),
    "variables": _variables,
    "workflow": _workflow,
}
