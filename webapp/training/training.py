"""Starting a training, and performing it on a worker."""

import shutil
from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Count, QuerySet

from pipelines.capture.choice import CaptureChoice
from pipelines.core.card import Curves, read_card
from pipelines.core.errors import InputError
from pipelines.core.job import Job, Trainer, TrainingSettings
from pipelines.registry import JOBS
from webapp.annotations.folders import as_folder
from webapp.annotations.models import LabelRevision
from webapp.annotations.truth import truth_in
from webapp.datasets import blobs
from webapp.datasets.models import Dataset, DatasetVersion, Item
from webapp.projects.models import Project, User
from webapp.runs.models import CLASS_LIST, TrainedModel, read_class_names
from webapp.tasks.attempt import Attempt, SupersededError
from webapp.tasks.models import Lane, Task
from webapp.tasks.queue import enqueue
from webapp.training import library
from webapp.training.models import Training, TruthFile

if TYPE_CHECKING:
    from pipelines.networks.training.data import Case


def labelled_datasets(project: Project, job: Job) -> list[tuple[int, str, int]]:
    """Those of the job's kind with ground truth: each one's id, name, and count of such photos."""
    by_dataset = _photo_truth(project, job).order_by("item__dataset__name", "item__dataset")
    rows = by_dataset.values_list("item__dataset", "item__dataset__name")
    return list(rows.annotate(photos=Count("pk")))


@transaction.atomic
def start(
    project: Project,
    author: User,
    job: Job,
    trainer: Trainer,
    settings: TrainingSettings,
    name: str,
    captures: Collection[int] | None = None,
    earlier: TrainedModel | None = None,
) -> Training:
    """Queue a training on the ground truth of `captures`, by default of all that have some."""
    truth = _truth_by_version(project, job, captures)
    known = earlier.known_classes if earlier else []
    training = project.trainings.create(
        name=name,
        job=job.name,
        method=trainer.method,
        settings=settings.model_dump(mode="json"),
        author=author,
        earlier=earlier,
        task=_enqueue(),
    )
    TruthFile.objects.bulk_create(
        TruthFile(training=training, version=version, path=path, blob=blob)
        for version, revisions in truth.items()
        for path, blob in as_folder(version, revisions, known).items()
    )
    return training


@transaction.atomic
def resume(training: Training) -> None:
    """Go on from the last checkpoint, or from the start where there is none."""
    _check_stopped(training, "resumed")
    training.task = _enqueue()
    training.save(update_fields=["task"])


@transaction.atomic
def discard(training: Training) -> None:
    _check_stopped(training, "discarded")
    shutil.rmtree(training.folder, ignore_errors=True)
    training.delete()


def perform(attempt: Attempt) -> None:
    from pipelines.networks.training.order import TrainingOrder, execute_training

    training = Training.objects.select_related("author", "earlier__blob").get(task=attempt.task_id)
    out, trainer = training.folder / "model.safetensors", training.trainer
    # An earlier attempt may have died between writing the model and publishing it.
    if not out.exists():
        cases = _cases(training)
        earlier = library.file_of(training.earlier.blob) if training.earlier else None
        order = TrainingOrder(
            job=JOBS[training.job],
            trainer=trainer,
            settings=trainer.parse_settings(training.settings),
            cases=cases,
            name=training.name,
            out=out,
            checkpoint=training.folder / "checkpoint.safetensors",
            progress=attempt.progress,
            earlier=earlier,
            watcher=_StoringWatcher(attempt),
        )
        try:
            execute_training(order)
        except InputError as error:
            roots = [folder for case in cases for folder in (case.capture, case.truth)]
            raise InputError(
                error.describe(order.checkpoint, *filter(None, [earlier]), *roots)
            ) from error
    blob = blobs.store(training.project_id, out)
    known = read_class_names(training.truth.filter(path=CLASS_LIST)[0].blob)
    with attempt.publishing():
        training.model = library.add(training.author, blob, read_card(out), training.name, known)
        training.save(update_fields=["model"])
    shutil.rmtree(training.folder)


class _StoringWatcher:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt

    def show_curves(self, curves: Curves) -> None:
        self._store(curves=curves.model_dump())

    def show_samples(self, step: int, jpeg: bytes) -> None:
        self._store(samples=jpeg, samples_step=step)

    def _store(self, **fields: object) -> None:
        if not Training.objects.filter(task__in=self._attempt.held()).update(**fields):
            raise SupersededError


def _enqueue() -> Task:
    return enqueue(f"{__name__}:perform", Lane.TRAINING, gpu=True)


def _check_stopped(training: Training, action: str) -> None:
    task = Training.objects.select_for_update(no_key=True).get(pk=training.pk).task
    if task.is_active or task.has_succeeded:
        raise InputError(f"Only a training that failed or was cancelled can be {action}.")


def _photo_truth(project: Project, job: Job) -> QuerySet[LabelRevision]:
    photos = truth_in(project).filter(item__kind=Item.Kind.PHOTO)
    return photos.filter(item__dataset__kind=job.dataset_kind)


def _truth_by_version(
    project: Project, job: Job, captures: Collection[int] | None
) -> dict[DatasetVersion, list[LabelRevision]]:
    by_capture = defaultdict(list)
    for revision in _photo_truth(project, job):
        by_capture[revision.item.dataset_id].append(revision)
    wanted = sorted(by_capture if captures is None else set(captures))
    kind, mend = Dataset.Kind(job.dataset_kind).label, "Approve or import some photos' labels."
    if not wanted:
        raise InputError(f"No {kind} has ground truth to train on.", mend=mend)
    if lacking := [pk for pk in wanted if pk not in by_capture]:
        raise InputError(f"There is no {kind} {lacking[0]} with ground truth.", mend=mend)
    datasets = project.datasets.select_related("current").in_bulk(wanted)
    return {datasets[pk].version: by_capture[pk] for pk in wanted}


def _cases(training: Training) -> list["Case"]:
    from pipelines.networks.training.data import Case

    versions = DatasetVersion.objects.filter(pk__in=training.truth.values("version"))
    return [
        Case(
            name=version.dataset.name,
            capture=blobs.lay_out(blobs.by_path(version.files.all())),
            truth=blobs.lay_out(blobs.by_path(training.truth.filter(version=version))),
            choice=CaptureChoice(**version.choice),
        )
        for version in versions.select_related("dataset").order_by("pk")
    ]
