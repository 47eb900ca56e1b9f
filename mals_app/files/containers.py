"""Zip and gzip archives, checked against the limits before anything is unpacked."""

import gzip
import io
import re
import zipfile
from pathlib import PurePosixPath

from mals_core import InputError, limits

_CLUTTER = re.compile(
    r"(^|/)(\.[^./]|~\$|__MACOSX/|thumbs\.db$|desktop\.ini$|(readme|licen[cs]e)(\.[^/]*)?$)"
    r"|/$|\.(md|pdf|docx?|png|jpe?g)$",
    re.IGNORECASE,
)


def check_size(size: int, what: str = "Unpacked, it takes") -> None:
    if size > limits.MAX_UPLOAD_BYTES:
        raise InputError(f"{what} more than the limit of {limits.MAX_UPLOAD_BYTES // 2**20} MB.")


def open_zip(data: bytes) -> zipfile.ZipFile:
    """zipfile never unpacks more than a member declares."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_size(sum(member.file_size for member in archive.infolist()))
    return archive


def unpack(name: str, data: bytes) -> dict[str, bytes]:
    """The files in a .zip or .gz, without what file managers add. Any other file is itself."""
    path = PurePosixPath(name)
    if path.suffix.lower() == ".gz":
        return {
            path.stem: gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_UPLOAD_BYTES + 1)
        }
    if path.suffix.lower() != ".zip":
        return {name: data}
    with open_zip(data) as archive:
        members = [member for member in archive.namelist() if not _CLUTTER.search(member)]
        if not members or len(set(members)) < len(members):
            raise InputError("It holds a name twice." if members else "It holds no data files.")
        return {member: archive.read(member) for member in members}
