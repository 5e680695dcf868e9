"""One step back from a local table's reply: to the row in the file, or to the action that wrote the value."""

from __future__ import annotations

from collections.abc import Sequence

from dsl.expression.nodes import member_node
from dsl.model import member
from flow_base.strings import counted
from flow_engine.journal.moment import Moment
from flow_engine.journal.records import Record
from flow_engine.journal.tables import Answer, Change, Table
from flow_engine.port.excel import unescape_column
from flow_engine.results.explain.chain import Chain, Lead, leads_from
from flow_engine.values.selection import Path


def origin(chain: Chain, record: Record, path: Path) -> list[Lead]:
    """`path` is the part of the action's outputs that is in question."""
    log = record.frame.instance.journal.tables
    answer = log.answers.get(record) if log else None
    if log is None or answer is None or record.failed or path[:1] not in ((), ("body",)):
        return []
    path, index = path[1:], 0
    if isinstance(member(record.outputs, "body", "value"), list):
        if len(path) < 2 or path[0] != "value":
            return _query(chain, record, answer)
        path, index = path[2:], int(path[1])
    return cell_origin(chain, record, log.changes[: answer.changes], answer.table, answer.positions[index], path)


def cell_origin(
    chain: Chain, reader: Record, changes: Sequence[Change], table: Table, position: int, path: Path
) -> list[Lead]:
    """`path` is the part of the row that is in question, after these changes."""
    column = _column_named(table, str(path[0])) if path else None
    for change in reversed(changes):
        is_the_row = change.table is table and change.position == position
        if is_the_row and (column is None or column in change.written or change.before is None):
            return _writer(chain, change, column, path[1:])
    cell = "the row" if column is None else f"{table.columns[column].name} of the row"
    chain.add(f"{cell} at {table.place_of(position)}", reader)
    return []


def _query(chain: Chain, record: Record, answer: Answer) -> list[Lead]:
    table, inputs = answer.table, record.action.tree("inputs")
    found = counted(len(answer.positions), "row")
    chain.add(f"{record.action.name} found {found} in {table.name}; its file has {len(table.rows):,}", record)
    node = member_node(member_node(inputs, "queries") or inputs, "$filter")
    return [Lead(node, Moment.before(record))] if node else []


def _column_named(table: Table, key: str) -> int | None:
    """A reply escapes some characters of a name, and repeats a choice's id under `Name#Id`."""
    unescaped = unescape_column(key)
    names = [column.name for column in table.columns]
    return next((names.index(name) for name in (key, unescaped, key.partition("#")[0]) if name in names), None)


def _writer(chain: Chain, change: Change, column: int | None, rest: Path) -> list[Lead]:
    writer, table = change.record, change.table
    verb = "created" if change.before is None else "changed"
    if column is None:
        chain.add(f"{writer.action.name} {verb} that row of {table.name}", writer)
        return []
    name, given_as = table.columns[column].name, change.written.get(column)
    if given_as is None:
        outcome = f"the table set {name}" if column in change.written else f"gave no {name}"
        chain.add(f"{writer.action.name} {verb} that row of {table.name}, and {outcome}", writer)
        return []
    chain.add(f"{writer.action.name} wrote {name} of that row of {table.name}", writer)
    moment, inputs = Moment.before(writer), writer.action.tree("inputs")
    for key, value in writer.inputs.items():  # the item is given member by member, or whole
        node = member_node(inputs, key)
        if node and f"{key}/".startswith(f"item/{given_as}/"):
            return [Lead(node, moment)]
        if node and key.lower() in ("item", "body") and given_as in value:
            inner = value[given_as]
            return [Lead(node, moment, (given_as, *rest[:1]) if rest and member(inner, str(rest[0])) else (given_as,))]
    return leads_from([inputs], moment)
