"""Excel Online (Business). `file` is an item's id or a path in `drive`; REST paths follow Graph's `/v1.0`."""

from __future__ import annotations

from typing import Any

from dsl.connectors.operation import Connector, Operation, of_type, operation, under

_FILE = "/drives/{drive}/files/{file}"
_ROWS = _FILE + "/tables/{table}/items"
_GRAPH = "/drives/{drive}/items/{file}/workbook"
_TABLE = "<workbook>/tables/{table}"
_SHEET = "<workbook>/worksheets/{worksheetName}"
_ROW = _TABLE + "/rows/itemAt(index=<index>)"
_KEY = "table idColumn id dateTimeFormat?"


def _in_workbook(name: str, summary: str, parameters: str, rest: str = "", **more: Any) -> Operation:
    return operation(name, summary, f"source? drive? file {parameters}", rest, **more)


TABLE = Connector(
    "Excel Online (Business)",
    "graph",
    [
        _in_workbook(
            "GetItems",
            "Read a table's rows.",
            "table $filter? $orderby? $top? $skip? $select? dateTimeFormat?",
            f"GET {_TABLE}/rows",
            routes=f"GET {_ROWS}",
            aliases="ListRows",
        ),
        _in_workbook(
            "GetItem",
            "Read the first row with a key.",
            _KEY,
            f"GET {_TABLE}/rows",
            routes=f"GET {_ROWS}/{{id}}",
            aliases="GetRow",
        ),
        _in_workbook(
            "PatchItem",
            "Update the first row with a key.",
            f"{_KEY} item/*",
            f"PATCH {_ROW}",
            routes=f"PATCH {_ROWS}/{{id}}",
            aliases="UpdateRow",
        ),
        _in_workbook(
            "DeleteItem",
            "Delete the first row with a key.",
            _KEY,
            f"DELETE {_ROW}",
            routes=f"DELETE {_ROWS}/{{id}}",
            aliases="DeleteRow",
            reply="none",
        ),
        _in_workbook(
            "AddRowV2",
            "Add a row.",
            "table item/* dateTimeFormat?",
            f"POST {_TABLE}/rows",
            routes=f"POST /codeless/v1.2{_GRAPH}/tables/{{table}}/rows | POST {_ROWS}",
        ),
        _in_workbook(
            "GetTables", "List tables.", "", "GET <workbook>/tables", routes=f"GET /codeless/v1.0{_GRAPH}/tables"
        ),
        _in_workbook(
            "GetAllWorksheets",
            "List worksheets.",
            "",
            "GET <workbook>/worksheets",
            routes=f"GET /codeless/v1.0{_GRAPH}/worksheets",
            aliases="GetWorksheets",
        ),
        _in_workbook(
            "CreateWorksheet",
            "Add a worksheet.",
            "body/name?",
            "POST <workbook>/worksheets/add",
            routes=f"POST /codeless/v1.0{_GRAPH}/worksheets",
            send="body",
        ),
        _in_workbook(
            "CreateTable",
            "Make a range a table.",
            under("table", "Range TableName? ColumnsNames?"),
            "POST <workbook>/tables/add",
            routes=f"POST {_FILE}/tables",
        ),
        _in_workbook(
            "CreateIdColumn",
            "Add a column of unique keys.",
            "table idColumn?",
            f"POST {_TABLE}/columns",
            routes=f"POST {_FILE}/tables/{{table}}/createIdColumn",
            aliases="AddKeyColumn",
        ),
        _in_workbook("RunScriptProd", "Run an Office Script.", "scriptId ScriptParameters/*", aliases="RunScript"),
        _in_workbook(
            "RunScriptProdV2",
            "Run an Office Script from a library.",
            "scriptId ScriptParameters/*",
            aliases="RunScriptFromLibrary",
        ),
        _in_workbook(
            "GetRange", "Read a range.", "worksheetName range", f"GET {_SHEET}/range(address='{{range}}')", local=True
        ),
        _in_workbook(
            "UpdateRange",
            "Write a range.",
            "worksheetName range values",
            f"PATCH {_SHEET}/range(address='{{range}}')",
            send={"values": "{values}"},
            local=True,
        ),
        _in_workbook(
            "GetColumn", "Read a column.", "table columnName", f"GET {_TABLE}/columns/{{columnName}}", local=True
        ),
        _in_workbook(
            "AddColumn",
            "Add a column.",
            "table columnName index? values?",
            f"POST {_TABLE}/columns",
            send={"name": "{columnName}", "index": "{index}", "values": "{values}"},
            local=True,
        ),
        _in_workbook(
            "DeleteColumn",
            "Delete a column.",
            "table columnName",
            f"DELETE {_TABLE}/columns/{{columnName}}",
            reply="none",
            local=True,
        ),
        _in_workbook("DeleteTable", "Delete a table.", "table", f"DELETE {_TABLE}", reply="none", local=True),
        _in_workbook(
            "DeleteWorksheet", "Delete a worksheet.", "worksheetName", f"DELETE {_SHEET}", reply="none", local=True
        ),
    ],
    scopes=("Files.ReadWrite",),
    synonyms={"table": "tableName", "columnName": "column name", "worksheetName": "worksheet"},
    types=of_type("integer", "$top $skip"),
    encoded_twice=("file", "table", "id"),
)
