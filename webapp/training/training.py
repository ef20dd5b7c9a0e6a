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
from webapp.datasets.models import DatasetVersion, Item
from webapp.projects.models import Project, User
from webapp.runs.models import CLASS_LIST, read_class_names
from webapp.tasks.attempt import Attempt, SupersededError
from webapp.tasks.models import Lane, Task
from webapp.tasks.queue import enqueue
from webapp.training import library
from webapp.training.models import Training, TruthFile

if TYPE_CHECKING:
    from pipelines.networks.training.data import Case


def labelled_captures(project: Project) -> list[tuple[int, str, int]]:
    """Each capture that has photos with ground truth: its id, its name, and how many they are."""
    by_capture = _photo_truth(project).order_by("item__dataset__name", "item__dataset")
    rows = by_capture.values_list("item__dataset", "item__dataset__name")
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
) -> Training:
    """Queue a training on the ground truth of `captures`, by default of all that have some."""
    truth = _truth_by_version(project, captures)
    training = project.trainings.create(
        name=name,
        job=job.name,
        method=trainer.method,
        settings=settings.model_dump(mode="json"),
        author=author,
        task=_enqueue(),
    )
    TruthFile.objects.bulk_create(
        TruthFile(training=training, version=version, path=path, blob=blob)
        for version, revisions in truth.items()
        for path, blob in as_folder(version, revisions).items()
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

    training = Training.objects.select_related("author").get(task=attempt.task_id)
    out, trainer = training.folder / "model.safetensors", training.trainer
    # An earlier attempt may have died between writing the model and publishing it.
    if not out.exists():
        cases = _cases(training)
        order = TrainingOrder(
            job=JOBS[training.job],
            trainer=trainer,
            settings=trainer.parse_settings(training.settings),
            cases=cases,
            name=training.name,
            out=out,
            checkpoint=training.folder / "checkpoint.safetensors",
            progress=attempt.progress,
            watcher=_StoringWatcher(attempt),
        )
        try:
            execute_training(order)
        except InputError as error:
            roots = [folder for case in cases for folder in (case.capture, case.truth)]
            raise InputError(error.describe(order.checkpoint, *roots)) from error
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
    return enqueue(f"{__name__}:perform", Lane.LONG)


def _check_stopped(training: Training, action: str) -> None:
    task = Training.objects.select_for_update().get(pk=training.pk).task
    if task.is_active or task.has_succeeded:
        raise InputError(f"Only a training that failed or was cancelled can be {action}.")


def _photo_truth(project: Project) -> QuerySet[LabelRevision]:
    return truth_in(project).filter(item__kind=Item.Kind.PHOTO)


def _truth_by_version(
    project: Project, captures: Collection[int] | None
) -> dict[DatasetVersion, list[LabelRevision]]:
    by_capture = defaultdict(list)
    for revision in _photo_truth(project):
        by_capture[revision.item.dataset_id].append(revision)
    wanted = sorted(by_capture if captures is None else set(captures))
    mend = "Approve or import the labels of some photos."
    if not wanted:
        raise InputError("There is no ground truth to train on.", mend=mend)
    if lacking := [pk for pk in wanted if pk not in by_capture]:
        raise InputError(f"Capture {lacking[0]} has no photo with ground truth.", mend=mend)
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
