"""SharePoint. `dataset` is a site's URL, `table` a list's GUID or title, and REST paths follow `{dataset}/_api`."""

from __future__ import annotations

from typing import Any

from dsl.connectors.operation import Connector, Operation, of_type, operation, under

_LIST = "/tables/{table}"
_ITEM = _LIST + "/items/{id}"
_ATTACHMENTS = _LIST + "/items/{itemId}/attachments"
_QUERY = "table $filter? $orderby? $top? folderPath? viewScopeOption? view?"


def _on_site(name: str, summary: str, parameters: str, rest: str, routes: str, **more: Any) -> Operation:
    routes = routes.replace(" /", " /datasets/{dataset}/")
    if rest.startswith("GET "):
        more["scopes"] = "AllSites.Read"
    # An item's id is a number, and a file's is its path.
    types = of_type("integer", "id") if parameters.startswith("table ") else {}
    return operation(name, summary, f"dataset {parameters}", rest, routes=routes, types=types, **more)


def _transfer(verb: str, kind: str, aliases: str) -> Operation:
    return _on_site(
        f"{verb}{kind}Async",
        f"{verb} a {kind.lower()} to any folder of the tenant.",
        under("parameters", f"source{kind}Id destinationDataset? destinationFolderPath nameConflictBehavior?"),
        f"POST /SP.MoveCopyUtil.{verb}{kind}",
        f"POST /{verb.lower()}{kind}Async",
        aliases=aliases,
    )


_ITEMS = [
    _on_site("GetItems", "Read a list's items.", _QUERY, "GET <list>/items", f"GET {_LIST}/items"),
    _on_site("GetItem", "Read one item.", "table id view?", "GET <item>", f"GET {_ITEM}", aliases="GetItemById"),
    _on_site(
        "PostItem",
        "Create an item.",
        "table item/* view?",
        "POST <list>/items",
        f"POST {_LIST}/items",
        aliases="CreateItem",
    ),
    _on_site(
        "PatchItem", "Update an item.", "table id item/* view?", "MERGE <item>", f"PATCH {_ITEM}", aliases="UpdateItem"
    ),
    _on_site("DeleteItem", "Delete an item.", "table id", "DELETE <item>", f"DELETE {_ITEM}", reply="none"),
    _on_site(
        "GetFileItems",
        "Read the properties of a library's files and folders.",
        _QUERY,
        "GET <list>/items",
        f"GET {_LIST}/getfileitems",
        aliases="GetFilesPropertiesOnly",
    ),
    _on_site(
        "GetFileItem",
        "Read a file's properties.",
        "table id view?",
        "GET <item>",
        f"GET {_ITEM}/getfileitem",
        aliases="GetFileProperties",
    ),
    _on_site(
        "PatchFileItem",
        "Update a file's properties.",
        "table id item/* view?",
        "MERGE <item>",
        f"PATCH {_ITEM}/patchfileitem",
        aliases="UpdateFileProperties",
    ),
    _on_site(
        "CreateNewFolder",
        "Create a folder, and any missing above it.",
        "table parameters/path view?",
        "POST <list>/AddValidateUpdateItemUsingPath",
        f"POST {_LIST}/createnewfolder",
    ),
    _on_site(
        "GetItemChanges",
        "Tell which columns changed between two versions.",
        "table id since until? includeDrafts? view?",
        "GET <item>/versions",
        f"POST {_ITEM}/changes",
    ),
    _on_site(
        "SetApprovalStatus",
        "Submit, approve or reject an item.",
        "table id approvalAction comments? entityTag?",
        "MERGE <item>",
        f"POST {_ITEM}/setapprovalstatus",
        aliases="SetContentApprovalStatus",
    ),
    _on_site(
        "GetContentApprovalStatus",
        "Read an item's approval status.",
        "table id",
        "GET <item>?$select=OData__ModerationStatus,OData__ModerationComments,owshiddenversion",
        "",
        reply="approval",
        local=True,
    ),
]

