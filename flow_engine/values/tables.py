"""The text that the Table action makes. Headers and cells are always data: they are quoted or encoded as needed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, repeat

from flow_base import limits
from flow_engine.values import Value, check_length, to_text

_BATCH_ROWS = 1000
_NEEDS_ENCODING = re.compile("[<>&\"'\xa0-\xff\U00010000-\U0010ffff]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;"}


def csv_table(headers: list[str], rows: Iterable[Iterable[Value]]) -> str:
    lines = chain([headers], rows) if headers else rows
    return _bounded(map(_csv_line, lines))


def csv_table_of_objects(names: list[str], objects: list[dict[str, Value]]) -> str:
    """The same table, where the cells exist already. Then it can be written by columns, several times as fast."""
    if not names:
        return csv_table(names, [() for _ in objects])
    batches = (objects[start : start + _BATCH_ROWS] for start in range(0, len(objects), _BATCH_ROWS))
    return _bounded(chain([_csv_line(names)], (_csv_lines(names, batch) for batch in batches)))


def html_table(headers: list[str], rows: Iterable[Iterable[Value]]) -> str:
    head = f"<thead>{_html_row('th', headers)}</thead>" if headers else ""
    return f"<table>{head}<tbody>{_bounded(_html_row('td', row) for row in rows)}</tbody></table>"


def _csv_line(cells: Iterable[Value]) -> str:
    texts = []
    for cell in cells:  # for each row of a big table, a comprehension and `to_text` would take twice as long
        texts.append(cell if type(cell) is str else f"{cell}" if type(cell) is int else to_text(cell))
    return ",".join(_csv_fields(texts)) + "\r\n"


def _csv_lines(names: list[str], objects: list[dict[str, Value]]) -> str:
    columns, length = [], 0
    for name in names:
        texts = _texts(list(map(dict.get, objects, repeat(name))))
        check_length(length := length + sum(map(len, texts)))
        columns.append(_csv_fields(texts))
    return "\r\n".join(map(",".join, zip(*columns, strict=True))) + "\r\n"


def _texts(cells: list[Value]) -> list[str]:
    kinds = set(map(type, cells))
    if kinds == {str}:
        return cells
    return list(map(repr, cells)) if kinds == {int} else _within_limit(map(to_text, cells))


def _csv_fields(texts: list[str]) -> list[str]:
    return list(map(_csv_field, texts)) if _needs_quotes("".join(texts)) else texts


def _csv_field(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def _needs_quotes(text: str) -> bool:
    return "," in text or '"' in text or "\n" in text or "\r" in text


def _html_row(tag: str, cells: Iterable[Value]) -> str:
    return f"<tr>{''.join([f'<{tag}>{_NEEDS_ENCODING.sub(_entity, to_text(cell))}</{tag}>' for cell in cells])}</tr>"


def _entity(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"&#{ord(found[0])};"


def _bounded(lines: Iterator[str]) -> str:
    return "".join(_within_limit(lines))


def _within_limit(lines: Iterator[str]) -> list[str]:
    kept, length = [], 0
    for line in lines:
        kept.append(line)
        if (length := length + len(line)) > limits.VALUE_LENGTH:
            check_length(length)
    return kept
