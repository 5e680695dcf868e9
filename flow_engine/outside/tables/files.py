"""One CSV or JSON file as a table, in the forms that SharePoint, Dataverse, Excel and a run's history give."""

from __future__ import annotations

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse, islice
from pathlib import Path
from typing import NamedTuple

from dsl.model import member
from flow_base import limits
from flow_base.errors import FlowscopeError, LimitError
from flow_base.jsonc import parse_json
from flow_base.strings import cut
from flow_base.suggest import choices
from flow_engine.journal.tables import Column, Kind, Table
from flow_engine.outside.tables.cells import GUID, CellError, Spelling, looks_like_date, odd_one, read_texts
from flow_engine.values import Value, to_text

_LINES_SAMPLED = 30
_PADDING_SAMPLED = 2000  # characters
_SAMPLE_LENGTH = limits.MEBIBYTE // 8
_SCHEMA = "ListSchema="  # begins SharePoint's "Export to CSV with schema"
_SCHEMA_KINDS: dict[str, Kind] = {
    "Counter": "number",
    "Number": "number",
    "Currency": "number",
    "Boolean": "boolean",
    "DateTime": "datetime",
    "Choice": "choice",
    "Lookup": "lookup",
    "User": "person",
}
_NOT_A_COLUMN = re.compile(r"@odata\.|#|^ItemInternalId$")  # what a connector adds to the rows in its replies
_DATE_HEADING = re.compile(r"(?i)(?<!up)(?<!candi)date|^(due|deadline|created|modified)( ?on)?$")
_TYPES: dict[type, Kind] = {int: "number", float: "number", bool: "boolean", str: "text"}


class Stated(NamedTuple):
    """What tables.json says of a column."""

    name: str | None = None
    kind: Kind | None = None
    multiple: bool = False


class _Grid(NamedTuple):
    """A file's cells by heading: text from a CSV file, and values from a JSON file."""

    cells: dict[str, Sequence[Value]]
    lines: list[int]
    schema: dict[str, Column]


@lru_cache(maxsize=16)  # a table never changes, so the runs of a process that read the same text share it
def read_table(path: Path, text: str, statements: tuple[tuple[str, Stated], ...], spelling: Spelling) -> Table:
    stated = dict(statements)
    is_json = path.suffix.lower() == ".json"
    if is_json:
        grid = _json_grid(path, text)
    else:
        grid, delimiter = _csv_grid(path, text)
        spelling = spelling._replace(commas_separate=delimiter == ",")
    for heading in stated.keys() - grid.cells.keys():
        raise FlowscopeError(
            f"{path}: tables.json names a column '{heading}' that it lacks", choices(heading, grid.cells)
        )
    table = Table(path.stem, str(path), [], [], grid.lines)
    columns, values, doubts = [], [], []
    for heading, cells in grid.cells.items():
        column = _described(heading, grid.schema.get(heading), stated.get(heading))
        try:
            column, cells = (_json_column if is_json else _csv_column)(column, cells, spelling)
        except CellError as error:
            place = table.place_of(cells.index(error.text) if error.text in cells else 0)
            raise FlowscopeError(f"{place}: '{cut(error.text, 60)}' in {heading} {error.problem}", error.hint) from None
        is_guessed_text = column.kind == "text" and not (column.stated or is_json or heading == "Title")
        if is_guessed_text and (odd := odd_one(list(filter(None, cells)))):
            kind, text = odd
            place = table.place_of(cells.index(text))
            doubts.append(f"{place}: '{cut(text, 60)}' makes {heading} a column of text, though most of it is {kind}")
        if _may_be_serial_dates(column, cells):
            doubts.append(f"{path}: {heading} is a column of numbers, though they look like Excel's serial dates")
        columns.append(column)
        values.append(cells)
    _check_distinct([column.name for column in columns], str(path))
    return table._replace(columns=columns, rows=list(zip(*values, strict=True)), doubts=doubts)


def _may_be_serial_dates(column: Column, cells: Sequence[Value]) -> bool:
    if column.kind != "number" or column.stated or not _DATE_HEADING.search(column.name):
        return False
    numbers = [cell for cell in cells if cell is not None]
    return bool(numbers) and all(20_000 <= number < 80_000 for number in numbers)  # 1954 to 2119


def _described(heading: str, in_schema: Column | None, stated: Stated | None) -> Column:
    column = in_schema or Column(heading, "text" if heading == "Title" else "any")
    if stated and stated.kind:
        column = column._replace(kind=stated.kind, multiple=stated.multiple, stated=True)
    return column._replace(name=stated.name) if stated and stated.name else column