_FILES = [
    _on_site("CreateFile", "Upload a file.", "folderPath name body?", "POST <folder>/Files/add", "POST /files"),
    _on_site(
        "UpdateFile",
        "Replace a file's content.",
        "id body?",
        "PUT <file>/$value",
        "PUT /files/{id}",
        encoded_twice="id",
    ),
    _on_site("DeleteFile", "Delete a file.", "id", "DELETE <file>", "DELETE /files/{id}", reply="none"),
    _on_site(
        "GetFileContent", "Download a file.", "id inferContentType?", "GET <file>/$value", "GET /files/{id}/content"
    ),
    _on_site(
        "GetFileContentByPath",
        "Download the file at a path.",
        "path inferContentType?",
        "GET <file>/$value",
        "GET /GetFileContentByPath",
    ),
    _on_site(
        "GetFileMetadata",
        "Describe a file.",
        "id",
        "GET <file>?$expand=ListItemAllFields",
        "GET /files/{id}",
        reply="blob",
    ),
    _on_site(
        "GetFileMetadataByPath",
        "Describe the file at a path.",
        "path",
        "GET <file>?$expand=ListItemAllFields",
        "GET /GetFileByPath",
        reply="blob",
    ),
    _on_site(
        "GetFolderMetadata",
        "Describe a folder.",
        "id",
        "GET <folder>?$expand=ListItemAllFields",
        "GET /GetFolder",
        reply="blob",
    ),
    _on_site(
        "GetFolderMetadataByPath",
        "Describe the folder at a path.",
        "path",
        "GET <folder>?$expand=ListItemAllFields",
        "GET /GetFolderByPath",
        reply="blob",
    ),
    _on_site(
        "ListFolder", "List a folder.", "id", "GET <folder>?$expand=Folders,Files", "GET /folders/{id}", reply="listing"
    ),
    _on_site(
        "ListRootFolder",
        "List the site's root folder.",
        "",
        "GET /web/RootFolder?$expand=Folders,Files",
        "GET /folders",
        reply="listing",
    ),
    _transfer("Copy", "File", ""),
    _transfer("Move", "File", "MoveFile"),
    _transfer("Copy", "Folder", "CopyFolder"),
    _transfer("Move", "Folder", "MoveFolder"),
    _on_site(
        "CopyFile",
        "Copy a file within the site. Given CopyFileAsync's parameters, it is that operation.",
        "source? destination? overwrite?",
        "POST /SP.MoveCopyUtil.CopyFile",
        "POST /copyFile",
    ),
    _on_site(
        "ExtractFolderV2",
        "Unpack a zip file into a folder.",
        "source destination overwrite?",
        "POST <folder>/Files/add",
        "POST /extractFolderV2",
    ),
    _on_site(
        "CheckOutFile",
        "Check a file out.",
        "table id",
        "POST <item>/File/CheckOut()",
        f"POST {_ITEM}/checkoutfile",
        reply="none",
    ),
    _on_site(
        "CheckInFile",
        "Check a file in.",
        "table id parameter/comment? parameter/checkinType",
        "POST <item>/File/CheckIn(comment='{parameter/comment}',checkintype={parameter/checkinType})",
        f"POST {_ITEM}/checkinfile",
        reply="none",
    ),
    _on_site(
        "DiscardFileCheckOut",
        "Undo a check-out.",
        "table id",
        "POST <item>/File/UndoCheckOut()",
        f"POST {_ITEM}/discardfilecheckout",
        aliases="DiscardCheckOut",
        reply="none",
    ),
]

_ATTACHED = [
    _on_site(
        "GetItemAttachments",
        "List an item's attachments.",
        "table itemId",
        "GET <list>/items({itemId})/AttachmentFiles",
        f"GET {_ATTACHMENTS}",
        aliases="GetAttachments",
        reply="attachments",
    ),
    _on_site(
        "CreateAttachment",
        "Attach a file to an item.",
        "table itemId displayName body?",
        "POST <list>/items({itemId})/AttachmentFiles/AddUsingPath(decodedUrl='{displayName}')",
        f"POST {_ATTACHMENTS}",
        aliases="AddAttachment",
        send="bytes:body",
        reply="attachment",
    ),
    _on_site(
        "GetAttachmentContent",
        "Download an attachment.",
        "table itemId attachmentId",
        "GET <attachment>/$value",
        f"GET {_ATTACHMENTS}/{{attachmentId}}/$value",
    ),
    _on_site(
        "DeleteAttachment",
        "Delete an attachment.",
        "table itemId attachmentId",
        "DELETE <attachment>",
        f"DELETE {_ATTACHMENTS}/{{attachmentId}}",
        reply="none",
    ),
]

