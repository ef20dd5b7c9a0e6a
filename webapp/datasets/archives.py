"""Unpacking a delivered ZIP."""

import lzma
import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from pipelines.capture.layout import is_litter
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.limits import MAX_FILE_BYTES, MAX_FILES, MAX_UNPACKED_BYTES, check_limit
from webapp.datasets import blobs, uploads
from webapp.datasets.models import Blob
from webapp.datasets.paths import clean_path

_IS_ENCRYPTED, _HAS_UTF8_NAME = 0x1, 0x800
_DROP_THE_FOLDER = "Upload the unpacked folder instead."
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, UnicodeError, zlib.error, lzma.LZMAError)


def unpack(name: str, archive: Blob, scratch: Path, progress: Progress) -> blobs.Files:
    """Store the archive's files. One that cannot be read becomes a warning; the rest are kept."""
    try:
        with blobs.read(archive) as stream, ZipFile(stream) as opened:
            members = [m for m in opened.infolist() if not m.filename.endswith(("/", "\\"))]
            _check(name, members)
            unpacked = {}
            for index, member in enumerate(progress.each(members)):
                try:
                    if is_litter(path := clean_path(_name(member))):
                        continue
                    # Numbered on disk, so that no name in the archive decides where bytes go.
                    unpacked[path] = _extract(opened, member, scratch / str(index))
                except InputError as error:
                    progress.warn(f"{name}: {error}")
    except _DAMAGE as error:
        cause = "This is not a ZIP archive, or it is truncated."
        raise InputError(cause, file=name, mend=_DROP_THE_FOLDER) from error
    return blobs.store_all(archive.project_id, unpacked)


def _check(name: str, members: list[ZipInfo]) -> None:
    """The stated sizes can be trusted, because zipfile never gives more than they say."""
    sizes = [member.file_size for member in members]
    check_limit(len(members), MAX_FILES, "files", name, "Split it.")
    check_limit(sum(sizes), MAX_UNPACKED_BYTES, "bytes when unpacked", name, "Split it.")
    check_limit(max(sizes, default=0), MAX_FILE_BYTES, "bytes in one file", name, "")
    if not uploads.has_room(sum(sizes)):
        raise InputError("The server's disk has no room to unpack this.", file=name)
    if any(member.flag_bits & _IS_ENCRYPTED for member in members):
        raise InputError("This archive has a password.", file=name, mend=_DROP_THE_FOLDER)


def _name(member: ZipInfo) -> str:
    """macOS and Linux write UTF-8 names without saying so, and zipfile then assumes DOS's code."""
    if not member.flag_bits & _HAS_UTF8_NAME:
        with suppress(UnicodeDecodeError):
            return member.orig_filename.encode("cp437").decode()
    return member.filename


def _extract(archive: ZipFile, member: ZipInfo, target: Path) -> Path:
    try:
        with archive.open(member) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy, uploads.BLOCK_BYTES)
    except _DAMAGE as error:
        cause = "This file is damaged, or compressed in a way that Facetry cannot read."
        raise InputError(cause, file=member.filename, mend=_DROP_THE_FOLDER) from error
    return target
