"""Dataverse. `entityName` is a table's plural set name, and REST paths follow `/api/data/v9.2`."""

from __future__ import annotations

from typing import Any

from dsl.connectors.operation import Connector, Operation, of_type, operation, under

_ROW = "/{entityName}({recordId})"
_KEY = "entityName recordId"


def _in_any_environment(name: str, summary: str, parameters: str, rest: str, aliases: str, **more: Any) -> Operation:
    """The older style's path is the Web API's own, in the version that the connector calls."""
    more.setdefault("routes", rest.partition("?")[0].replace(" /", " /api/data/v9.1/"))
    also = f"{name}WithOrganization"
    return operation(name, summary, f"{parameters} organization?", rest, aliases=aliases, other_ids=also, **more)


TABLE = Connector(
    "Dataverse",
    "dataverse",
    [
        _in_any_environment(
            "GetItem",
            "Read one row.",
            f"{_KEY} $select? $expand?",
            f"GET {_ROW}?$select&$expand",
            "GetRecord RetrieveRow GetItemById",
            reply="row",
        ),
        _in_any_environment(
            "ListRecords",
            "Read a table's rows.",
            "entityName $select? $filter? $orderby? $expand? $top? fetchXml? $skiptoken? $count? partitionId?",
            "GET /{entityName}",
            "ListRows",
        ),
        _in_any_environment("CreateRecord", "Add a row.", "entityName item/*", "POST /{entityName}", "CreateRow"),
        _in_any_environment(
            "UpdateRecord",
            "Update a row, or add it if it is missing.",
            f"{_KEY} item/*",
            f"PATCH {_ROW}",
            "UpsertRecord UpsertRow",
        ),
        _in_any_environment(
            "UpdateOnlyRecord", "Update a row that exists.", f"{_KEY} item/*", f"PATCH {_ROW}", "UpdateRow", routes=""
        ),
        _in_any_environment("DeleteRecord", "Delete a row.", _KEY, f"DELETE {_ROW}", "DeleteRow"),
        _in_any_environment(
            "AssociateEntities",
            "Relate two rows.",
            f"{_KEY} associationEntityRelationship item/@odata.id",
            f"POST {_ROW}/{{associationEntityRelationship}}/$ref",
            "AssociateRecords",
        ),
        _in_any_environment(
            "DisassociateEntities",
            "Unrelate two rows.",
            f"{_KEY} associationEntityRelationship $id",
            f"DELETE {_ROW}/{{associationEntityRelationship}}/$ref",
            "DisassociateRecords",
        ),
        _in_any_environment(
            "PerformBoundAction",
            "Run an action on a row.",
            f"{_KEY} actionName item/*",
            f"POST {_ROW}/{{actionName}}",
            "",
        ),
        _in_any_environment(
            "PerformUnboundAction",
            "Run an action.",
            "actionName item/*",
            "POST /{actionName}",
            "",
            routes="POST /api/data/v9.2/{actionName}",
        ),
        _in_any_environment(
            "GetEntityFileImageFieldContent",
            "Download a file or image column.",
            f"{_KEY} fileImageFieldName size?",
            f"GET {_ROW}/{{fileImageFieldName}}/$value?size",
            "GetFileContent",
            reply="binary",
        ),
        _in_any_environment(
            "UpdateEntityFileImageFieldContent",
            "Upload a file or image column.",
            f"{_KEY} fileImageFieldName item? x-ms-file-name?",
            f"PATCH {_ROW}/{{fileImageFieldName}}",
            "UploadFileContent",
            routes=f"PUT /api/data/v9.1{_ROW}/{{fileImageFieldName}}",
        ),
        _in_any_environment(
            "GetRelevantRows",
            "Search rows by relevance.",
            under("SearchRequest", "search searchtype? searchmode? entities? top? skip? filter? orderby? facets?"),
            "POST <environment>/api/search/v1.0/query",
            "RelevanceSearch",
            routes="POST /api/search/v1.0/query",
            writes=False,
            send="SearchRequest",
        ),
        _in_any_environment(
            "ExecuteChangeset",
            "Make several changes, each `{method, url, body}`: all of them, or none.",
            "requests",
            "POST /$batch",
            "ExecuteBatch",
            routes="",
            local=True,
        ),
    ],
    scopes=("user_impersonation",),
    synonyms={"entityName": "entitySetName", "recordId": "id", "SearchRequest/search": "searchText"},
    sibling="commondataservice",
    types=of_type("integer", "$top top skip") | of_type("boolean", "$count"),
)