_SITE = [
    _on_site(
        "CreateSharingLink",
        "Create a link to a file or folder.",
        "table id " + under("permission", "type scope? expirationDateTime?"),
        "POST /v2.0/sites/root/lists/{table}/items/{id}/driveItem/createLink",
        "POST /codeless/_api/v2.0/sites/root/lists/{table}/items/{id}/driveItem/createLink",
        send="permission",
        status=200,
    ),
    _on_site(
        "GrantAccess",
        "Share an item or folder with people.",
        "table id " + under("parameter", "recipients roleValue emailBody? sendEmail?"),
        "POST <item>/ShareObject",
        f"POST {_ITEM}/grantaccess",
        scopes="AllSites.FullControl",
    ),
    _on_site(
        "UnshareItem",
        "Stop sharing an item or file.",
        "table id",
        "POST <item>/UnshareObject",
        f"POST {_ITEM}/unshare",
        aliases="StopSharing",
        reply="none",
        scopes="AllSites.FullControl",
    ),
    _on_site(
        "GetTables",
        "List the site's lists.",
        "",
        "GET /web/lists?$filter=Hidden eq false and BaseType eq 0",
        "GET /tables",
        aliases="GetLists",
        reply="tables",
    ),
    _on_site(
        "GetAllTables",
        "List the site's lists and libraries.",
        "",
        "GET /web/lists?$filter=Hidden eq false",
        "GET /alltables",
        aliases="GetAllListsAndLibraries",
        reply="tables",
    ),
    _on_site(
        "GetTableViews",
        "List a list's views.",
        "table",
        "GET <list>/views",
        f"GET {_LIST}/views",
        aliases="GetListViews",
        reply="views",
    ),
    _on_site(
        "SearchForUser",
        "Find one person.",
        "table? entityId? searchValue view?",
        "POST /web/ensureuser",
        f"GET {_LIST}/entities/{{entityId}}/searchforuser",
        aliases="ResolvePerson",
        writes=False,
        send={"logonName": "{searchValue}"},
        reply="person",
    ),
    _on_site(
        "HttpRequest",
        "Send any request to the site.",
        under("parameters", "method? uri headers? body?"),
        "ANY {dataset}/{parameters/uri}",
        "POST /httprequest",
        aliases="SendHttpRequest",
    ),
]

# The rest of Microsoft's generated client, and one that the connector has retired.
_OTHERS = """
    ApproveHubSiteJoin CancelHubSiteJoinApproval CheckIfFileIsPublished CreateAgreementsSolutionDocument
    CreateApprovalRequest CreateContentAssemblyDocument CreateNewDocumentSet GetAgreementsSolutionTemplateFields
    GetAgreementsSolutionTemplates GetApprovalSchema GetApprovalTypes GetContentAssemblyPlaceholders
    GetContentAssemblyTemplates GetDataSets GetDayOfWeekOptions GetDocGenFormFields GetDocGenForms GetEntitiesForUser
    GetItemChangesMetadata GetTable GetTableForm GetTableForms GetTablesForApproval GetTablesForLibraries
    GetTablesForLightweightApproval GetTablesForListsAndLibraries GetViewScopeOptions JoinHubSite
    NotifyHubSiteJoinApprovalStarted PatchFileItemWithPredictedValues SubmitDocGenForm
"""

TABLE = Connector(
    "SharePoint",
    "sharepoint",
    [*_ITEMS, *_FILES, *_ATTACHED, *_SITE],
    scopes=("AllSites.Write",),
    synonyms={
        "dataset": "siteId siteUrl",
        "table": "listId",
        "id": "itemId fileId",
        "itemId": "id",
        "item": "fields",
        "name": "fileName",
        "displayName": "fileName",
        "body": "content",
        "parameters/path": "folderPath",
        "permission/type": "linkType",
        "approvalAction": "approvalStatus",
        "searchValue": "email",
    },
    types={
        **of_type("integer", "$top itemId nameConflictBehavior checkinType"),
        **of_type("boolean", "inferContentType overwrite includeDrafts sendEmail"),
    },
    lists_all_parameters=True,
    other_operations=tuple(_OTHERS.split()),
)