def _check_distinct(names: list[str], place: str) -> None:
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise FlowscopeError(f"{place}: two columns are named '{name}'", "Rename one of them.")


def _check_size(path: Path, rows: int, width: int) -> None:
    if width > limits.TABLE_COLUMNS:
        problem = f"{path}: a table may have no more than {limits.TABLE_COLUMNS:,} columns"
        raise LimitError(problem, "Keep only the columns that the flow needs.")
    if rows > limits.TABLE_ROWS or rows * width > limits.TABLE_CELLS:
        most = f"{limits.TABLE_ROWS:,} rows or {limits.TABLE_CELLS:,} cells"
        raise LimitError(f"{path}: a table may have no more than {most}", "Keep only the rows that the flow needs.")


def _csv_grid(path: Path, text: str) -> tuple[_Grid, str]:
    schema, text = _split_schema(path, text)
    if declared := re.match(r'"?sep=(.)"?(?=\n)', text):  # Excel's own way to name the separator
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max(",;\t|", key=lambda each: _regularity(text, each))
    start, headings = _header(path, text, delimiter)
    _check_distinct(headings, f"{path}:{start}")
    width, lines, rows = len(headings), [], []
    most = min(limits.TABLE_ROWS, limits.TABLE_CELLS // width)
    for line, row in _records(path, text, delimiter):
        if line <= start:
            continue
        if len(row) != width:
            if any(map(str.strip, row[width:])):
                hint = f"Put quotes around a value that holds '{delimiter}'. The headings are taken from line {start}."
                raise FlowscopeError(f"{path}:{line}: this row has more cells than there are headings", hint)
            row = (row + [""] * width)[:width]
        lines.append(line)
        rows.append(tuple(row))  # the garbage collector stops looking at a tuple of texts
        if len(rows) > most:
            _check_size(path, len(rows), width)
    cells: dict[str, Sequence[Value]] = {}
    for heading, column in zip(headings, zip(*rows, strict=True) if rows else [()] * width, strict=True):
        if heading:
            cells[heading] = column
        elif any(map(str.strip, column)):
            raise FlowscopeError(f"{path}:{start}: a column has values and no heading", "Give it one, or remove it.")
    return _Grid(cells, lines, schema), delimiter


def _records(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line that it begins on."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.TABLES_BYTES))
    # A space before a value is data, which a flow may trip over, unless most separators have one.
    is_padded = text.count(delimiter, 0, _PADDING_SAMPLED) < 2 * text.count(delimiter + " ", 0, _PADDING_SAMPLED)
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=is_padded, strict=True), 1
    blank_rows = 0
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            elif (blank_rows := blank_rows + 1) > limits.TABLE_BLANK_ROWS:
                raise LimitError(f"{path}:{line}: over {limits.TABLE_BLANK_ROWS:,} rows are blank", "Delete them.")
            line = reader.line_num + 1
    except csv.Error as error:
        hint = 'Close each quote, and write a quote inside a value as "".'
        raise FlowscopeError(f"{path}:{line}: this row is not valid CSV: {error}", hint) from None


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows this separator cuts into equally many cells, and into how many."""
    widths: Counter[int] = Counter()
    with suppress(FlowscopeError):
        for _, row in islice(_records(Path(), text[:_SAMPLE_LENGTH], delimiter), _LINES_SAMPLED):
            widths[len(row)] += 1
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _header(path: Path, text: str, delimiter: str) -> tuple[int, list[str]]:
    """The first row that fills most of the table's width. Those above it are titles."""
    rows = []
    for line, row in islice(_records(path, text, delimiter), _LINES_SAMPLED):
        _check_size(path, 1, len(row))
        rows.append((line, [cell.strip() for cell in row]))
    if not rows:
        raise FlowscopeError(f"{path}:1: the file is empty", "Write the names of the columns on its first line.")
    filled = [sum(map(bool, row)) for _, row in rows]
    return next(row for row, count in zip(rows, filled, strict=True) if count * 2 > max(filled))


def _split_schema(path: Path, text: str) -> tuple[dict[str, Column], str]:
    """The list's columns, by internal and by display name, and the text that follows them."""
    if not text.startswith(_SCHEMA):
        return {}, text
    from xml.etree import ElementTree

    try:
        schema, end = json.JSONDecoder().raw_decode(text, len(_SCHEMA))
        fields = [ElementTree.fromstring(field) for field in schema["schemaXmlList"]]
    except (ValueError, LookupError, TypeError, RecursionError, ElementTree.ParseError):
        raise FlowscopeError(f"{path}:1: the list's schema is damaged", "Export it again, or remove line 1.") from None
    by_name, by_title = {}, {}
    for field in fields:
        name, type_name = field.get("Name", ""), field.get("Type", "")
        kind = _SCHEMA_KINDS.get(type_name.replace("Multi", ""), "text")
        if kind == "datetime" and field.get("Format") == "DateOnly":
            kind = "date"
        options = [choice.text for choice in field.iter("CHOICE")]
        details: dict[Value, dict[str, Value]] = {each: {"Id": at, "Value": each} for at, each in enumerate(options)}
        column = Column(name, kind, True, "Multi" in type_name and kind != "text", details)
        by_name[name] = by_title[field.get("DisplayName", name)] = column
    return by_name | by_title, text[end:]


def _csv_column(column: Column, cells: Sequence[Value], spelling: Spelling) -> tuple[Column, Sequence[Value]]:
    blanks = dict.fromkeys(filterfalse(str.strip, cells))
    if column.kind == "text":  # there is nothing to read, and finding the distinct texts takes long
        return column, list(map(blanks.get, cells, cells)) if blanks else cells
    texts = dict.fromkeys(cells)
    for blank in blanks:
        del texts[blank]
    kind: Kind
    reading: dict[str, Value] | None
    if column.multiple:
        kind, reading = column.kind, {text: _several(text) for text in texts}
    else:
        kind, reading = read_texts(texts, None if column.kind == "any" else column.kind, spelling)
    if reading is not None:
        cells = list(map(reading.get, cells))
    elif blanks:
        cells = list(map(blanks.get, cells, cells))
    return column._replace(kind=kind), cells


def _several(text: str) -> list[str]:
    """A JSON array in a CSV export; `a;#b` or `a; b` in what went through Excel."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(text), list):
            return [to_text(part) for part in parsed]
    return [part.strip() for part in re.split(";#?", text) if part.strip()]


def _json_grid(path: Path, text: str) -> _Grid:
    whole = parse_json(text, str(path))
    holders = (whole, member(whole, "value"), member(whole, "body", "value"), member(whole, "d", "results"))
    rows = next((each for each in holders if isinstance(each, list)), None)
    if rows is None or not all(isinstance(row, dict) for row in rows):
        hint = 'Write [{"Title": "…"}], or paste the outputs of a query. Keep other files out of this folder.'
        raise FlowscopeError(f"{path}:1: a table is an array of objects", hint)
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if not _NOT_A_COLUMN.search(name)]
    _check_size(path, len(rows), len(names))
    if not names:
        raise FlowscopeError(f"{path}:1: the table has no columns", "For no rows, use a CSV file with only headings.")
    return _Grid({name: [row.get(name) for row in rows] for name in names}, [], {})


def _json_column(column: Column, cells: Sequence[Value], spelling: Spelling) -> tuple[Column, Sequence[Value]]:
    types = set(map(type, cells)) - {type(None)}
    if types in ({dict}, {list}) and not column.name.startswith("{"):
        return _references(column, cells, multiple=types == {list})
    kinds = {_TYPES.get(each, "any") for each in types}
    if kinds == {"text"}:
        texts = [cell or "" for cell in cells]
        is_special = any(all(map(test, filter(None, texts))) for test in (GUID.fullmatch, looks_like_date))
        if is_special or column.kind != "any":
            return _csv_column(column, texts, spelling)
    if column.kind == "any" or len(kinds) > 1:
        return column._replace(kind=kinds.pop() if len(kinds) == 1 else "any", stated=bool(types - {str})), cells
    if kinds <= {column.kind} or column.kind == "lookup":
        return column, cells
    return _csv_column(column, [to_text(cell) for cell in cells], spelling)


def _references(column: Column, cells: Sequence[Value], *, multiple: bool) -> tuple[Column, Sequence[Value]]:
    """SharePoint's objects for a choice, a lookup or a person. The cell keeps the member that tells them apart."""
    parts = [part for cell in cells if cell is not None for part in (cell if multiple else [cell])]

    def all_have(name: str) -> bool:
        return all(type(part) is dict and type(part.get(name)) in (str, int) for part in parts)

    ways: list[tuple[Kind, str]] = [("person", "Email"), ("choice", "Value"), ("lookup", "Id"), ("person", "Claims")]
    for kind, name in ways if parts else ():
        details = {part[name]: part for part in parts} if all_have(name) else {}
        if details and all(details[part[name]].get("Id") == part.get("Id") for part in parts):
            keys = [cell and ([part[name] for part in cell] if multiple else cell[name]) for cell in cells]
            return Column(column.name, kind, True, multiple, details), keys
    is_stated_so = any(column.kind == kind for kind, _ in ways)
    return column._replace(kind=column.kind if is_stated_so else "any", multiple=multiple), cells
