"""Zip files, which the services cannot unpack themselves. No entry is unpacked beyond the size that it declares."""

from __future__ import annotations

import copy
import io
import zipfile
import zlib
from typing import Any

from flow_base import limits
from flow_base.errors import LimitError
from flow_engine.live.connectors.wire import refusal

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ImportError)
_UNKNOWN_SIZE = b"\xff" * 8


def unzip(content: bytes) -> dict[str, bytes]:
    """The files of a zip, by their paths, none of which leaves the folder that they are put in."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limits.ZIP_UNPACKED_BYTES:
                most = limits.ZIP_UNPACKED_BYTES // limits.MEBIBYTE
                raise LimitError(f"a zip file unpacks to more than {most} MiB", "Use a smaller file.")
            files = {
                entry.filename.replace("\\", "/").lstrip("/"): _unpacked(archive, entry)
                for entry in archive.infolist()
                if not entry.filename.endswith(("/", "\\"))
            }
    except _ZIP_ERRORS as error:
        raise refusal(400, "BadRequest", f"The file cannot be unpacked: {error}") from None
    if outside := next((path for path in files if ".." in path.split("/")), None):
        raise refusal(400, "BadRequest", f"The archive's entry '{outside}' lies outside its folder.")
    return files


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """zipfile stops early only if it is given a size, and never in bzip2 or LZMA."""
    if entry.compress_type not in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    decompress = _from_bzip2 if entry.compress_type == zipfile.ZIP_BZIP2 else _from_lzma
    content = decompress(_still_packed(archive, entry), entry.file_size)
    if zlib.crc32(content) != entry.CRC:
        raise zipfile.BadZipFile(f"Bad CRC-32 for file {entry.filename!r}")
    return content


def _still_packed(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    as_stored: Any = copy.copy(entry)
    as_stored.compress_type, as_stored.file_size, as_stored.CRC = zipfile.ZIP_STORED, entry.compress_size, None
    return archive.read(as_stored)


def _from_bzip2(packed: bytes, size: int) -> bytes:
    import bz2  # some builds of Python lack it, and lzma

    return bz2.BZ2Decompressor().decompress(packed, size)


def _from_lzma(packed: bytes, size: int) -> bytes:
    """An entry has four bytes of header, five of properties, and its data. A .lzma file has a size before its data."""
    import lzma

    try:
        return lzma.LZMADecompressor(lzma.FORMAT_ALONE).decompress(packed[4:9] + _UNKNOWN_SIZE + packed[9:], size)
    except lzma.LZMAError as error:
        raise zipfile.BadZipFile(error) from None
