"""How the catalogues and a flow's own names are put to the user. Completion, hover and signatures show the same."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from lsprotocol.types import CompletionItemKind as Kind
from lsprotocol.types import MarkupContent, MarkupKind

from dsl.checks.survey import Variable
from dsl.connectors import CONNECTORS, operations_of, table_of
from dsl.connectors.operation import Operation
from dsl.expression.printer import format_expression
from dsl.functions import FUNCTIONS, Function
from dsl.model import Action, Binding, member
from dsl.typescript.actions import ACTION_METHODS, CONNECTOR_CALL, ActionMethod
from dsl.typescript.constructor import FLOW_KEYS
from dsl.typescript.library import ENUMS, METHODS
from dsl.typescript.odata import BUILDERS
from dsl.typescript.tags import TAGS
from dsl.typescript.triggers import TRIGGER_DECORATORS
from flow_base.strings import cut

_LONGEST_VALUE = 200


class Entry(NamedTuple):
    """A name with its description, from which a completion item, a hover or a signature is made."""

    name: str
    kind: Kind
    detail: str = ""  # as code: a signature, or a name and its type
    documentation: str = ""  # Markdown
    parameters: tuple[str, ...] | None = None  # of what can be called, each as it stands in `detail`
    repeats: bool = False  # the last parameter does

    @property
    def markdown(self) -> str:
        return "\n\n".join(filter(None, [self.detail and _code_block(self.detail), self.documentation]))


def markup(markdown: str) -> MarkupContent:
    return MarkupContent(MarkupKind.Markdown, markdown)


def words(names: Iterable[str], kind: Kind = Kind.EnumMember) -> list[Entry]:
    return [Entry(str(name), kind) for name in names]


def functions() -> list[Entry]:
    return [function(each) for each in FUNCTIONS.values()]


def members(path: tuple[str, ...], awaited: bool) -> list[Entry]:
    """What may follow a dot after these names."""
    match path:
        case ("ctx",):
            actions = [*map(_method, ACTION_METHODS.values()), _CONNECTORS]
            return actions if awaited else [*functions(), *_HELPERS, *actions]
        case ("ctx", "connectors"):
            return connectors()
        case ("ctx", "connectors", connector):
            return operations(connector)
        case ("ctx", "odata"):
            return [_odata_builder(name, text) for name, text in BUILDERS.items()]
        case ("ctx", "flow"):
            return [
                Entry(key, Kind.Property, f"ctx.flow.{key}", _escape_markdown(text)) for key, text in FLOW_KEYS.items()
            ]
        case ("@",):
            triggers = [_callable(each.name, ["options?"], each.summary, "@") for each in TRIGGER_DECORATORS.values()]
            return [*_DECORATORS, *triggers]
        case (enum,) if enum in ENUMS:
            return [Entry(name, Kind.EnumMember, f"{enum}.{name} = {value}") for name, value in ENUMS[enum].items()]
    return [
        Entry(name, Kind.Method, documentation=f"Becomes `{method.function}()`.") for name, method in METHODS.items()
    ]


def connectors() -> list[Entry]:
    return [Entry(name, Kind.Module, documentation=table.title) for name in CONNECTORS if (table := table_of(name))]


def operations(connector: str) -> list[Entry]:
    return [_operation(name, each) for each in operations_of(connector) for name in (each.name, *each.aliases)]


def operation_keys(connector: str, name: str, around: tuple[str, ...]) -> list[Entry]:
    """The parameters of an operation, less the keys of the objects that are already open."""
    prefix = "".join(f"{key}/" for key in around)
    return [
        Entry(
            key.removeprefix(prefix).removesuffix("/*"),
            Kind.Field,
            documentation="Required." if required else "Optional.",
        )
        for operation in operations_of(connector)
        if name in (operation.name, *operation.aliases)
        for key, required in operation.parameters
        if key.startswith(prefix) and key != f"{prefix}*"
    ]


def tags() -> list[Entry]:
    return [
        Entry(f"@{tag.name}", Kind.Keyword, f"@{tag.name} {tag.example}".strip(), tag.summary) for tag in TAGS.values()
    ]


def action(action: Action) -> Entry:
    description = action.setting("description")
    notes = [description] if isinstance(description, str) else []
    for name, statuses in (action.definition.get("runAfter") or {}).items():
        listed = " or ".join(map(str, statuses)) if isinstance(statuses, list) else statuses
        notes.append(f"Runs after {name}: {listed}.")
    return Entry(
        action.name, Kind.Reference, f"{action.name}: {type_of(action)}", "\n\n".join(map(_escape_markdown, notes))
    )


def type_of(action: Action) -> str:
    operation = action.setting("inputs", "host", "operationId")
    return f"{action.type_name} ({operation})" if isinstance(operation, str) else action.type_name


def variable(variable: Variable) -> Entry:
    detail = f"{variable.name}: {variable.type}{_value_suffix(member(variable.declaration, 'value'))}"
    return Entry(str(variable.name), Kind.Variable, detail, _escape_markdown(f"Initialised by {variable.action.name}."))


def parameter(name: str, declaration: Any) -> Entry:
    type_name = str(member(declaration, "type") or "String")
    default = "" if type_name.lower().startswith("secure") else _value_suffix(member(declaration, "defaultValue"))
    return Entry(str(name), Kind.Constant, f"{name}: {type_name}{default}", "A parameter of the flow.")


def binding(binding: Binding) -> Entry:
    return Entry(binding.identifier, Kind.Variable, format_expression(binding.meaning)[:_LONGEST_VALUE])


def function(function: Function) -> Entry:
    examples = [expression + (f"  // {result}" if result else "") for expression, result in function.examples]
    documentation = "\n\n".join([function.summary, _code_block("\n".join(examples))]) if examples else function.summary
    parameters = tuple(
        name if index < function.fewest else f"{name}?" for index, name in enumerate(function.parameters)
    )
    detail = f"{function.signature}: {function.returns}"
    return Entry(function.name, Kind.Function, detail, documentation, parameters, function.most is None)


def _callable(name: str, parameters: Iterable[str], summary: str, prefix: str = "ctx.") -> Entry:
    listed = tuple(parameters)
    return Entry(name, Kind.Method, f"{prefix}{name}({', '.join(listed)})", summary, listed)


def _parameters_of(method: ActionMethod) -> list[str]:
    return [each.spelling for each in method.parameters]


def _method(method: ActionMethod) -> Entry:
    return _callable(method.name, _parameters_of(method), method.summary, "await ctx.")


def _operation(name: str, operation: Operation) -> Entry:
    keys = ", ".join(f"`{key}`" if required else f"`{key}?`" for key, required in operation.parameters)
    notes = [operation.summary]
    if keys:
        notes.append(f"Parameters: {keys}")
    if not operation.live:
        notes.append("It can only be mocked.")
    return _callable(name, _parameters_of(CONNECTOR_CALL), "\n\n".join(notes), prefix="")


def _odata_builder(name: str, text: str) -> Entry:
    names = {"and": ["a", "b"], "or": ["a", "b"], "not": ["filter"], "raw": ["text"]}.get(name, ["field", "value"])
    parameters = names[: text.count("{")]
    return _callable(name, parameters, f"The filter `{text.format(*parameters)}`.", "ctx.odata.")


def _value_suffix(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "" if value is None else f" = {cut(text, _LONGEST_VALUE)}"


def _escape_markdown(text: str) -> str:
    """A flow's text stays text: no link, image or HTML in it is rendered."""
    return re.sub(r"[\\`*_\[\]<>#|~&]", r"\\\g<0>", text)


def _code_block(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}typescript\n{code}\n{fence}"


_CONNECTORS = Entry("connectors", Kind.Module, f"await {CONNECTOR_CALL.signature}", CONNECTOR_CALL.summary)
_DECORATORS = (
    _callable("Flow", ["name?"], "Marks the flow's class. It also takes { name, description, workflowId }.", "@"),
    _callable("Action", [], "Marks the method that holds the flow's actions.", "@"),
)
_HELPERS = (
    _callable("eval", ["text"], "An expression in the cloud's own language, passed on as it is written."),
    _callable("braced", ["value"], "The value as text: `@{value}`."),
    _callable("atTrue", [], "The expression `@true`."),
    _callable("atFalse", [], "The expression `@false`."),
    _callable("null", [], "The expression `@null`."),
    _callable("atNumber", ["number"], "The number as an expression, such as `@1`."),
    _callable("atString", ["text"], "The text as an expression, such as `@'a'`."),
    Entry("odata", Kind.Module, "ctx.odata", "Builds an OData filter, with its methods or as a tagged template."),
    Entry("flow", Kind.Module, "ctx.flow", "What the constructor declares: parameters, connections and child flows."),
)
