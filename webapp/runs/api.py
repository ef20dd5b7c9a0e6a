from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import create_model

from pipelines.core.errors import InputError
from pipelines.core.job import Job
from pipelines.registry import JOBS
from webapp.datasets import deliveries, downloads, pictures
from webapp.datasets.api import FileOut, file_at
from webapp.datasets.blobs import Files
from webapp.datasets.models import Dataset
from webapp.datasets.tus import Sha256
from webapp.projects.access import get_record, signed_in
from webapp.projects.api import Body
from webapp.projects.models import Right
from webapp.runs import outputs, review, running, viewing
from webapp.runs.models import Run, Verdict, open_to
from webapp.tasks import queue
from webapp.tasks.schemas import TaskOut

router = Router(tags=["Runs"])


class RunOut(Schema):
    id: int
    capture_id: int = Field(alias="dataset_id")
    version_id: int
    parent_id: int | None
    job: str
    model_id: int | None
    own_preview_id: int | None = Field(description="The model that it made from photos alone.")
    settings: dict[str, Any]
    task: TaskOut
    result: dict[str, Any] = Field(description="result.json, less its inputs and outputs.")
    undone: bool
    verdict: Verdict | None
    reviewed: datetime | None
    page: str = Field(alias="get_absolute_url")

    @staticmethod
    def resolve_verdict(run: Run) -> str | None:
        return run.verdict or None


class VerdictIn(Body):
    verdict: Verdict | None


class StartIn(Body):
    inputs: dict[str, dict[str, Sha256]] = Field(
        {},
        description="For a setting that takes a path: path -> SHA-256 of uploaded files, among "
        "which the setting then names a file or folder. Other paths lie inside the capture.",
    )


def _inputs(project_id: int, job: Job, hashes: dict[str, dict[str, str]]) -> dict[str, Files]:
    for name in hashes.keys() - job.settings.input_paths():
        raise InputError(f"“{name}” is no setting of {job.name} that takes uploaded files.")
    return {name: deliveries.stored(project_id, files) for name, files in hashes.items()}


def _settings_schema(job: Job) -> Any:
    """A server has no paths to models: it has their records."""
    if not job.trainers:
        return job.settings
    model: Any = (int | None, Field(None, description="The id of one of the project's models."))
    return create_model(job.settings.__name__, __base__=job.settings, model=model)


def _add_start_route(job: Job) -> None:
    settings = _settings_schema(job)
    request_model: Any = create_model(
        f"Start{job.name.capitalize()}",
        __base__=StartIn,
        settings=(settings, Field(default_factory=settings)),
        parent=(int | None, Field(None, description=f"The {job.parent} run to start from.")),
    )

    @router.post(
        f"/captures/{{int:capture_id}}/runs/{job.name}",
        response={202: RunOut},
        operation_id=f"start_{job.name}",
        url_name=f"start_{job.name}",
        summary=job.title,
        description=job.summary,
    )
    def start_run(request: HttpRequest, capture_id: int, start: request_model) -> Status:
        capture = get_record(request, Dataset, capture_id, Right.RUN)
        asked: Any = start
        parent = None if asked.parent is None else get_object_or_404(capture.runs, pk=asked.parent)
        values = asked.settings.model_dump(mode="json", exclude_defaults=True)
        if "model" in values:
            values["model"] = get_object_or_404(capture.project.models, pk=values["model"])
            # Beside a model, to name the default method is not the same as to name none.
            values |= asked.settings.model_dump(include={"method"}, exclude_unset=True)
        inputs = _inputs(capture.project_id, job, asked.inputs)
        return Status(202, running.start(capture, signed_in(request), job, values, parent, inputs))


for _job in JOBS.values():
    _add_start_route(_job)


@router.get("/captures/{int:capture_id}/runs", response=list[RunOut])
@paginate
def list_runs(request: HttpRequest, capture_id: int) -> QuerySet[Run]:
    """The latest first."""
    runs = get_record(request, Dataset, capture_id).runs.select_related("task")
    return runs.filter(open_to(signed_in(request)))


@router.get("/runs/{int:run_id}", response=RunOut)
def read_run(request: HttpRequest, run_id: int) -> Run:
    return get_record(request, Run.objects.select_related("task"), run_id)


@router.post("/runs/{int:run_id}/cancel", response=RunOut)
def cancel_run(request: HttpRequest, run_id: int) -> Run:
    """A run that has ended stays as it is."""
    run = get_record(request, Run, run_id, Right.RUN)
    queue.cancel(run.task)
    return run


@router.post("/runs/{int:run_id}/repeat", response={202: RunOut})
def repeat_run(request: HttpRequest, run_id: int) -> Status:
    run = get_record(request, Run, run_id, Right.RUN)
    return Status(202, running.repeat(run, signed_in(request)))


@router.post("/runs/{int:run_id}/undo", response=RunOut)
def undo_run(request: HttpRequest, run_id: int) -> Run:
    """Take a mend back. Its files stay, but it no longer stands for its capture."""
    run = get_record(request, Run, run_id, Right.RUN)
    review.undo(run)
    return run


@router.put("/runs/{int:run_id}/verdict", response=RunOut)
def judge_run(request: HttpRequest, run_id: int, judgement: VerdictIn) -> Run:
    """Accept or reject a result, or with null do neither. A capture has one accepted result."""
    run = get_record(request, Run, run_id, Right.REVIEW)
    review.judge(run, signed_in(request), judgement.verdict)
    return run


@router.get("/runs/{int:run_id}/files", response=list[FileOut])
@paginate
def list_run_files(request: HttpRequest, run_id: int) -> QuerySet:
    """The files that the local command writes into its --out folder."""
    return get_record(request, Run, run_id).files.select_related("blob").order_by("path")


@router.get("/runs/{int:run_id}/files/{path:path}")
def download_run_file(request: HttpRequest, run_id: int, path: str) -> HttpResponseBase:
    return downloads.download(file_at(get_record(request, Run, run_id).files.all(), path), path)


@router.get("/runs/{int:run_id}/download/{bundle}")
def download_bundle(request: HttpRequest, run_id: int, bundle: outputs.Bundle) -> HttpResponseBase:
    """One file as it is, or several as a ZIP."""
    return outputs.download_bundle(get_record(request, Run, run_id), bundle)


@router.get("/runs/{int:run_id}/pictures/{size}/{path:path}")
def result_picture(
    request: HttpRequest, run_id: int, size: pictures.Size, path: str
) -> HttpResponseBase:
    """A reduced JPEG of a photo, with the run's mask drawn over it."""
    return viewing.picture(get_record(request, Run, run_id), size, path)


@router.get("/runs/{int:run_id}/portrait")
def result_portrait(request: HttpRequest, run_id: int) -> HttpResponseBase:
    """A JPEG of the object from three sides, with what was cut away as a ghost."""
    return viewing.portrait(get_record(request, Run, run_id))


@router.get("/runs/{int:run_id}/preview-labels", include_in_schema=False)
def preview_labels(request: HttpRequest, run_id: int) -> HttpResponse:
    labels = viewing.preview_labels(get_record(request, Run, run_id))
    headers = {"Cache-Control": downloads.KEEP_PRIVATELY}
    return HttpResponse(labels, content_type="application/octet-stream", headers=headers)
