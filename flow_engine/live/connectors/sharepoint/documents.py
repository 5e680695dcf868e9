"""Files, folders and attachments."""

from __future__ import annotations

from base64 import b64encode
from itertools import count
from pathlib import PurePosixPath

from flow_engine.live.connectors.arguments import without_nulls
from flow_engine.live.connectors.call import OperationCall
from flow_engine.live.connectors.files import file_reply, media_type, upload_of
from flow_engine.live.connectors.sharepoint import site
from flow_engine.live.connectors.sharepoint.site import at, from_server, named_path
from flow_engine.live.connectors.urls import invalid, quoted, segments
from flow_engine.live.connectors.wire import ServiceError, refusal
from flow_engine.live.connectors.zips import unzip
from flow_engine.live.signin.settings import origin_of
from flow_engine.port.messages import Reply
from flow_engine.values import Value, binary

_WITH_ITEM = {"$expand": "ListItemAllFields"}
_FAIL, _REPLACE, _RENAME = range(3)
_MOST_RENAMES = 100


def blob(call: OperationCall, found: Value, site_url: str = "") -> Value:
    path = site.from_site(site_url or call.text("dataset"), found["ServerRelativeUrl"])
    is_file = "Length" in found
    described = {
        "ItemId": (found.get("ListItemAllFields") or {}).get("Id", 0),
        "Id": site.identifier(path),
        "Name": found["Name"],
        "DisplayName": found["Name"],
        "Path": path,
        "LastModified": found.get("TimeLastModified"),
        "Size": int(found.get("Length", 0)),
        "IsFolder": not is_file,
    }
    if is_file:
        parts = {"dataset": site_url or call.text("dataset"), "id": described["Id"]}
        locator = ",".join(
            f"{name}={b64encode(part.encode(errors='replace')).decode()}" for name, part in parts.items()
        )
        described |= {"MediaType": media_type(found["Name"]), "ETag": found.get("ETag"), "FileLocator": locator}
    return without_nulls(described)


def listing(call: OperationCall, folder: Value) -> Value:
    return [blob(call, entry) for entry in folder["Folders"] + folder["Files"]]


def attachment(call: OperationCall, found: Value) -> Value:
    path = found["ServerRelativeUrl"]
    return {
        "@odata.type": site.TYPE + "SPListItemAttachment",
        "Id": site.identifier(site.from_site(call.text("dataset"), path)),
        "AbsoluteUri": site.absolute(call, path),
        "DisplayName": found["FileName"],
    }


def get_content(call: OperationCall) -> Reply:
    name = site.path_in(call.text("attachmentId")) or named_path(call)
    return file_reply(call.send().content, name, call.flag("inferContentType", default=True))


def create_file(call: OperationCall) -> Reply:
    folder = from_server(call, call.text("folderPath"))
    return Reply(200, body=blob(call, _add_file(call, folder, call.text("name"), upload_of(call.get("body")), True)))


def update_file(call: OperationCall) -> Reply:
    call.send(body=upload_of(call.get("body")))
    return Reply(200, body=_without_item(blob(call, call.read("<file>"))))


def _add_file(call: OperationCall, folder: str, name: str, content: Value, overwrite: bool) -> Value:
    """Like the connector, this makes the folders that are missing."""
    method = "AddUsingPath(decodedurl" if site.needs_exact_form(name) else "add(url"
    path = f"{at('Folder', folder)}/Files/{method}={quoted(name)},overwrite={str(overwrite).lower()})"
    try:
        return call.send("POST", path, query=_WITH_ITEM, body=content).body()
    except ServiceError as error:
        if error.answer.status != 404 or not _make_folders(call, folder):
            raise
    return call.send("POST", path, query=_WITH_ITEM, body=content).body()


def _make_folders(call: OperationCall, folder: str) -> bool:
    """Whether any was made. A library cannot be made in this way."""
    library, *below = site.from_site(call.text("dataset"), folder).strip("/").split("/")
    path, made = from_server(call, library), False
    for name in below:
        if not _exists(call, at("Folder", f"{path}/{name}")):
            call.send("POST", f"{at('Folder', path)}/Folders/AddUsingPath(decodedurl={quoted(name)})")
            made = True
        path += f"/{name}"
    return made


def _exists(call: OperationCall, path: str) -> bool:
    found = call.read_if_any(path, {"$select": "Exists"})
    return bool(found and found["Exists"])


def transfer(call: OperationCall) -> Reply:
    """Copy or move a file or a folder."""
    kind = "Folder" if "Folder" in call.operation.name else "File"
    given = call.within("parameters") if call.get("parameters") else call
    source = site.path_in(given.text(f"source{kind}Id"))
    if not source or not given.get("destinationFolderPath"):
        raise invalid("Give 'source' and 'destination', or 'parameters/sourceFileId' and a destination folder.")
    target = f"{given.text('destinationFolderPath').rstrip('/')}/{PurePosixPath(source).name}"
    target_site = given.text("destinationDataset", call.text("dataset"))
    return _transfer(call, kind, source, target_site, target, given.number("nameConflictBehavior", _FAIL))


def copy_file(call: OperationCall) -> Reply:
    if not (call.get("source") and call.get("destination")):
        return transfer(call)
    conflict = _REPLACE if call.flag("overwrite") else _FAIL
    return _transfer(call, "File", call.text("source"), call.text("dataset"), call.text("destination"), conflict)


def _transfer(call: OperationCall, kind: str, source: str, target_site: str, target: str, conflict: int) -> Reply:
    target_root = site.site_path(target_site)
    base = f"{origin_of(target_site.strip())}{segments(target_root)}/_api"
    source, target = from_server(call, source), f"{target_root}/{target.strip('/')}"
    target = _free_name(call, base, kind, target, conflict)
    body: dict[str, Value] = {"srcUrl": site.absolute(call, source), "destUrl": site.absolute(call, target)}
    if kind == "File":
        body["overwrite"] = conflict == _REPLACE
    call.send(body=body)
    return Reply(200, body=blob(call, call.read(base + at(kind, target), _WITH_ITEM), target_site))


def _free_name(call: OperationCall, base: str, kind: str, path: str, conflict: int) -> str:
    wanted, candidate = PurePosixPath(path), path
    stem, suffix = (wanted.stem, wanted.suffix) if kind == "File" else (wanted.name, "")
    for number in count(1):
        # Asked even when replacing: a destination on another host is refused before anything is changed.
        if not _exists(call, base + at(kind, candidate)) or conflict == _REPLACE:
            return candidate
        if conflict != _RENAME or number > _MOST_RENAMES:
            break
        candidate = f"{wanted.parent}/{stem}{number}{suffix}"
    raise refusal(400, "BadRequest", f"A {kind.lower()} with the name {wanted.name} already exists.")


def extract(call: OperationCall) -> Reply:
    archive = call.send("GET", at("File", from_server(call, site.path_in(call.text("source")))) + "/$value")
    destination = from_server(call, call.text("destination"))
    files = unzip(archive.content)
    for path, content in files.items():
        folder, _, name = f"{destination}/{path}".rpartition("/")
        _add_file(call, folder, name, binary(content), call.flag("overwrite"))
    unpacked = {path.partition("/")[0] for path in files}
    present = listing(call, call.read(at("Folder", destination), {"$expand": "Folders,Files"}))
    return Reply(200, body=[_without_item(entry) for entry in present if entry["Name"] in unpacked])


def _without_item(described: dict[str, Value]) -> dict[str, Value]:
    return {name: value for name, value in described.items() if name != "ItemId"}
