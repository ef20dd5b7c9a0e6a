"""Responses that carry stored files."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import PurePosixPath
from urllib.parse import quote

from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from zipstream import ZipStream

from webapp.datasets import blobs
from webapp.datasets.models import Blob

BLOCK_BYTES = 2**20
# Stored files never change, but only this user may keep them.
KEEP_PRIVATELY = "private, max-age=86400"


def download(blob: Blob, name: str) -> FileResponse:
    """Always an attachment of no particular type, so that no upload is ever run as a page."""
    response = show(blob, "application/octet-stream")
    response["Content-Disposition"] = _attachment(PurePosixPath(name).name)
    return response


def download_bytes(content: bytes, name: str) -> HttpResponse:
    """For what Facetry has just made."""
    headers = {"Content-Disposition": _attachment(name)}
    return HttpResponse(content, "application/octet-stream", headers=headers)


def show(blob: Blob, content_type: str) -> FileResponse:
    """For blobs that Facetry made itself."""
    response = FileResponse(blobs.stream(blob), content_type=content_type)
    response["Content-Length"] = blob.size
    response.block_size = BLOCK_BYTES
    response["Cache-Control"] = KEEP_PRIVATELY
    return response


def download_zip(files: Mapping[str, Blob | bytes], name: str) -> StreamingHttpResponse:
    archive = ZipStream(sized=True)
    for path, content in files.items():
        if isinstance(content, Blob):
            archive.add(_blocks(content), path, size=content.size)
        else:
            archive.add(content, path)
    headers = {"Content-Length": len(archive), "Content-Disposition": _attachment(f"{name}.zip")}
    return StreamingHttpResponse(archive, content_type="application/zip", headers=headers)


def _attachment(name: str) -> str:
    """With a plain name too, for clients such as curl that know no other kind."""
    plain = re.sub(r"[^\w .()-]", "_", name, flags=re.ASCII)
    exact = "" if plain == name else f"; filename*=utf-8''{quote(name)}"
    return f'attachment; filename="{plain}"{exact}'


def _blocks(blob: Blob) -> Iterator[bytes]:
    with closing(blobs.stream(blob)) as file:
        while block := file.read(BLOCK_BYTES):
            yield block
