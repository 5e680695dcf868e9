"""FlowForger's `.ir.json`. Its nodes hold the arguments of `.ff.ts` calls, so the compiler's builders lower them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from dsl.diagnostics import CompileError, Diagnostic
from dsl.exports.documents import text_at
from dsl.exports.reader import Document
from dsl.located import Members, plain, span_of
from dsl.model import Flow, object_at
from dsl.source import Span
from dsl.typescript import connectors, constructor
from dsl.typescript.actions import Given
from dsl.typescript.context import Context
from dsl.typescript.triggers import SHARED_OPTIONS, TRIGGER_DECORATORS
from flow_base.suggest import choices

_TRIGGERS = {
    "http": "HttpTrigger",
    "manual": "ManualTrigger",
    "connector": "ConnectorTrigger",
    "recurrence": "RecurrenceTrigger",
}
_COPIED = ("runtimeConfiguration", "operationOptions", "trackedProperties", "metadata", "description")
# An action's kind -> its type, and the inputs that the definition names otherwise.
_KINDS: dict[str, tuple[str, dict[str, str]]] = {
    "compose": ("Compose", {}),
    "http": ("Http", {"url": "uri"}),
    "initializevariable": ("InitializeVariable", {"variableName": "name", "variableType": "type"}),
    "setvariable": ("SetVariable", {}),
    "incrementvariable": ("IncrementVariable", {}),
    "decrementvariable": ("DecrementVariable", {}),
    "appendtoarrayvariable": ("AppendToArrayVariable", {}),
    "appendtostringvariable": ("AppendToStringVariable", {}),
    "select": ("Select", {}),
    "filterarray": ("Query", {}),
    "join": ("Join", {}),
    "parsejson": ("ParseJson", {"from": "content"}),
    "createcsvtable": ("Table", {}),
    "createhtmltable": ("Table", {}),
    "response": ("Response", {}),
    "terminate": ("Terminate", {}),
    "delay": ("Wait", {}),
    "delayuntil": ("Wait", {}),
    "workflow": ("Workflow", {"workflowId": "workflowReferenceName"}),
    "expression": ("Expression", {}),
}


def flow_in_ir(document: Document, file_name: str, settings: dict[str, Any]) -> Flow:
    root, context = document.value, Context(settings)
    context.child_flows = object_at(root, "childFlows")
    nodes, metadata = list(_nodes(root, "nodes")), object_at(root, "metadata")
    triggers = [node for node in nodes if _is_trigger(node)]
    definition = Members((), root.span)
    definition["$schema"] = metadata.get("$schema", constructor.DEFAULT_SCHEMA)
    definition["contentVersion"] = metadata.get("contentVersion", constructor.DEFAULT_VERSION)
    definition["parameters"] = context.parameters = constructor.lower_parameters(object_at(root, "parameters"))
    definition["triggers"] = {node.get("name") or "manual": _trigger(node, context) for node in triggers}
    definition["actions"] = _actions(root, "nodes", context)
    copied = {"description": "description", **constructor.COPIED_KEYS}
    definition.update({key: root[name] for name, key in copied.items() if name in root})
    return Flow(
        text_at(root, "name") or file_name,
        document.source,
        definition,
        workflow_id=text_at(root, "workflowId"),
        schema_version=text_at(metadata, "schemaVersion") or Flow.schema_version,
        connection_references=constructor.lower_references(object_at(root, "connectionReferences"), context),
        child_flows=plain(context.child_flows),
        is_power_automate=True,
    )


def _nodes(parent: Members, key: str) -> Iterator[Members]:
    nodes = parent.get(key) or []
    problem, hint = f"{key} must be a list of named objects", "Compile it again."
    if not isinstance(nodes, list):
        raise _malformed(problem, parent.span, hint)
    for node in nodes:
        if not isinstance(node, Members) or not isinstance(node.get("name", ""), str):
            raise _malformed(problem, span_of(node, parent.span), hint)
        yield node


def _is_trigger(node: Members) -> bool:
    return node.get("type") in ("trigger", "recurrence")


def _trigger(node: Members, context: Context) -> Members:
    kind = node["type"] if node["type"] == "recurrence" else node.get("kind", "http")
    given = Given({**node, **object_at(node, "inputs")}, node.span, context)
    decorator = TRIGGER_DECORATORS[_look_up(kind, _TRIGGERS, "kind of trigger", node)]
    return Members(decorator.build(given) | given.pick(*SHARED_OPTIONS), node.span)


def _actions(parent: Members, key: str, context: Context) -> dict[str, Any]:
    actions: dict[str, Any] = {}
    after_previous: dict[str, Any] = {}
    for node in _nodes(parent, key):
        if _is_trigger(node):
            continue
        name = node.get("name")
        if not name or name in actions:
            problem = f"the name {name} is used twice" if name else "this node has no name"
            raise _malformed(problem, span_of(name, node.span), "Give each node a name of its own.")
        build = _look_up(node.get("type"), _BUILDERS, "type of node", node)
        action = Members(build(node, context), node.span)
        action["runAfter"] = after_previous if node.get("runAfter") is None else node["runAfter"]
        action.update({key: node[key] for key in _COPIED if key in node})
        if isinstance(node.get("limit"), dict):
            action["limit"] = node["limit"]
        if "retryPolicy" in node and isinstance(action.get("inputs"), dict):
            action["inputs"]["retryPolicy"] = node["retryPolicy"]
        actions[name] = action
        after_previous = {name: ["Succeeded"]}
    return actions


def _action(node: Members, context: Context) -> dict[str, Any]:
    kind = str(node.get("kind"))
    type_name, renamed = _KINDS.get(kind, (kind, {}))  # a kind that we do not know can still be mocked
    inputs: Any = {renamed.get(key, key): value for key, value in object_at(node, "inputs").items()}
    action = {"type": type_name}
    match type_name:
        case "Compose":
            inputs = inputs.get("value")
        case "InitializeVariable":
            inputs = {"variables": [inputs]}
        case "Table":
            inputs["format"] = "CSV" if kind == "createcsvtable" else "HTML"
        case "Response":
            action["kind"] = inputs.pop("kind", "Http")
        case "Expression":
            action["kind"] = inputs.pop("expressionKind", "")
        case "Wait" if isinstance(inputs.get("until"), str):
            inputs["until"] = {"timestamp": inputs["until"]}
        case "Workflow":
            reference = inputs.pop("workflowReferenceName", "")
            reference = text_at(context.child_flows, str(reference), "workflowId") or reference
            inputs["host"] = {"workflowReferenceName": reference}
    return {**action, "inputs": inputs}


def _connector(node: Members, context: Context) -> dict[str, Any]:
    webhook = node["type"] == "connectorwebhook"
    type_name = "OpenApiConnectionWebhook" if webhook else "OpenApiConnection"
    return {"type": type_name, **connectors.lower_call(node, node.span, context, webhook)}


def _scope(node: Members, context: Context) -> dict[str, Any]:
    return {"type": "Scope", "actions": _actions(node, "actions", context)}


def _foreach(node: Members, context: Context) -> dict[str, Any]:
    return {"type": "Foreach", "foreach": node.get("itemsExpression"), "actions": _actions(node, "actions", context)}


def _if(node: Members, context: Context) -> dict[str, Any]:
    otherwise = {"actions": _actions(node, "elseActions", context)}
    actions = _actions(node, "actions", context)
    return {"type": "If", "expression": node.get("condition"), "actions": actions, "else": otherwise}


def _until(node: Members, context: Context) -> dict[str, Any]:
    limit = {"count": node.get("limit", 60), "timeout": node.get("timeout", "PT1H")}
    actions = _actions(node, "actions", context)
    return {"type": "Until", "expression": node.get("condition"), "actions": actions, "limit": limit}


def _switch(node: Members, context: Context) -> dict[str, Any]:
    cases = {
        case.get("name") or f"Case_{number}": {"case": case.get("value"), "actions": _actions(case, "actions", context)}
        for number, case in enumerate(_nodes(node, "cases"), 1)
    }
    default = {"actions": _actions(node, "defaultActions", context)}
    return {"type": "Switch", "expression": node.get("expression"), "cases": cases, "default": default}


_BUILDERS: dict[str, Callable[[Members, Context], dict[str, Any]]] = {
    "action": _action,
    "connector": _connector,
    "connectorwebhook": _connector,
    "scope": _scope,
    "if": _if,
    "foreach": _foreach,
    "switch": _switch,
    "dountil": _until,
}


def _look_up(word: Any, table: dict[str, Any], what: str, node: Members) -> Any:
    if str(word) not in table:
        raise _malformed(f"{word} is not a {what}", span_of(word, node.span), choices(str(word), table))
    return table[word]


def _malformed(problem: str, span: Span, hint: str) -> CompileError:
    return CompileError([Diagnostic("malformed-definition", problem, span, hint)])
