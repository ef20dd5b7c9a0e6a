"""What the 3D editor's page loads. Programs read the uploaded geometry itself."""

from typing import Literal

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Router

from webapp.annotations import surface_copies
from webapp.annotations.models import SurfaceCopy
from webapp.datasets import downloads
from webapp.datasets.models import DatasetVersion
from webapp.projects.access import get_record
from webapp.tasks.models import Task
from webapp.tasks.schemas import TaskOut

router = Router()

COPY = "/versions/{int:version_id}/editing-copy"


@router.post(COPY, response=TaskOut, include_in_schema=False)
def ask_for_editing_copy(request: HttpRequest, version_id: int) -> Task:
    return surface_copies.ask_for(get_record(request, DatasetVersion, version_id)).task


@router.get(COPY, response=TaskOut, include_in_schema=False)
def editing_copy_task(request: HttpRequest, version_id: int) -> Task:
    return _copy(request, version_id).task


@router.get(COPY + "/{part}", include_in_schema=False)
def editing_copy_file(
    request: HttpRequest, version_id: int, part: Literal["arrays", "links"]
) -> HttpResponseBase:
    if (blob := getattr(_copy(request, version_id), part)) is None:
        raise Http404
    return downloads.show(blob, "application/octet-stream")


def _copy(request: HttpRequest, version_id: int) -> SurfaceCopy:
    version = get_record(request, DatasetVersion.objects.defer("findings"), version_id)
    return get_object_or_404(SurfaceCopy, version=version)
