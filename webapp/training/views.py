"""A project's models, and the trainings that make them."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from pipelines.core.card import Ancestor, Card
from pipelines.core.errors import InputError
from pipelines.core.job import Job, Trainer
from pipelines.registry import JOBS
from webapp.annotations.access import blind_assignments, check_sighted
from webapp.datasets import blobs
from webapp.datasets.models import Dataset
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.models import Project, Right
from webapp.runs.models import TrainedModel
from webapp.tasks import queue
from webapp.training import library
from webapp.training import training as trainings
from webapp.training.charts import charts_of
from webapp.training.forms import TrainingForm, UploadForm
from webapp.training.models import Training

MODELS_A_PAGE = 50


def models_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    unfinished = project.trainings.filter(model=None).select_related("task")
    models = project.models.defer("card").select_related("author", "blob")
    context = {
        "project": project,
        "trainings": (listed := list(unfinished.defer("curves", "samples"))),
        "is_training": any(training.task.is_active for training in listed),
        "page": Paginator(models, MODELS_A_PAGE).get_page(request.GET.get("page")),
        "upload_form": UploadForm(),
    }
    return render(request, "training/models.html", context)


@require_POST
def upload_model(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.UPLOAD)
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        name, faults = next(iter(form.errors.items()))
        raise InputError(f"{form[name].label}: {faults[0]}")
    with tempfile.NamedTemporaryFile(dir=settings.DATA) as file:
        shutil.copyfileobj(form.cleaned_data["file"], file)
        file.flush()
        card = library.check(Path(file.name))
        blob = blobs.store(project.pk, Path(file.name))
    return redirect(library.add(signed_in(request), blob, card, form.cleaned_data["name"]))


def model_page(request: HttpRequest, model_id: int) -> HttpResponse:
    """A POST retires the model, or brings it back."""
    right = Right.REVIEW if request.method == "POST" else Right.VIEW
    model = get_record(request, TrainedModel, model_id, right)
    if request.method == "POST":
        model.retired = "retire" in request.POST
        model.save(update_fields=["retired"])
        return redirect(model)
    card = Card.model_validate(model.card)
    training = Training.objects.filter(model=model).select_related("task").first()
    context = {
        "project": model.project,
        "model": model,
        "job": JOBS[model.job],
        "kind": Dataset.Kind(JOBS[model.job].dataset_kind),
        "card": card,
        "lineage": _lineage(model, card),
        "training": training,
        "versions": model.project.models.filter(name=model.name).defer("card"),
        "runs": model.runs.filter(private_to=None).select_related("dataset")[:10],
    } | _learning(request, model.project_id, model.trainer, card.settings, model.card["curves"])
    return render(request, "training/model.html", context)


def new_training(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.REVIEW)
    check_sighted(request, project)
    jobs = [job for job in JOBS.values() if job.trainers]
    job, trainer = _chosen(project, jobs, request.GET.get("method"))
    is_small = bool(trainer.small) and "published" not in request.GET
    initial = {"name": project.name, **(trainer.small if is_small else {})}
    earlier = None
    if (after := request.GET.get("after", "")).isdecimal():
        earlier = get_object_or_404(project.models, pk=after, method=trainer.method)
        # A count of steps, out of sight under the other settings, would override the time budget.
        initial = earlier.card["settings"] | {"name": earlier.name, "steps": None}
    labelled = trainings.labelled_datasets(project, job)
    form = TrainingForm(trainer, labelled, request.POST or None, initial, earlier)
    if form.is_valid():
        name, captures = form.cleaned_data["name"], form.cleaned_data["captures"]
        author, start = signed_in(request), earlier if form.cleaned_data.get("goes_on") else None
        return redirect(
            trainings.start(project, author, job, trainer, form.settings, name, captures, start)
        )
    context = {
        "project": project,
        "jobs": jobs,
        "job": job,
        "kind": Dataset.Kind(job.dataset_kind),
        "trainer": trainer,
        "is_small": is_small,
        "earlier": earlier,
        "latest": project.models.filter(method=trainer.method, retired=False).defer("card").first(),
        "labelled": labelled,
        "form": form,
    }
    return render(request, "training/new.html", context)


def training_page(request: HttpRequest, training_id: int) -> HttpResponse:
    records = Training.objects.select_related("task", "model", "earlier").defer("samples")
    training = get_record(request, records, training_id)
    if "HX-Request" in request.headers and not training.task.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    if training.model:
        return redirect(training.model)
    context = {"project": training.project, "training": training, "task": training.task}
    context |= _learning(
        request, training.project_id, training.trainer, training.settings, training.curves
    )
    return render(request, "training/training.html", context)


@require_POST
def act_on_training(request: HttpRequest, training_id: int) -> HttpResponse:
    training = get_record(request, Training, training_id, Right.REVIEW)
    match request.POST.get("action"):
        case "cancel":
            queue.cancel(training.task)
        case "resume":
            trainings.resume(training)
        case "discard":
            trainings.discard(training)
            return redirect("models", training.project_id)
    return redirect(training)


def _chosen(project: Project, jobs: list[Job], method: str | None) -> tuple[Job, Trainer]:
    """Without a `method`, the default of the first job that has ground truth to learn from."""
    if method is None:
        job = next((job for job in jobs if trainings.labelled_datasets(project, job)), jobs[0])
        return job, job.trainer()
    offers = {trainer.method: (job, trainer) for job in jobs for trainer in job.trainers}
    if method not in offers:
        raise Http404
    return offers[method]


def _lineage(model: TrainedModel, card: Card) -> list[tuple[Ancestor, TrainedModel | None]]:
    """The latest first, each with its record where the project has that file."""
    hashes = [ancestor.sha256 for ancestor in card.lineage]
    kept = model.project.models.filter(blob__sha256__in=hashes).select_related("blob")
    by_hash = {each.blob.sha256: each for each in kept.defer("card")}
    return [(ancestor, by_hash.get(ancestor.sha256)) for ancestor in reversed(card.lineage)]


def _learning(
    request: HttpRequest, project_id: int, trainer: Trainer, values: dict, curves: dict
) -> dict[str, Any]:
    """What a training's page and its model's have in common."""
    schemas = trainer.settings.model_json_schema()["properties"]
    blind = blind_assignments(signed_in(request)).filter(dataset__project=project_id)
    return {
        "charts": charts_of(curves),
        "is_blind": blind.exists(),
        "settings": [
            (schema["title"], schema.get("labels", {}).get(str(values[name]), values[name]))
            for name, schema in schemas.items()
            if values.get(name) is not None and not (name == "minutes" and values.get("steps"))
        ],
    }
