"""OneDrive for Business. An `id` is `<drive id>.<item id>` or a bare item id; REST paths follow Graph's `/v1.0`."""

from __future__ import annotations

from typing import Any

from dsl.connectors.operation import Connector, Operation, of_type, operation


def _on_drive(name: str, summary: str, parameters: str, rest: str, routes: str, **more: Any) -> Operation:
    if rest.startswith("GET "):
        more["scopes"] = "Files.Read"
    return operation(name, summary, parameters, rest, routes=routes.replace(" /", " /datasets/default/"), **more)


_TARGET = "destination overwrite?"
_SEARCH = "findMode? maxFileCount?"
_LINK = {"type": "<type>", "scope": "<scope>"}

TABLE = Connector(
    "OneDrive for Business",
    "graph",
    [
        _on_drive("CreateFile", "Upload a file.", "folderPath name body?", "PUT <item>/content", "POST /files"),
        _on_drive(
            "UpdateFile",
            "Replace a file's content.",
            "id body?",
            "PUT <item>/content",
            "PUT /files/{id}",
            send="bytes:body",
            reply="blob",
            status=200,
        ),
        _on_drive("DeleteFile", "Delete a file.", "id", "DELETE <item>", "DELETE /files/{id}", reply="none"),
        _on_drive(
            "GetFileContent",
            "Download a file.",
            "id inferContentType?",
            "GET <item>/content",
            "GET /files/{id}/content",
        ),
        _on_drive(
            "GetFileContentByPath",
            "Download the file at a path.",
            "path inferContentType?",
            "GET <item>/content",
            "GET /GetFileContentByPath",
        ),
        _on_drive("GetFileMetadata", "Describe a file.", "id", "GET <item>", "GET /files/{id}", reply="blob"),
        _on_drive(
            "GetFileMetadataByPath",
            "Describe the file at a path.",
            "path",
            "GET <item>",
            "GET /GetFileByPath",
            reply="blob",
        ),
        _on_drive(
            "ConvertFile",
            "Download a file in another format.",
            "id type?",
            "GET <item>/content",
            "GET /files/{id}/convert",
        ),
        _on_drive(
            "ConvertFileByPath",
            "Download the file at a path in another format.",
            "path type?",
            "GET <item>/content",
            "GET /ConvertFileByPath",
        ),
        _on_drive("CopyDriveFile", "Copy a file.", f"id {_TARGET}", "POST <item>/copy", "POST /files/{id}/copy"),
        _on_drive(
            "CopyDriveFileByPath",
            "Copy the file at a path.",
            f"source {_TARGET}",
            "POST <item>/copy",
            "POST /CopyFileByPath",
        ),
        _on_drive("MoveFile", "Move or rename a file.", f"id {_TARGET}", "PATCH <item>", "POST /files/{id}/move"),
        _on_drive(
            "MoveFileByPath",
            "Move or rename the file at a path.",
            f"source {_TARGET}",
            "PATCH <item>",
            "POST /MoveFileByPath",
        ),
        _on_drive("CopyFile", "Upload a file from a URL.", f"source {_TARGET}", "PUT <item>/content", "POST /copyFile"),
        _on_drive(
            "ExtractFolderV2",
            "Unpack a zip file into a folder.",
            f"source {_TARGET}",
            "PUT <item>/content",
            "POST /extractFolderV2",
        ),
        _on_drive(
            "ListFolderV2",
            "List a folder, a page at a time.",
            "id top? skipToken?",
            "GET <item>/children?$top={top|20}&$skiptoken={skipToken}",
            "GET /foldersV2/{id}",
            reply="page",
        ),
        _on_drive("ListRootFolder", "List the root folder.", "", "GET /me/drive/root/children", "GET /folders"),
        _on_drive(
            "FindFiles",
            "Find files in a folder.",
            f"query id {_SEARCH}",
            "GET <item>/search(q='{query}')",
            "GET /folders/{id}/search",
        ),
        _on_drive(
            "FindFilesByPath",
            "Find files in the folder at a path.",
            f"query path {_SEARCH}",
            "GET <item>/search(q='{query}')",
            "GET /findFile",
        ),
        _on_drive(
            "CreateShareLinkV2",
            "Create a link to a file.",
            "id type scope?",
            "POST <item>/createLink",
            "POST /files/{id}/shareV2",
            send=_LINK,
            reply="link",
            status=200,
        ),
        _on_drive(
            "CreateShareLinkByPathV2",
            "Create a link to the file at a path.",
            "path type scope?",
            "POST <item>/createLink",
            "POST /CreateShareLinkByPathV2",
            send=_LINK,
            reply="link",
            status=200,
        ),
        _on_drive(
            "GetFileThumbnail",
            "Get the address of a file's thumbnail.",
            "id size",
            "GET <item>/thumbnails/0/<size>",
            "GET /files/{id}/thumbnail",
            reply="thumbnail",
        ),
    ],
    scopes=("Files.ReadWrite",),
    synonyms={"name": "fileName", "body": "content"},
    types=of_type("integer", "top maxFileCount") | of_type("boolean", "overwrite inferContentType"),
    encoded_twice=("id",),
    lists_all_parameters=True,
)
