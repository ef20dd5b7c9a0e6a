"""Starting a run, and performing it on a worker."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.db import transaction
from django.dispatch import Signal

from pipelines.capture.choice import CaptureChoice
from pipelines.core.errors import InputError
from pipelines.core.job import Job, Order, Settings
from pipelines.core.result import execute
from pipelines.export.spec import EXPORT
from pipelines.isolate.spec import NOT_MENDABLE
from webapp.datasets import blobs
from webapp.datasets.blobs import Files
from webapp.datasets.models import Blob, Dataset, DatasetVersion, Preview
from webapp.datasets.paths import check_fit_together, clean_path
from webapp.projects.models import User
from webapp.runs.models import Run, RunFile, RunInput, TrainedModel
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane
from webapp.tasks.queue import enqueue

# Where a run's inputs lie in its source folder. Hidden, so that they are not read as the capture.
GIVEN = ".given"
# Sent with `run`, inside the transaction that publishes it.
succeeded = Signal()
# Sent with `run` and `progress` on the worker, before the run. A receiver may give it more inputs.
preparing = Signal()


def start(
    dataset: Dataset,
    author: User,
    job: Job,
    values: dict[str, Any],
    parent: Run | None = None,
    inputs: Mapping[str, Blob | Files] | None = None,
    private_to: User | None = None,
) -> Run:
    """Queue `job` on the dataset as it is now, or on the version that `parent` ran on.

    `inputs` gives settings that take a path their file or folder; such a setting's value, if it
    has one, is a path inside that folder. The setting `model` may be a TrainedModel.
    """
    model, inputs = values.get("model"), dict(inputs or {})
    if job.prefers_model and not model and values.get("method", "auto") == "auto":
        model = TrainedModel.newest(dataset.project_id, job.name)
    if isinstance(model, TrainedModel):
        _check_model(model, job)
        inputs["model"] = model.blob
    else:
        model = parent.model if parent and model else None
    files, values = blobs.by_path(parent.inputs.all()) if parent else {}, dict(values)
    for name, content in inputs.items():
        folder = content if isinstance(content, dict) else {"": content}
        inside = values.get(name) if isinstance(content, dict) else ""
        values[name] = Path(GIVEN, name, inside or "").as_posix()
        files |= {Path(GIVEN, name, path).as_posix(): blob for path, blob in folder.items()}
    run = Run(dataset=dataset, author=author, job=job.name, model=model, private_to=private_to)
    return _queue(run, parent, values, files)


def repeat(run: Run, author: User) -> Run:
    """The same job and settings again; without a parent, on the dataset's present files."""
    values = {k: v for k, v in run.settings.items() if k not in CaptureChoice.model_fields}
    again = Run(
        dataset=run.dataset, author=author, job=run.job, model=run.model, private_to=run.private_to
    )
    return _queue(again, run.parent, values, blobs.by_path(run.inputs.all()))


def source_folder(run: Run) -> Path:
    return blobs.lay_out(blobs.by_path(run.version.files.all()) | blobs.by_path(run.inputs.all()))


def perform(attempt: Attempt) -> None:
    run = Run.objects.select_related("version", "parent").get(task=attempt.task_id)
    preparing.send(None, run=run, progress=attempt.progress)
    source = source_folder(run)
    parent = blobs.lay_out(blobs.by_path(run.parent.files.all())) if run.parent else None
    settings = run.spec.parse_settings(run.settings)
    paths = {name: source / value for name, value in settings if isinstance(value, Path)}
    with attempt.scratch() as scratch:
        order = Order(source, scratch / "out", attempt.progress, parent)
        try:
            result = execute(run.spec, order, settings.model_copy(update=paths))
        except InputError as error:
            raise InputError(error.describe(source, *filter(None, [parent]))) from error
        with attempt.progress.stage("Saving the result"):
            files = blobs.store_folder(run.project_id, order.out)
            if "unaligned_photos" in result and run.own_preview is None:
                run.own_preview = _preview_of_own_solve(run, order, scratch)
    run.result = {key: value for key, value in result.items() if key not in ("inputs", "outputs")}
    run.confidence, run.needs_look = result.get("confidence"), result.get("needs_look", False)
    with attempt.publishing():
        if run.own_preview:
            run.own_preview.save()
        run.save(update_fields=["result", "confidence", "needs_look", "own_preview"])
        RunFile.objects.bulk_create(RunFile(run=run, path=p, blob=b) for p, b in files.items())
        succeeded.send(None, run=run)


