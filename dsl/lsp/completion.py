"""What may be written at the cursor. The editor narrows the list as the user types."""

from __future__ import annotations

import re
from collections.abc import Callable

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from dsl.action_types import FOREACH, UNTIL
from dsl.functions import find_function
from dsl.lsp import entries
from dsl.lsp.cursor import Cursor, OpenCall, cursor_at
from dsl.lsp.document import Document
from dsl.lsp.entries import Entry, words
from dsl.lsp.quoting import as_key, in_run_after
from dsl.lsp.scope import Scope
from dsl.order import RUN_AFTER_STATUSES
from dsl.typescript.actions import ACTION_METHODS, HTTP_OPTIONS
from dsl.typescript.library import ENUMS
from dsl.typescript.triggers import SHARED_OPTIONS, TRIGGER_DECORATORS
from dsl.typescript.variables import EMPTY_VALUES

TRIGGER_CHARACTERS = (".", "@", "'", '"', "{", " ")
_BRANCH = Entry("first", Kind.Keyword, documentation="Starts a parallel branch, at the start of the block.")
_TAG_WORDS = {
    "type": ("scope", "if", "foreach", "switch", "until", "case"),
    "varType": tuple(EMPTY_VALUES),
    "conditionFormat": ("string", "object"),
    "valueArrayForm": ("array", "createArrayString"),
}
_LAST_TAG = re.compile(r'.*(?<![^\s*])@(?P<name>[A-Za-z]*)(?P<argument>\s+(?:"(?:[^"\\]|\\.)*+"?)?[^@]*)?')
_NAME_AND_STATUSES = re.compile(r'(?:"(?:[^"\\]|\\.)*"|[^"].*?)\s*:(?P<listed>(?:\s*\w+\s*,)*)\s*(?P<typed>\w*)')


def _actions(scope: Scope) -> list[Entry]:
    return [entries.action(action) for action in scope.readable_actions()]


def _variables(scope: Scope) -> list[Entry]:
    return [entries.variable(variable) for variable in scope.variables()]


def _parameters(scope: Scope) -> list[Entry]:
    return [entries.parameter(*declared) for flow in scope.flows() for declared in flow.parameters.items()]


# (function or method, parameter) -> the strings that it takes. An empty name stands for any.
_STRINGS: dict[tuple[str, str], Callable[[Scope], list[Entry]]] = {
    ("", "actionName"): _actions,
    ("", "blockName"): lambda scope: [entries.action(each) for each in scope.readable_actions() if each.blocks],
    ("items", "loopName"): lambda scope: [*map(entries.action, scope.blocks_around(FOREACH))],
    ("", "loopName"): lambda scope: [*map(entries.action, scope.blocks_around(FOREACH, UNTIL))],
    ("variables", "name"): _variables,
    ("", "variable"): _variables,
    ("parameters", "name"): _parameters,
    ("callWorkflow", "flow"): lambda scope: words(name for flow in scope.flows() for name in flow.child_flows),
    ("", "connectionReferenceName"): lambda scope: words(
        name for flow in scope.flows() for name in flow.connection_references
    ),
    ("", "connector"): lambda scope: entries.connectors(),
    ("terminate", "status"): lambda scope: words(("Succeeded", "Failed", "Cancelled")),
    ("delay", "unit"): lambda scope: words(("Second", "Minute", "Hour", "Day", "Week", "Month")),
    ("response", "kind"): lambda scope: words(("Http", "PowerApp", "VirtualAgent")),
}


def complete(document: Document, offset: int, trigger: str | None = None) -> list[types.CompletionItem]:
    cursor = cursor_at(document, offset)
    if "\n" in cursor.typed or (trigger and not _opens_list(trigger, cursor)):  # no name runs over two lines
        return []
    typed, found = candidates(document, cursor)
    written = cursor.spell(typed)
    end = document.end_of(r"\w*", offset) if cursor.quoted else offset  # in a string, the whole name is replaced
    where = document.range(document.span(offset - len(written), end))
    items = []
    for rank, entry in enumerate(found):
        text = _spelled(entry, cursor)
        items.append(
            types.CompletionItem(
                entry.name,
                kind=entry.kind,
                detail=entry.detail or None,
                documentation=entries.markup(entry.documentation) if entry.documentation else None,
                sort_text=f"{rank:04}",
                filter_text=text if cursor.quoted or written.startswith('"') else None,
                text_edit=types.TextEdit(where, text),
            )
        )
    return items


