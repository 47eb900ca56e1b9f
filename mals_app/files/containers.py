"""Zip and gzip archives, checked against the limits before anything is unpacked."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from pathlib import PurePosixPath
from typing import Any

from mals_core import InputError, limits

from .errors import as_damage
from .room import room_for_bytes

_PIECE = 2**19
_CLUTTER = re.compile(r"(^|/)(\.[^./]|~\$|__MACOSX/|thumbs\.db$|desktop\.ini$)|/$", re.IGNORECASE)
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def check_size(size: int, what: str = "Unpacked, it takes") -> None:
    if size > limits.MAX_UPLOAD_BYTES:
        raise InputError(f"{what} more than the limit of {limits.MAX_UPLOAD_BYTES // 2**20} MB.")


def open_zip(data: bytes) -> zipfile.ZipFile:
    """zipfile never unpacks more than a member declares."""
    with as_damage():
        archive = zipfile.ZipFile(io.BytesIO(data))
    check_size(size := sum(member.file_size for member in archive.infolist()))
    room_for_bytes(size)
    return archive


def inflated(data: bytes) -> bytes:
    """Out of gzip, bzip2 or xz, if it is in one."""
    for signature, opener in _OPENERS.items():
        if data.startswith(signature):
            with as_damage(), opener(io.BytesIO(data)) as stream:
                plain = io.BytesIO()
                while piece := stream.read(_PIECE):
                    check_size(plain.tell() + len(piece))
                    room_for_bytes(2 * len(piece))
                    plain.write(piece)
            data = plain.getvalue()
    return data


def unpack(name: str, data: bytes) -> dict[str, bytes]:
    """The files in a .zip or .gz, without what file managers add. Any other file is itself."""
    path = PurePosixPath(name)
    if path.suffix.lower() == ".gz":
        return {path.stem: inflated(data)}
    if path.suffix.lower() != ".zip":
        return {name: data}
    with open_zip(data) as archive, as_damage():
        members = [member for member in archive.namelist() if not _CLUTTER.search(member)]
        if not members or len(set(members)) < len(members):
            raise InputError("It holds a name twice." if members else "It holds no data files.")
        return {member: archive.read(member) for member in members}
