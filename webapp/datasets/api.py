"""Deliveries, and the files of captures."""

from typing import Annotated

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from webapp.datasets import deliveries, downloads, pictures, scales, tiles
from webapp.datasets.models import Blob, Dataset, DatasetVersion, Delivery, Preview
from webapp.datasets.tus import Sha256
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.api import Body
from webapp.projects.models import Right
from webapp.tasks.schemas import TaskOut

router = Router()
router.add_router("", scales.router)


class DeliveryIn(Body):
    files: dict[str, Sha256] = Field(
        description="Path -> SHA-256 of an uploaded file. Start each path with its folder's name, "
        "which names the capture. ZIP archives are unpacked."
    )
    kind: Dataset.Kind = Field(
        Dataset.Kind.CAPTURE,
        description="What to make of them: captures of objects, one photo set or one library.",
    )
    capture: int | None = Field(None, description="Add the files to this capture instead.")


class DeliveryOut(Schema):
    id: int
    task: TaskOut
    captures: list[int]
    notes: list[str]
    page: str = Field(alias="get_absolute_url")

    @staticmethod
    def resolve_captures(delivery: Delivery) -> list[int]:
        return list(delivery.datasets.order_by("name").values_list("pk", flat=True))


class FileOut(Schema):
    path: str
    size: int = Field(alias="blob.size")
    sha256: str = Field(alias="blob.sha256")


@router.post("/projects/{int:project_id}/deliveries", response={202: DeliveryOut}, tags=["Uploads"])
def create_delivery(request: HttpRequest, project_id: int, delivery: DeliveryIn) -> Status:
    """Make captures of uploaded files. A folder that was delivered before updates its capture."""
    project, target = get_project(request, project_id, Right.UPLOAD), None
    if delivery.capture is not None:
        target = get_object_or_404(project.datasets, pk=delivery.capture)
    author = signed_in(request)
    return Status(202, deliveries.deliver(project, author, delivery.files, delivery.kind, target))


@router.get("/deliveries/{int:delivery_id}", response=DeliveryOut, tags=["Uploads"])
def read_delivery(request: HttpRequest, delivery_id: int) -> Delivery:
    return get_record(request, Delivery.objects.select_related("task").defer("files"), delivery_id)


@router.get("/versions/{int:version_id}/files", response=list[FileOut], tags=["Captures"])
@paginate
def list_version_files(request: HttpRequest, version_id: int) -> QuerySet:
    return _version(request, version_id).files.select_related("blob").order_by("path")


@router.get("/versions/{int:version_id}/files/{path:path}", tags=["Captures"])
def download_version_file(request: HttpRequest, version_id: int, path: str) -> HttpResponseBase:
    """A file exactly as it was uploaded."""
    return downloads.download(file_at(_version(request, version_id).files.all(), path), path)


@router.get("/versions/{int:version_id}/pictures/{size}/{path:path}", tags=["Captures"])
def photo_picture(
    request: HttpRequest, version_id: int, size: pictures.Size, path: str
) -> HttpResponseBase:
    """A reduced JPEG of a photo."""
    return pictures.picture(file_at(_version(request, version_id).files.all(), path), size)


@router.get(
    "/versions/{int:version_id}/tiles/{int:level}/{int:column}/{int:row}/{path:path}",
    include_in_schema=False,
)
def photo_tile(
    request: HttpRequest,
    version_id: int,
    level: Annotated[int, Field(le=10)],
    column: int,
    row: int,
    path: str,
) -> HttpResponseBase:
    return tiles.tile(file_at(_version(request, version_id).files.all(), path), level, column, row)


@router.get("/versions/{int:version_id}/proof", tags=["Captures"])
def alignment_proof(request: HttpRequest, version_id: int) -> HttpResponseBase:
    """A JPEG of the geometry drawn over a photo."""
    if (proof := _version(request, version_id).proof) is None:
        raise Http404
    return downloads.show(proof, "image/jpeg")


@router.get("/previews/{int:preview_id}", include_in_schema=False)
def preview_arrays(request: HttpRequest, preview_id: int) -> HttpResponseBase:
    preview = get_record(request, Preview, preview_id)
    return downloads.show(preview.arrays, "application/octet-stream")


def file_at(entries: QuerySet, path: str) -> Blob:
    return get_object_or_404(entries.select_related("blob"), path=path).blob


def _version(request: HttpRequest, version_id: int) -> DatasetVersion:
    return get_record(request, DatasetVersion.objects.defer("findings"), version_id)
