"""The data actions. Compose outputs the bare value; all the others wrap theirs in `body`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from dsl.expression.nodes import ArrayOf, Call, Literal, member_node
from flow_base import limits
from flow_base.suggest import choices
from flow_engine.expressions.evaluation import compile_node, evaluate
from flow_engine.interpreter.actions.inputs import given, given_array, wrong_input
from flow_engine.journal.errors import ActionError, EvaluationError
from flow_engine.journal.moment import Evaluator, Moment
from flow_engine.journal.records import NOT_SPECIFIED
from flow_engine.values import MalformedContentError, Value, check_length, describe, is_binary, join_texts, to_text
from flow_engine.values.size import BIG

if TYPE_CHECKING:
    from flow_engine.interpreter.run import Run

# An Expression action's kind: the function that it stands for, and the inputs that are its arguments.
EXPRESSION_KINDS = {
    "CurrentTime": ("utcNow", ()),
    "GetFutureTime": ("getFutureTime", ("interval", "timeUnit")),
    "GetPastTime": ("getPastTime", ("interval", "timeUnit")),
    "AddToTime": ("addToTime", ("baseTime", "interval", "timeUnit")),
    "SubtractFromTime": ("subtractFromTime", ("baseTime", "interval", "timeUnit")),
    "ConvertTimeZone": ("convertTimeZone", ("baseTime", "sourceTimeZone", "destinationTimeZone", "formatString")),
    "FormatNumber": ("formatNumber", ("number", "format", "locale")),
    "IndexOf": ("indexOf", ("text", "searchText")),
    "Substring": ("substring", ("text", "startingPosition", "length")),
}
_NUMBER_INPUTS = frozenset({"interval", "number", "startingPosition", "length"})
_NUMBER_TEXT = r" *[-+]?[0-9]{1,18}(?P<fraction>\.[0-9]+)? *"


def compose(run: Run, moment: Moment) -> None:
    record = moment.record
    run.sizes.add(record.inputs)
    record.outputs, record.code = record.inputs, "OK"


def _answer(run: Run, moment: Moment, body: Value, code: str = "OK") -> None:
    moment.row_index, moment.row = -1, None
    if type(body) in (str, list) and len(body) > BIG:
        run.sizes.hold(body)
    moment.record.outputs, moment.record.code = {"body": body}, code


def _numbered_rows(moment: Moment) -> Iterable[tuple[int, Value]]:
    """A loop makes each of these the moment's row in turn. After a failure, the moment stays at the row that failed."""
    return enumerate(given_array(moment, "from"))


def _rows_to_filter(moment: Moment) -> Iterable[tuple[int, Value]]:
    """The same for a filter that a loop repeats. It may leave out rows that cannot match."""
    from flow_engine.expressions.indexing import index_at
    from flow_engine.interpreter.actions.row_index import RowIndex
    from flow_engine.values.indexes import SHORT

    action, rows = moment.record.action, given_array(moment, "from")
    if len(rows) <= SHORT:
        return enumerate(rows)
    index = index_at(action, moment, lambda: RowIndex(action.tree("inputs", "where")))
    return ((position, rows[position]) for position in index.candidates(rows, moment))


def query(run: Run, moment: Moment) -> None:
    action = moment.record.action
    where, kept = run.plan.evaluator(action, "inputs", "where"), []
    for moment.row_index, moment.row in _rows_to_filter(moment) if action.loop else _numbered_rows(moment):
        answer = where(moment)
        if answer is True:
            kept.append(moment.row)
        elif answer is not False:
            message = f"The condition of {action.name} must give a boolean, but it gave {describe(answer)}."
            raise EvaluationError(message, action.tree("inputs", "where"))
    _answer(run, moment, kept, NOT_SPECIFIED)


def select(run: Run, moment: Moment) -> None:
    mapping = run.plan.evaluator(moment.record.action, "inputs", "select")
    rows, size, sizes = [], 0, run.sizes
    for moment.row_index, moment.row in _numbered_rows(moment):
        row = mapping(moment)
        rows.append(row)
        size += sizes.add(row)
        if size > limits.VALUE_LENGTH:
            check_length(size)
    _answer(run, moment, rows, NOT_SPECIFIED)


def _cells(moment: Moment, columns: list[Evaluator]) -> Iterator[list[Value]]:
    for moment.row_index, moment.row in _numbered_rows(moment):
        yield [column(moment) for column in columns]


