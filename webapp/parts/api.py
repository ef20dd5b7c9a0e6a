from typing import Literal

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Status

from pipelines.core.errors import InputError
from webapp.datasets import blobs, downloads
from webapp.datasets.models import Dataset
from webapp.names import safe_name
from webapp.parts import starting
from webapp.projects.access import get_record, signed_in
from webapp.projects.api import Body
from webapp.projects.models import Right
from webapp.runs.api import RunOut
from webapp.runs.models import Run

router = Router(tags=["Parts"])


class PartsIn(Body):
    model: int | None = Field(None, description="The id of one of the project's trained models.")
    items: list[int] | None = Field(
        None,
        description="The items whose labels are used. By default every labelled photo, and what "
        "is painted in 3D unless that is ground truth.",
    )
    method: Literal["auto", "deeplab-crf"] = "auto"


@router.post("/captures/{int:capture_id}/parts", response={202: RunOut})
def label_parts(request: HttpRequest, capture_id: int, body: PartsIn) -> Status:
    """Label the parts from the capture's own labels, or with a trained model."""
    capture = get_record(request, Dataset, capture_id, Right.RUN)
    model = None if body.model is None else get_object_or_404(capture.project.models, pk=body.model)
    if model and body.items:
        raise InputError("A model needs no labelled items.", mend="Give one or the other.")
    return Status(202, starting.start(capture, signed_in(request), body.method, model, body.items))


@router.get("/runs/{int:run_id}/parts")
def download_parts(request: HttpRequest, run_id: int) -> HttpResponseBase:
    """A ZIP with one file for each part. The run's `result` lists their boxes."""
    run = get_record(request, Run, run_id)
    if not (files := blobs.by_path(run.files.filter(path__startswith="parts/"))):
        raise Http404
    return downloads.download_zip(files, f"{safe_name(run.dataset.name)}-parts")
