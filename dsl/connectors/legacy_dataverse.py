"""The older Dataverse connector. `dataset` is `default.cds` for the current environment, or `<org>.crm`."""

from dsl.connectors.operation import Connector, of_type, operation

_ROWS = "/datasets/{dataset}/tables/{table}/items"
_ROW = _ROWS + "/{id}"

TABLE = Connector(
    "Dataverse (legacy)",
    "dataverse",
    [
        operation(
            "GetItems_V2",
            "Read a table's rows.",
            "dataset? table $filter? $orderby? $top? $expand? $select? $apply?",
            "GET /{table}?$filter&$orderby&$top&$expand&$select&$apply",
            routes=f"GET /v2{_ROWS} | GET {_ROWS}",
            reply="rows",
        ),
        operation(
            "GetItem_V2",
            "Read one row.",
            "dataset? table id",
            "GET /{table}({id})",
            routes=f"GET /v2{_ROW} | GET {_ROW}",
            reply="row",
        ),
        operation(
            "PostItem_V2",
            "Add a row.",
            "dataset? table item/*",
            "POST /{table}",
            routes=f"POST /v2{_ROWS} | POST {_ROWS}",
        ),
        operation(
            "PatchItem_V2",
            "Update a row, or add it if it is missing.",
            "dataset? table id item/*",
            "PATCH /{table}({id})",
            routes=f"PATCH /v2{_ROW} | PATCH {_ROW}",
        ),
        operation(
            "DeleteItem",
            "Delete a row.",
            "dataset? table id",
            "DELETE /{table}({id})",
            routes=f"DELETE {_ROW} | DELETE /v2{_ROW}",
        ),
    ],
    scopes=("user_impersonation",),
    sibling="commondataserviceforapps",
    types=of_type("integer", "$top"),
    encoded_twice=("dataset", "table", "id"),
)
