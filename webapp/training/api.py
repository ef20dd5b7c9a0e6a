from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import create_model

from pipelines.core.card import Card, Curves
from pipelines.core.errors import InputError
from pipelines.core.job import Job, Trainer
from pipelines.registry import JOBS
from webapp.annotations.access import check_sighted
from webapp.datasets import blobs, downloads
from webapp.names import safe_name
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.api import Body, Name
from webapp.projects.models import Right
from webapp.runs.models import TrainedModel
from webapp.tasks import queue
from webapp.tasks.schemas import TaskOut
from webapp.training import library
from webapp.training import training as trainings
from webapp.training.models import Training

router = Router(tags=["Training"])


class TrainingOut(Schema):
    id: int
    name: str
    job: str
    method: str
    settings: dict[str, Any]
    earlier_id: int | None = Field(description="The model that it started from.")
    task: TaskOut
    curves: Curves
    model_id: int | None = Field(description="Set once the training has succeeded.")
    page: str = Field(alias="get_absolute_url")


class ModelOut(Schema):
    id: int
    name: str
    version: int
    job: str
    method: str
    scores: dict[str, float]
    sha256: str = Field(alias="blob.sha256")
    size: int = Field(alias="blob.size")
    created: datetime
    retired: bool
    page: str = Field(alias="get_absolute_url")

    @staticmethod
    def resolve_scores(model: TrainedModel) -> dict[str, float]:
        return dict(model.scores)


class ModelWithCardOut(ModelOut):
    card: Card


class TrainingIn(Body):
    name: Name = Field(description="To train under a name again makes its next version.")
    captures: list[int] | None = Field(
        None, description="By default, all with ground truth that are of the job's kind."
    )
    earlier: int | None = Field(
        None, description="A model of the same method, to start from its weights and settings."
    )
    small: bool = Field(False, description="Start from settings that suit a CPU.")


class ModelIn(Body):
    sha256: str = Field(pattern="^[0-9a-f]{64}$", description="Of a file that has been uploaded.")
    name: Name | Literal[""] = Field("", description="By default, the name on its card.")


class ModelChange(Body):
    retired: bool


def _add_start_route(job: Job, trainer: Trainer) -> None:
    name = trainer.method.replace("-", "_")
    request_model: Any = create_model(
        f"Train{name.title().replace('_', '')}",
        __base__=TrainingIn,
        settings=(
            dict[str, Any],
            Field({}, json_schema_extra=trainer.settings.model_json_schema()),
        ),
    )

    @router.post(
        f"/projects/{{int:project_id}}/trainings/{trainer.method}",
        response={202: TrainingOut},
        operation_id=f"train_{name}",
        url_name=f"train_{name}",
        summary=f"Train {trainer.title}",
    )
    def start_training(request: HttpRequest, project_id: int, start: request_model) -> Status:
        project, author = get_project(request, project_id, Right.REVIEW), signed_in(request)
        check_sighted(request, project)
        asked: Any = start
        earlier, inherited = None, None
        if asked.earlier is not None:
            earlier = get_object_or_404(project.models, pk=asked.earlier)
            if earlier.method != trainer.method:
                raise InputError(f"{earlier} is a model for {earlier.method}.", mend="Train that.")
            inherited = earlier.card["settings"]
        settings = trainer.parse_settings(asked.settings, small=asked.small, earlier=inherited)
        started = trainings.start(
            project, author, job, trainer, settings, asked.name, asked.captures, earlier
        )
        return Status(202, started)


for _job in JOBS.values():
    for _trainer in _job.trainers:
        _add_start_route(_job, _trainer)


@router.get("/projects/{int:project_id}/trainings", response=list[TrainingOut])
@paginate
def list_trainings(request: HttpRequest, project_id: int) -> QuerySet[Training]:
    """The latest first."""
    return get_project(request, project_id).trainings.select_related("task").defer("samples")


@router.get("/trainings/{int:training_id}", response=TrainingOut)
def read_training(request: HttpRequest, training_id: int) -> Training:
    return get_record(request, Training, training_id)


@router.delete("/trainings/{int:training_id}", response={204: None})
def discard_training(request: HttpRequest, training_id: int) -> Status:
    """Remove a failed or cancelled training, with its checkpoint."""
    trainings.discard(get_record(request, Training, training_id, Right.REVIEW))
    return Status(204, None)


@router.post("/trainings/{int:training_id}/cancel", response=TrainingOut)
def cancel_training(request: HttpRequest, training_id: int) -> Training:
    """Its checkpoint stays."""
    training = get_record(request, Training, training_id, Right.REVIEW)
    queue.cancel(training.task)
    return training


@router.post("/trainings/{int:training_id}/resume", response={202: TrainingOut})
def resume_training(request: HttpRequest, training_id: int) -> Status:
    """Go on with a failed or cancelled training, from its last checkpoint."""
    training = get_record(request, Training, training_id, Right.REVIEW)
    trainings.resume(training)
    return Status(202, training)


@router.get("/trainings/{int:training_id}/samples")
def training_samples(request: HttpRequest, training_id: int) -> HttpResponse:
    """A JPEG of a few photos, with their truth above and the latest predictions below."""
    training = get_record(request, Training, training_id)
    check_sighted(request, training.project)
    if not training.samples:
        raise Http404
    # A page asks for each step's picture once, however often it polls.
    headers = {"Cache-Control": downloads.KEEP_PRIVATELY} if "step" in request.GET else {}
    return HttpResponse(bytes(training.samples), content_type="image/jpeg", headers=headers)


@router.get("/projects/{int:project_id}/models", response=list[ModelOut])
@paginate
def list_models(request: HttpRequest, project_id: int) -> QuerySet[TrainedModel]:
    """The latest first."""
    return get_project(request, project_id).models.select_related("blob").defer("card")


@router.post("/projects/{int:project_id}/models", response=ModelWithCardOut)
def add_model(request: HttpRequest, project_id: int, given: ModelIn) -> TrainedModel:
    """Make a model of an uploaded file. One that the project has already is returned as it is."""
    project = get_project(request, project_id, Right.UPLOAD)
    blob = blobs.find(project.pk, [given.sha256]).get(given.sha256)
    if blob is None:
        raise InputError("This file has not been uploaded.", mend="Upload it first.")
    return library.add_stored(signed_in(request), blob, given.name)


@router.get("/models/{int:model_id}", response=ModelWithCardOut)
def read_model(request: HttpRequest, model_id: int) -> TrainedModel:
    return get_record(request, TrainedModel, model_id)


@router.patch("/models/{int:model_id}", response=ModelOut)
def change_model(request: HttpRequest, model_id: int, change: ModelChange) -> TrainedModel:
    """A retired model is refused for new runs. Its file and its results stay."""
    model = get_record(request, TrainedModel, model_id, Right.REVIEW)
    model.retired = change.retired
    model.save(update_fields=["retired"])
    return model


@router.get("/models/{int:model_id}/download")
def download_model(request: HttpRequest, model_id: int) -> HttpResponseBase:
    """Its safetensors file, with the card inside."""
    model = get_record(request, TrainedModel, model_id)
    return downloads.download(model.blob, f"{safe_name(model.name)}-v{model.version}.safetensors")