def join(run: Run, moment: Moment) -> None:
    try:
        _answer(run, moment, join_texts(given_array(moment, "from"), to_text(given(moment, "joinWith"))))
    except MalformedContentError as error:
        raise ActionError(f"To be joined, {error.problem}.") from None


def table(run: Run, moment: Moment) -> None:
    from flow_engine.values.tables import csv_table, csv_table_of_objects, html_table

    write = {"csv": csv_table, "html": html_table}.get(str(given(moment, "format")).lower())
    if write is None:
        raise wrong_input(moment, "format", "CSV or HTML")
    columns = moment.record.action.tree("inputs", "columns")
    if not isinstance(columns, ArrayOf | Literal):
        raise ActionError("The 'columns' of a table must be written out, as [{header, value}].", node=columns)
    if isinstance(columns, ArrayOf) and columns.items:
        headers = [to_text(evaluate(member_node(column, "header") or Literal(""), moment)) for column in columns.items]
        cells = [compile_node(member_node(column, "value") or Literal("")) for column in columns.items]
        _answer(run, moment, write(headers, _cells(moment, cells)))
        return
    rows = _given_objects(moment)
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    if write is csv_table:
        _answer(run, moment, csv_table_of_objects(names, rows))
    else:
        _answer(run, moment, write(names, (map(row.get, names) for row in rows)))


def _given_objects(moment: Moment) -> list[dict[str, Value]]:
    rows = given_array(moment, "from")
    if set(map(type, rows)) <= {dict}:
        return rows
    index, row = next((index, row) for index, row in enumerate(rows) if type(row) is not dict)
    error = wrong_input(moment, "from", f"an array of objects (item {index + 1} is {describe(row)})")
    error.path = (index,)
    raise error


def parse_json(run: Run, moment: Moment) -> None:
    from flow_engine.values.json_reader import read_lenient
    from flow_engine.values.json_schema import keys_of, uses_pattern, validate

    record, content, schema = moment.record, given(moment, "content"), given(moment, "schema") or {}
    node = record.action.input("content")
    if content is None or content == "":
        raise EvaluationError(f"The 'content' of {record.action.name} is {describe(content)}; it needs a value.", node)
    if uses_pattern(schema):
        raise ActionError("The schema may use neither 'pattern' nor 'patternProperties'.", "ActionSchemaNotSupported")
    if is_binary(content):
        raise wrong_input(moment, "content", "JSON or text (convert it with json())")
    try:
        value = read_lenient(content) if type(content) is str else content
    except ValueError as error:
        raise ActionError(f"The content is not JSON: {error}", "InvalidJSON", node=node) from None
    try:
        errors = validate(value, schema)
    except ValueError as error:
        raise ActionError(f"The schema is not valid: {error}") from None
    if errors:
        record.outputs = {"errors": errors}
        first, *others = errors
        message = f"The content does not fit the schema at {first['path'] or 'the top'}: {first['message']}"
        if others:
            message += f" ({len(others)} more)"
        raise ActionError(message, "ValidationFailed", node=node, path=keys_of(first["path"]))
    _answer(run, moment, value)


def expression_call(moment: Moment) -> Call:
    """The call that an Expression action stands for."""
    action = moment.record.action
    kind = str(action.setting("kind"))
    known = next((name for name in EXPRESSION_KINDS if name.lower() == kind.lower()), None)
    if known is None:
        problem = f"flowscope does not know the Expression kind '{kind}'. {choices(kind, EXPRESSION_KINDS)}"
        raise ActionError(problem, "ActionNotSupportedLocally")
    function, names = EXPRESSION_KINDS[known]
    present = [name for name in names if given(moment, name) is not None]
    used = names[: names.index(present[-1]) + 1] if present else ()
    return Call(function, [Literal(_argument(moment, name), action.input(name).span) for name in used], action.span)


def _argument(moment: Moment, name: str) -> Value:
    """The designer's number fields also take a number as text, which the like-named functions refuse."""
    value = given(moment, name)
    if name in _NUMBER_INPUTS and type(value) is str and (number := re.fullmatch(_NUMBER_TEXT, value)):
        return float(value) if number["fraction"] else int(value)
    return value


def expression(run: Run, moment: Moment) -> None:
    _answer(run, moment, evaluate(expression_call(moment), moment))