@transaction.atomic
def _queue(run: Run, parent: Run | None, values: dict[str, Any], inputs: Files) -> Run:
    job, dataset = run.spec, run.dataset
    if dataset.kind != (kind := Dataset.Kind(job.dataset_kind)):
        raise InputError(
            f"{dataset} is a {dataset.get_kind_display()}, and “{job.title}” takes a {kind.label}."
        )
    _check_parent(job, parent)
    version = parent.version if parent else dataset.version
    if version.problem:
        raise InputError(version.problem)
    choice = version.choice if issubclass(job.settings, CaptureChoice) else {}
    if job is EXPORT and parent and parent.preview and parent.preview.scale:
        choice = parent.preview.scale.for_export
    settings = job.parse_settings(choice | values)
    _check_settings(settings, version)
    check_fit_together(inputs)
    run.project_id, run.version, run.parent = dataset.project_id, version, parent
    run.settings = settings.model_dump(mode="json")
    run.own_preview = parent.own_preview if parent else None
    lane = _lane(job, settings, parent)
    gpu = lane == Lane.LONG and settings.wants_gpu
    run.task = enqueue(f"{__name__}:perform", lane, urgent=parent is not None, gpu=gpu)
    run.save()
    RunInput.objects.bulk_create(RunInput(run=run, path=p, blob=b) for p, b in inputs.items())
    return run


def _preview_of_own_solve(run: Run, order: Order, scratch: Path) -> Preview:
    from pipelines.capture.solve import read_solved_capture
    from webapp.datasets.ingest import store_preview

    capture = read_solved_capture(order.source, order.out)
    return store_preview(run.project_id, capture, order.source, scratch)[0]


def _check_parent(job: Job, parent: Run | None) -> None:
    if parent is None and job.needs_parent:
        raise InputError(f"{job.title} needs a finished {job.parent} run as its parent.")
    if parent and not (parent.job == job.parent and parent.task.has_succeeded):
        raise InputError(f"The parent is not a finished {job.parent} run.")
    if parent and parent.job == job.name and not parent.is_mendable:
        raise InputError(NOT_MENDABLE)


def _check_model(model: TrainedModel, job: Job) -> None:
    if model.job != job.name:
        raise InputError(f"{model} is a model for {model.job}.", mend=f"Choose one for {job.name}.")
    if model.retired:
        raise InputError(f"{model} is retired.", mend="Choose another, or bring it back.")


def _check_settings(settings: Settings, version: DatasetVersion) -> None:
    chosen = dict(CaptureChoice(**version.choice))
    for name, value in settings:
        if chosen.get(name, value) != value:
            raise InputError(f"“{name}” belongs to the capture.", mend="Choose it there.")
        # On a server, a path means a place inside the capture and nowhere else.
        if isinstance(value, Path) and value != Path():
            clean_path(value.as_posix())


def _lane(job: Job, settings: Settings, parent: Run | None) -> Lane:
    if job.output_kind != "surface_labels":
        return Lane.LONG if job.is_slow else Lane.SHORT
    # A re-solve needs no network, unless it traces the masks, as it always does on photos alone.
    is_quick = parent and not (getattr(settings, "refine_masks", False) or parent.own_preview_id)
    return Lane.INTERACTIVE if is_quick else Lane.LONG
