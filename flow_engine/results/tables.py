"""What a run did to the local tables: the rows that it changed, the messages that it held, and the tables at a step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from typing import Any, Literal, cast

from dsl.connectors import connector_of
from dsl.connectors.binding import bind, operation_of
from flow_base.result_json import MessageJson, RowChangeJson
from flow_base.strings import counted
from flow_base.suggest import choices
from flow_engine.journal.records import NEVER, SUCCEEDED, AnsweredBy, Journal, Record
from flow_engine.journal.tables import Change, Row, Table, TableLog
from flow_engine.outside.tables import messages
from flow_engine.results.places import position_of
from flow_engine.results.redactor import Redactor, shown_part
from flow_engine.values import Value

_LINES_SHOWN = 10

_Cells = dict[str, Value]
_Show = Callable[[Value, Record], Value]


class TablesAt(Mapping[str, list[_Cells]]):
    """Each table's rows at a step, or at the end, by the name of its file. A table is put together when it is read."""

    def __init__(self, journal: Journal, step: int = NEVER) -> None:
        self._log = journal.tables or TableLog({})
        self._redactor = Redactor.of(journal)
        self._step = step

    def __iter__(self) -> Iterator[str]:
        return iter(self._log.files)

    def __len__(self) -> int:
        return len(self._log.files)

    def __getitem__(self, name: str) -> list[_Cells]:
        if name not in self._log.files:
            raise KeyError(f"There is no table {name}. {choices(name, self._log.files)}")
        table, rows = self.by_position(name)
        return cast(list[_Cells], self._redactor.value([_cells(table, row) for row in rows.values()]))

    def __repr__(self) -> str:
        return repr(dict(self))

    def by_position(self, name: str) -> tuple[Table, dict[int, Row]]:
        """The table, and those of its rows that are there."""
        opened = self._log.opened.get(name)
        table = opened.table if opened else self._log.files[name]
        rows: dict[int, Row | None] = dict(enumerate(table.rows))
        for change, _, after in _shown_changes(self._log):
            if change.table is table and change.step <= self._step:
                rows[change.position] = after
        return table, {position: row for position, row in rows.items() if row}


def _shown_changes(log: TableLog) -> Iterator[tuple[Change, Row | None, Row | None]]:
    """Each change, with its row before and after. What secured inputs wrote stays hidden until it is overwritten."""
    latest: dict[tuple[str, int], Row | None] = {}
    for change in log.changes:
        place, after = (change.table.name, change.position), change.after
        before = latest.get(place, change.before)
        if after:
            cells = list(before or after)
            for at, member in change.written.items():
                cells[at] = shown_part(change.record, "inputs", after[at]) if member else after[at]
            after = tuple(cells)
        latest[place] = after
        yield change, before, after


def _cells(table: Table, row: Row) -> _Cells:
    """Runs share a file's rows, so whoever is given a cell with parts is given a copy."""
    return {
        column.name: deepcopy(cell) if type(cell) in (list, dict) else cell
        for column, cell in zip(table.columns, row, strict=False)
        if not column.automatic
    }


def _verb(change: Change) -> Literal["created", "changed", "deleted"]:
    if change.before is None:
        return "created"
    return "deleted" if change.after is None else "changed"


def row_changes(journal: Journal, show: _Show) -> Iterator[RowChangeJson]:
    mask = Redactor.of(journal).value
    for change, before, after in _shown_changes(journal.tables or TableLog({})):
        table, record = change.table, change.record
        row = _cells(table, after or before or ())
        entry: RowChangeJson = {"table": table.name, "change": _verb(change), "row": show(mask(row), record)}
        if before and after:
            was = {name: cell for name, cell in _cells(table, before).items() if cell != row[name]}
            entry["before"] = show(mask(was), record)
        yield cast(RowChangeJson, {**entry, **position_of(record)})


def held_messages(journal: Journal, show: _Show) -> Iterator[MessageJson]:
    """Those that anything but the network answered, so a mocked mail is listed too."""
    mask = Redactor.of(journal).value
    for record in journal.steps:
        action, inputs = record.action, record.inputs
        is_held = record.status == SUCCEEDED and record.answered_by not in (
            None,
            AnsweredBy.NETWORK,
            AnsweredBy.DEBUGGER,
        )
        if not (is_held and action.type.connector and type(inputs) is dict):
            continue
        call = bind(connector_of(action, record.frame.instance.flow), operation_of(action), inputs)
        if call and (sent := messages.sending(call)):
            parts = messages.parts_of(call, sent)
            shown = {name: show(mask(shown_part(record, "inputs", part)), record) for name, part in parts.items()}
            yield cast(MessageJson, {"kind": sent.kind, **shown, **position_of(record)})


def tables_json(journal: Journal, show: _Show = lambda value, record: value) -> dict[str, Any]:
    return {"rowChanges": list(row_changes(journal, show)), "messages": list(held_messages(journal, show))}


def table_lines(journal: Journal, verbose: bool) -> Iterator[str]:
    """The same, for a person."""
    listed, summary = tables_json(journal), Redactor.of(journal).summary
    changes, held, room = listed["rowChanges"], listed["messages"], 2000 if verbose else 100
    counts = Counter(change["change"] for change in changes)
    yield "Rows: " + (", ".join(f"{count:,} {verb}" for verb, count in counts.items()) or "none changed")
    yield from _first([_change_line(change, lambda value: summary(value, room)) for change in changes], verbose)
    if held:
        yield f"Not sent: {counted(len(held), 'message')}"
        about = [(each, summary(each.get("subject") or each.get("body"), room)) for each in held]
        lines = [f"{each['kind']} to {summary(each.get('to'))}: {text}  ({each['action']})" for each, text in about]
        yield from _first(lines, verbose)


def _change_line(change: RowChangeJson, summary: Callable[[Value], str]) -> str:
    row = {name: cell for name, cell in change["row"].items() if cell is not None}
    text = summary(row)
    if "before" in change:
        edits = [f"{name} {summary(was)} → {summary(change['row'][name])}" for name, was in change["before"].items()]
        text = f"{summary(dict(list(row.items())[:1]))}: {', '.join(edits) or 'no difference'}"
    return f"{change['change']} in {change['table']} {text}  ({change['action']})"


def _first(lines: list[str], verbose: bool) -> Iterator[str]:
    shown = lines if verbose else lines[:_LINES_SHOWN]
    yield from (f"  {line}" for line in shown)
    if len(shown) < len(lines):
        yield f"  … {len(lines) - len(shown):,} more; --verbose shows them"
