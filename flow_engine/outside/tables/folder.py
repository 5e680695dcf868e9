"""A folder of local tables, and its `tables.json`, which says what the files cannot say themselves."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import get_args

from flow_base import limits
from flow_base.errors import FlowscopeError, LimitError, UsageError
from flow_base.jsonc import read_json
from flow_base.strings import digest
from flow_base.suggest import choices
from flow_base.text import read_text
from flow_engine.journal.tables import Kind, Table
from flow_engine.outside.tables.cells import Spelling
from flow_engine.outside.tables.files import Stated, read_table
from flow_engine.values import Value

SETTINGS = "tables.json"
_SUFFIXES = (".csv", ".tsv", ".json")
_TYPES = [*(kind for kind in get_args(Kind) if kind != "any"), "choice[]", "lookup[]", "person[]"]
_CHOICES: dict[str, list[Value]] = {"version": [1], "dates": ["day-first", "month-first"], "decimal": [".", ","]}


class TableFolder:
    """It is read once, and no run changes it or its files."""

    def __init__(self, path: Path) -> None:
        self.path = path
        files = _files_in(path)
        self.settings_file = files.pop("tables", path / SETTINGS)
        settings = self._read_settings()
        self._files = files
        ids, keys, columns = (self._members(settings.get(name, {}), name) for name in ("ids", "keys", "columns"))
        self._ids = {_plain(name): self._table_named(table) for name, table in ids.items()}
        self.keys = {self._table_named(table): str(column) for table, column in keys.items()}
        stated = {self._table_named(table): self._stated(table, given) for table, given in columns.items()}
        spelling = Spelling(settings.get("dates"), settings.get("decimal"))
        self.tables: dict[str, Table] = {}
        digests = [repr(settings)]
        for file in files.values():
            text = read_text(file)
            self.tables[file.stem] = read_table(file, text, tuple(stated.get(file.stem, {}).items()), spelling)
            digests += [file.name, digest(text)]
        self.digest = digest(" ".join(digests))

    def find(self, name: str, within: str = "") -> Table | None:
        """By an id in tables.json, alone or after its site or workbook; or else by the name of its file."""
        mapped = self._ids.get(_plain(f"{within}/{name}")) or self._ids.get(_plain(name))
        file = self._files.get(_plain(mapped or name))
        return self.tables[file.stem] if file else None

    def _read_settings(self) -> dict[str, Value]:
        settings = self._members(read_json(self.settings_file) if self.settings_file.exists() else {}, "the file")
        self._check_names(settings, ["ids", "keys", "columns", *_CHOICES])
        for name, allowed in _CHOICES.items():
            if name in settings and settings[name] not in allowed:
                raise self._wrong(f"{name} cannot be {settings[name]!r}", f"Give {' or '.join(map(repr, allowed))}.")
        return settings

    def _stated(self, table: str, columns: Value) -> dict[str, Stated]:
        stated = {}
        for heading, given in self._members(columns, f"the columns of {table}").items():
            parts = self._members({"type": given} if isinstance(given, str) else given, heading)
            self._check_names(parts, ["name", "type"])
            name, kind = parts.get("name"), parts.get("type")
            if kind is not None and kind not in _TYPES:
                raise self._wrong(f"{heading} cannot have the type {kind!r}", choices(str(kind), _TYPES))
            multiple = bool(kind and kind.endswith("[]"))
            stated[heading] = Stated(str(name) if name else None, kind and kind.removesuffix("[]"), multiple)
        return stated

    def _table_named(self, name: Value) -> str:
        stem = Path(name).stem if str(name).lower().endswith(_SUFFIXES) else str(name)
        if _plain(stem) not in self._files:
            hint = choices(stem, (file.stem for file in self._files.values()))
            raise self._wrong(f"there is no file for the table {name!r}", hint)
        return self._files[_plain(stem)].stem

    def _members(self, value: Value, what: str) -> dict[str, Value]:
        if not isinstance(value, dict):
            raise self._wrong(f"{what} must be an object", 'For example: {"ids": {"<a list\'s id>": "Tasks"}}.')
        return value

    def _check_names(self, given: Collection[str], known: list[str]) -> None:
        for name in given:
            if name not in known:
                raise self._wrong(f"there is no setting '{name}'", choices(name, known))

    def _wrong(self, problem: str, hint: str) -> FlowscopeError:
        return FlowscopeError(f"{self.settings_file}: {problem}", hint)


def _plain(name: str) -> str:
    return name.strip().replace("{", "").replace("}", "").casefold()


def _files_in(folder: Path) -> dict[str, Path]:
    try:
        # Office leaves a ~$ file beside one that is open, and macOS a ._ file on other systems' disks.
        entries = sorted(folder.iterdir(), key=str)  # paths themselves sort otherwise on Windows
        listed = [path for path in entries if path.is_file() and not path.name.startswith(("~$", "."))]
        size = sum(path.stat().st_size for path in listed if path.suffix.lower() in _SUFFIXES)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise UsageError(f"{folder}: cannot be read as a folder of tables: {reason}", "Give a folder.") from None
    if size > limits.TABLES_BYTES:
        most = f"{limits.TABLES_BYTES // limits.MEBIBYTE} MiB"
        raise LimitError(f"{folder}: the tables are larger than {most}", "Keep only the rows that the flow needs.")
    files: dict[str, Path] = {}
    for path in (path for path in listed if path.suffix.lower() in _SUFFIXES):
        if (other := files.setdefault(_plain(path.stem), path)) != path:
            raise FlowscopeError(f"{path}: {other.name} is the same table", "Keep one of them.")
    if "tables" in files and files["tables"].suffix.lower() != ".json":
        raise FlowscopeError(f"{files['tables']}: that name is kept for {SETTINGS}", "Rename it, and map it under ids.")
    return files