def _opens_list(trigger: str, cursor: Cursor) -> bool:
    """Whether this key should open the list unasked. After a space or a brace, it is mostly in the way."""
    if trigger == " ":
        return cursor.language == "jsdoc"
    if trigger == "{":
        return cursor.language == "expression"
    return cursor.language != "code" or cursor.quoted or bool(cursor.path)


def _spelled(entry: Entry, cursor: Cursor) -> str:
    if cursor.language == "jsdoc" and entry.kind == Kind.Reference:
        return in_run_after(entry.name)
    return as_key(entry.name) if entry.kind == Kind.Field and not cursor.quoted else cursor.spell(entry.name)


def candidates(document: Document, cursor: Cursor) -> tuple[str, list[Entry]]:
    """The part of a name that is typed already, and all the names that may stand there, likeliest first."""
    scope, typed = Scope(document, cursor), cursor.typed
    found: list[Entry] = []
    if cursor.language == "jsdoc":
        typed, found = _in_jsdoc(typed, scope)
    elif cursor.call and cursor.call.keys is not None:
        found = _keys(cursor.call, cursor.call.keys)
    elif cursor.quoted:
        found = _strings(cursor.call, scope) if cursor.call and not cursor.call.nested else []
    elif cursor.language == "expression":
        found = [] if cursor.path else [*entries.functions(), *words(("true", "false", "null"), Kind.Keyword)]
    elif cursor.path:
        found = entries.members(cursor.path, cursor.awaited)
    elif cursor.language == "code":
        found = [*map(entries.binding, reversed(scope.bindings())), *words(("ctx", *ENUMS), Kind.Module)]
    by_name: dict[str, Entry] = {}
    for entry in found:
        by_name.setdefault(entry.name, entry)
    return typed, list(by_name.values())


def callee_entry(call: OpenCall) -> Entry | None:
    """The catalogue's entry for what is being callee_entry."""
    *path, name = call.path
    if not path:
        function = find_function(name)
        return entries.function(function) if function else None
    return next((entry for entry in entries.members(tuple(path), call.awaited) if entry.name == name), None)


def _current_parameter(call: OpenCall) -> str:
    entry = callee_entry(call)
    remaining = (entry.parameters or ())[len(call.arguments) :] if entry else ()
    return remaining[0].rstrip("?") if remaining else ""


def _strings(call: OpenCall, scope: Scope) -> list[Entry]:
    name, parameter = call.path[-1], _current_parameter(call)
    if parameter == "operation":
        return entries.operations(call.arguments[-1])
    if name not in ACTION_METHODS:
        name = name.lower()
    provide = _STRINGS.get((name, parameter)) or _STRINGS.get(("", parameter))
    return provide(scope) if provide else []


def _keys(call: OpenCall, around: tuple[str, ...]) -> list[Entry]:
    match call.path, _current_parameter(call):
        case ("ctx", "connectors", connector, operation), "params":
            return entries.operation_keys(connector, operation, around)
        case ("ctx", "connector" | "connectorWebhook"), "params":
            return entries.operation_keys(call.arguments[1], call.arguments[2], around)
        case ("ctx", "http"), "options" if not around:
            return words(HTTP_OPTIONS, Kind.Field)
        case ("@", decorator), "options" if not around:
            return words(TRIGGER_DECORATORS[decorator].options + SHARED_OPTIONS, Kind.Field)
    return []


def _in_jsdoc(line: str, scope: Scope) -> tuple[str, list[Entry]]:
    """As `candidates`, for the last tag on the line."""
    tag = _LAST_TAG.fullmatch(line)
    if tag is None:
        return "", []
    if tag["argument"] is None:
        return f"@{tag['name']}", entries.tags()
    argument = tag["argument"].lstrip()
    if tag["name"] == "runAfter":
        return _in_run_after(argument, scope)
    is_one_word = re.fullmatch(r"\w*", argument)
    return argument, words(_TAG_WORDS.get(tag["name"], ())) if is_one_word else []


def _in_run_after(argument: str, scope: Scope) -> tuple[str, list[Entry]]:
    if statuses := _NAME_AND_STATUSES.fullmatch(argument):
        unused = [status for status in RUN_AFTER_STATUSES.values() if status not in statuses["listed"]]
        return statuses["typed"], words(unused)
    if ":" in argument and '"' not in argument:  # past the name, since only a quoted one can hold a colon
        return argument, []
    return argument, [*map(entries.action, scope.siblings()), _BRANCH]
