"""OneDrive for Business, over Microsoft Graph."""

from __future__ import annotations

import re
import time
from itertools import compress
from pathlib import PurePosixPath
from urllib.parse import unquote

from dsl.model import member
from flow_engine.live.connectors import graph
from flow_engine.live.connectors.arguments import without_nulls
from flow_engine.live.connectors.call import OperationCall, Performer
from flow_engine.live.connectors.drives import by_id, by_path
from flow_engine.live.connectors.files import file_reply, media_type, upload_of
from flow_engine.live.connectors.urls import invalid, segment
from flow_engine.live.connectors.wire import pause, refusal
from flow_engine.live.connectors.zips import unzip
from flow_engine.outside.regexes import found_in_each
from flow_engine.port.messages import NoReplyError, Reply
from flow_engine.values import Value, binary


def _item(call: OperationCall) -> str:
    return by_id(call.text("id")) if call.get("id") else by_path(call.text("path") or call.text("source"))


def _blob(call: OperationCall, item: Value) -> Value:
    parent, name, is_folder = item.get("parentReference") or {}, item["name"], "folder" in item
    key = f"{parent['driveId']}.{item['id']}" if "driveId" in parent else item["id"]
    described = {
        "Id": key,
        "Name": name,
        "NameNoExt": name if is_folder else PurePosixPath(name).stem,
        "DisplayName": name,
        "Path": f"{unquote(parent.get('path', '').partition('root:')[2])}/{name}",
        "LastModified": item.get("lastModifiedDateTime"),
        "Size": item.get("size"),
        "MediaType": member(item, "file", "mimeType"),
        "IsFolder": is_folder,
        "ETag": item.get("eTag"),
        "FileLocator": key,
        "LastModifiedBy": member(item, "lastModifiedBy", "user", "displayName"),
    }
    return without_nulls(described)


def _page(call: OperationCall, page: Value) -> Value:
    blobs = [_blob(call, item) for item in page["value"]]
    return without_nulls({"value": blobs, "nextLink": page.get("@odata.nextLink")})


def _conflict(overwrite: bool) -> dict[str, Value]:
    return {"@microsoft.graph.conflictBehavior": "replace" if overwrite else "fail"}


def _upload(call: OperationCall, path: str, content: Value, overwrite: bool) -> Value:
    """Graph makes the folders that are missing."""
    return _blob(call, call.send("PUT", by_path(path) + "/content", query=_conflict(overwrite), body=content).body())


def _create(call: OperationCall) -> Reply:
    path = f"{call.text('folderPath')}/{call.text('name')}"
    return Reply(200, body=_upload(call, path, upload_of(call.get("body")), overwrite=True))


def _upload_from_url(call: OperationCall) -> Reply:
    content = binary(call.wire.fetch(call.text("source")).content)
    return Reply(200, body=_upload(call, call.text("destination"), content, call.flag("overwrite")))


def _extract(call: OperationCall) -> Reply:
    folder, files = call.text("destination"), unzip(call.send("GET", by_id(call.text("source")) + "/content").content)
    overwrite = call.flag("overwrite")
    return Reply(200, body=[_upload(call, f"{folder}/{path}", binary(data), overwrite) for path, data in files.items()])


def _name(call: OperationCall) -> str:
    return PurePosixPath(call.text("path")).name or str(call.read("<item>?$select=name")["name"])


def _get_content(call: OperationCall) -> Reply:
    infer_type = call.flag("inferContentType", default=True)
    name = _name(call) if infer_type else ""
    return file_reply(call.send().content, name, infer_type)


def _convert(call: OperationCall) -> Reply:
    form = call.text("type", "pdf").lower()
    name = f"{PurePosixPath(_name(call)).stem}.{form}"
    content = call.send(query={"format": form}).content
    return Reply(200, {"x-ms-file-name": name}, binary(content, media_type(name)))


def _destination(call: OperationCall) -> Value:
    folder, _, name = call.text("destination").rpartition("/")
    parent = call.read(by_path(folder))
    place = {"driveId": parent["parentReference"]["driveId"], "id": parent["id"]}
    return without_nulls({"parentReference": place, "name": name or None})


def _move(call: OperationCall) -> Reply:
    moved = call.send(query=_conflict(call.flag("overwrite")), body=_destination(call))
    return Reply(200, body=_blob(call, moved.body()))


def _copy(call: OperationCall) -> Reply:
    """Graph copies in the background, and reports on that at a URL that takes no token."""
    monitor = call.send(query=_conflict(call.flag("overwrite")), body=_destination(call)).header("Location")
    deadline = time.monotonic() + call.request.timeout
    while time.monotonic() < deadline:
        answer = call.wire.fetch(monitor, follow=False)
        progress = answer.body()
        if progress["status"] == "completed":
            return Reply(200, body=_blob(call, call.read(by_id(progress["resourceId"]))))
        if progress["status"] == "failed":
            code = member(progress, "error", "code")
            raise refusal(409 if code == "nameAlreadyExists" else 400, code, member(progress, "error", "message"))
        pause(answer, 1)
    raise NoReplyError("FollowUpFailed", f"The copy was started, but did not end within {call.request.timeout:g} s.")


def _find(call: OperationCall) -> Reply:
    if call.text("findMode").lower() in ("pattern", "regularexpressionpatternmatch"):
        try:
            pattern = re.compile(call.text("query"), re.IGNORECASE)
        except (re.error, OverflowError, RecursionError) as error:
            raise invalid(f"'query' is not a regular expression: {error}.") from None
        children = call.read_all("<item>/children")
        found = list(compress(children, found_in_each(pattern, [item["name"] for item in children])))
    else:
        found = call.read()["value"]
    files = [_blob(call, item) for item in found if "folder" not in item]
    return Reply(200, body=files[: call.number("maxFileCount", 10)])


PERFORMER = Performer(
    places={
        "item": _item,
        # The connector capitalizes these words, and Graph does not.
        "size": lambda call: segment(call.text("size").lower()),
        "type": lambda call: call.text("type").lower(),
        "scope": lambda call: call.text("scope").lower(),
    },
    shapes={
        "blob": _blob,
        "page": _page,
        "link": lambda call, permission: {"WebUrl": permission["link"]["webUrl"]},
        "thumbnail": lambda call, image: {name.title(): image[name] for name in ("url", "width", "height")},
    },
    handlers={
        **dict.fromkeys(("GetFileContent", "GetFileContentByPath"), _get_content),
        **dict.fromkeys(("ConvertFile", "ConvertFileByPath"), _convert),
        **dict.fromkeys(("CopyDriveFile", "CopyDriveFileByPath"), _copy),
        **dict.fromkeys(("MoveFile", "MoveFileByPath"), _move),
        **dict.fromkeys(("FindFiles", "FindFilesByPath"), _find),
        "CreateFile": _create,
        "CopyFile": _upload_from_url,
        "ExtractFolderV2": _extract,
        "ListRootFolder": lambda call: Reply(200, body=[_blob(call, item) for item in call.read_all()]),
    },
    error=graph.wrapped_error,
)
