"""Resumable uploads over HTTP: tus 1.0, with its creation and creation-with-upload extensions."""

import base64
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, UnreadablePostError
from django.template.defaultfilters import filesizeformat
from ninja import Field, Header, Router, Schema
from ninja.decorators import decorate_view
from ninja.errors import HttpError

from pipelines.files.limits import MAX_FILE_BYTES
from webapp.datasets import blobs, uploads
from webapp.datasets.models import Upload
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.models import Right

VERSION = "1.0.0"
CHUNK_TYPE = "application/offset+octet-stream"
NO_ROOM = "The server's disk has no room for this file."

router = Router(tags=["Uploads"])

Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Offer(Schema):
    key: str = Field(description="Your name for this content. It must change when the file does.")
    size: int = Field(ge=0, lt=2**63)
    sha256: Sha256 | None = None


class Offers(Schema):
    files: list[Offer] = Field(max_length=blobs.QUERY_BATCH)


class Answer(Schema):
    sha256: str | None = Field(description="Set where the project has this file already.")
    location: str | None = Field(description="Set where an upload of it can be resumed.")
    worth_hashing: bool = Field(description="A file of this size is stored: ask again with sha256.")


def speaks_tus(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def respond(request: HttpRequest, **path: Any) -> HttpResponseBase:
        if request.method == "OPTIONS" or request.headers.get("Tus-Resumable") == VERSION:
            response = view(request, **path)
        else:
            response = HttpResponse(status=412, headers={"Tus-Version": VERSION})
        response["Tus-Resumable"] = VERSION
        return response

    return respond


@router.post("/projects/{int:project_id}/uploads/check", response=list[Answer])
def check_uploads(request: HttpRequest, project_id: int, offers: Offers) -> list[Answer]:
    """Find out which files need not be sent, and which can be resumed."""
    project = get_project(request, project_id, Right.UPLOAD)
    keys = [uploads.key_digest(offer.key) for offer in offers.files]
    mine = project.uploads.filter(author=signed_in(request), key__in=keys).select_related("blob")
    begun = {(upload.key, upload.size): upload for upload in mine}
    stored = blobs.find(project.pk, [offer.sha256 for offer in offers.files if offer.sha256])
    same_size = project.blobs.filter(size__in=[offer.size for offer in offers.files])
    sizes = set(same_size.values_list("size", flat=True))
    answers = []
    for key, offer in zip(keys, offers.files, strict=True):
        upload = begun.get((key, offer.size))
        blob = stored.get(offer.sha256 or "") or (upload.blob if upload else None)
        answers.append(
            Answer(
                sha256=blob.sha256 if blob else None,
                location=upload.get_absolute_url() if upload and not blob else None,
                worth_hashing=not (blob or upload or offer.sha256) and offer.size in sizes,
            )
        )
    present = [answer.sha256 for answer in answers if answer.sha256]
    blobs.hold(project.pk, present, uploads.ABANDONED_AFTER)
    return answers


@router.api_operation(["OPTIONS"], "/projects/{int:project_id}/uploads", response={204: None})
@decorate_view(speaks_tus)
def describe_tus(request: HttpRequest, project_id: int) -> HttpResponse:
    get_project(request, project_id, Right.UPLOAD)
    headers = {
        "Tus-Version": VERSION,
        "Tus-Extension": "creation,creation-with-upload",
        "Tus-Max-Size": MAX_FILE_BYTES,
    }
    return HttpResponse(status=204, headers=headers)


@router.post("/projects/{int:project_id}/uploads", response={201: None})
@decorate_view(speaks_tus)
def create_upload(
    request: HttpRequest,
    project_id: int,
    size: int = Header(alias="Upload-Length", ge=0),
    metadata: str = Header("", alias="Upload-Metadata"),
) -> HttpResponse:
    """Begin a file, or with the same `key` in the metadata, find it again."""
    project = get_project(request, project_id, Right.UPLOAD)
    if size > MAX_FILE_BYTES:
        raise HttpError(413, f"A file may hold at most {filesizeformat(MAX_FILE_BYTES)}.")
    if not uploads.has_room(size):
        raise HttpError(507, NO_ROOM)
    key = uploads.key_digest(_metadata_value(metadata, "key") or uuid.uuid4().hex)
    upload, _ = project.uploads.get_or_create(author=signed_in(request), key=key, size=size)
    if request.content_type == CHUNK_TYPE:
        with suppress(uploads.OffsetError):  # It was begun before; the answer says how far it got.
            _receive(request, upload, 0)
    return _position(upload, 201, Location=upload.get_absolute_url())


@router.api_operation(["HEAD"], "/uploads/{uuid:upload_id}", url_name="upload")
@decorate_view(speaks_tus)
def read_offset(request: HttpRequest, upload_id: uuid.UUID) -> HttpResponse:
    return _position(_my_upload(request, upload_id), 200)


@router.patch("/uploads/{uuid:upload_id}", response={204: None}, url_name="upload")
@decorate_view(speaks_tus)
def append_chunk(
    request: HttpRequest,
    upload_id: uuid.UUID,
    offset: int = Header(alias="Upload-Offset"),
) -> HttpResponse:
    """Add a chunk. Once the file is whole, the `Upload-Sha256` header names it."""
    upload = _my_upload(request, upload_id)
    if request.content_type != CHUNK_TYPE:
        raise HttpError(415, f"A chunk's Content-Type is {CHUNK_TYPE}.")
    try:
        _receive(request, upload, offset)
    except uploads.OffsetError as error:
        raise HttpError(409, "The upload is at another offset. Ask for it with HEAD.") from error
    return _position(upload, 204)


def _my_upload(request: HttpRequest, upload_id: uuid.UUID) -> Upload:
    mine = Upload.objects.filter(author=signed_in(request))
    return get_record(request, mine, upload_id, Right.UPLOAD)


def _receive(request: HttpRequest, upload: Upload, offset: int) -> None:
    if offset + int(request.headers.get("Content-Length") or 0) > upload.size:
        raise HttpError(400, "The chunk reaches past the upload's length.")
    try:
        # Django's own reader takes a body of unstated length for an empty one.
        is_chunked = "chunked" in request.headers.get("Transfer-Encoding", "")
        uploads.append(upload, offset, (request.META["wsgi.input"] if is_chunked else request).read)
    except uploads.NoRoomError as error:
        raise HttpError(507, NO_ROOM) from error
    except UnreadablePostError as error:
        raise HttpError(400, "The connection dropped.") from error


def _position(upload: Upload, status: int, **headers: str) -> HttpResponse:
    headers |= {"Upload-Offset": str(uploads.settle(upload)), "Upload-Length": str(upload.size)}
    if upload.blob:
        headers["Upload-Sha256"] = upload.blob.sha256
    return HttpResponse(status=status, headers=headers)


def _metadata_value(metadata: str, name: str) -> str:
    pairs = (pair.strip().partition(" ") for pair in metadata.split(","))
    encoded = next((value for key, _, value in pairs if key == name), "")
    try:
        return base64.b64decode(encoded, validate=True).decode()
    except ValueError as error:
        raise HttpError(400, f"The metadata's {name} is not UTF-8 in Base64.") from error
