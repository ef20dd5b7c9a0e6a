"""Importing labels, on a worker."""

import time
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.exchange.classes import OBJECT_CLASSES
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.reading import read_labels
from pipelines.files.labels import BACKGROUND, UNSURE, Runs
from webapp.annotations import revisions
from webapp.annotations.models import LabelState
from webapp.datasets import archives, blobs
from webapp.datasets.models import DatasetVersion, Item
from webapp.datasets.paths import check_fit_together
from webapp.exchange.models import LabelImport
from webapp.exchange.schemas import ImportOptions, ImportSummary
from webapp.projects import classes
from webapp.projects.models import Project
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import State

# The tools that write these formats list a photo that nobody has labelled like an empty one.
_LISTING_ALL_PHOTOS = ("coco", "yolo", "coloured")
_POLL_SECONDS = 0.5


def perform(attempt: Attempt) -> None:
    order, progress = LabelImport.objects.get(task=attempt.task_id), attempt.progress
    options, version = ImportOptions(**order.options), _when_read(order.dataset.version, progress)
    root = blobs.lay_out(_label_files(order, version, attempt))
    try:
        with progress.stage("Reading the labels"):
            labels = read_labels(root, version.photo_headers(), frame=options.frame)
            summary = _begin_summary(labels, progress)
            found = _decode(labels, version, options, summary, root, progress)
    except InputError as error:
        raise InputError(" ".join([*progress.warnings, error.describe(root)])) from error
    values = _match_classes(order.project, labels, list(found.values()), summary)
    items = {item.path: item for item in order.dataset.items.all()}
    with progress.stage("Storing the labels"):
        contents = {
            items[path]: revisions.store(version, items[path], _renumbered(runs, values))
            for path, runs in progress.each(found.items())
        }
    with attempt.publishing():
        for item, content in contents.items():
            name = version.photos.get(item.path, {}).get("name", item.path)
            _settle(order, item, content, options, summary).append(name)
        order.summary = summary.model_dump()
        order.save(update_fields=["summary"])


def _when_read(version: DatasetVersion, progress: Progress) -> DatasetVersion:
    """Another worker may still be reading the capture that these labels came with."""
    while version.task.state == State.RUNNING:
        progress.show("Waiting for the capture to be read", None)
        time.sleep(_POLL_SECONDS)
        version = DatasetVersion.objects.select_related("task").get(pk=version.pk)
    if not version.task.has_succeeded:
        raise InputError("The capture's files have not been read.", mend="Try again once they are.")
    return DatasetVersion.objects.get(pk=version.pk)


def _label_files(order: LabelImport, version: DatasetVersion, attempt: Attempt) -> blobs.Files:
    """Unpacked, and without the capture's own photos, which exports often bring along."""
    stored, files = blobs.find(order.project_id, set(order.files.values())), {}
    for path, sha256 in order.files.items():
        if not path.lower().endswith(".zip"):
            files[path] = stored[sha256]
            continue
        with attempt.progress.stage(f"Unpacking {path}"), attempt.scratch() as scratch:
            members = archives.unpack(path, stored[sha256], scratch, attempt.progress)
        files |= {str(PurePosixPath(path).parent / name): blob for name, blob in members.items()}
    check_fit_together(files)
    own = blobs.by_path(version.files.all())
    photos = {own[path] for path in version.photos}
    return {path: blob for path, blob in files.items() if blob not in photos}


def _begin_summary(labels: LabelSet, progress: Progress) -> ImportSummary:
    is_turned = any(p.orientation != 1 and p.name in labels.photos for p in labels.pictures)
    return ImportSummary(
        format=labels.format,
        frame=labels.frame if is_turned else None,
        unmatched=list(labels.unmatched),
        unlabelled=[photo.name for photo in labels.pictures if photo.name not in labels.photos],
        notes=[*progress.warnings, *labels.warnings],
    )


def _decode(
    labels: LabelSet,
    version: DatasetVersion,
    options: ImportOptions,
    summary: ImportSummary,
    root: Path,
    progress: Progress,
) -> dict[str, Runs]:
    """By their items' paths. One bad file does not cost the others their import."""
    found, paths = {}, {photo["name"]: path for path, photo in version.photos.items()}
    keep_blank = options.keep_blank or labels.format not in _LISTING_ALL_PHOTOS
    for name in progress.each(labels.photos):
        try:
            runs = Runs.of(labels.photos[name])
        except InputError as error:
            summary.failed.append(error.describe(root))
            continue
        if keep_blank or runs.classes.any():
            found[paths[name]] = runs
        else:
            summary.blank.append(name)
    if labels.surface:
        try:
            found[_model_for(labels, version)] = Runs.of(labels.surface)
        except InputError as error:
            summary.failed.append(error.describe(root))
    if not (found or summary.blank):
        raise InputError(summary.failed[0]) if summary.failed else _misnamed(summary)
    return found


def _model_for(labels: LabelSet, version: DatasetVersion) -> str:
    if not ((path := version.geometry_path) and (shape := version.shape_of(path))):
        raise InputError(
            "These are labels of faces or points, and the capture has no mesh or cloud.",
            file=labels.surface_file,
        )
    labels.check_surface(*shape)
    return path


def _misnamed(summary: ImportSummary) -> InputError:
    photos = f" Its photos are {some(summary.unlabelled)}." if summary.unlabelled else ""
    return InputError(
        f"These labels are for {some(summary.unmatched)}, which this capture lacks.{photos}",
        mend="Name the labels after their photos, or drop them on their own capture.",
    )


def _match_classes(
    project: Project, labels: LabelSet, found: list[Runs], summary: ImportSummary
) -> np.ndarray:
    """The project's value (256,) for each of the labels'. Only classes that occur are added."""
    used = {value for runs in found for value in np.unique(runs.classes).tolist()}
    names = {value: labels.classes[value] for value in sorted(used - {BACKGROUND, UNSURE})}
    names = {value: name or f"class {value}" for value, name in names.items()}
    live = list(project.label_classes.filter(retired=False))
    if labels.classes == OBJECT_CLASSES and len(live) == 1:
        names = dict.fromkeys(names, live[0].name)  # Plain masks do not say what they show.
    earlier = set(project.label_classes.values_list("value", flat=True))
    values = classes.values_for(project, names.values())
    colours = {values[name]: labels.colours.get(value) for value, name in names.items()}
    for label_class in project.label_classes.filter(value__in=values.values()):
        is_new = label_class.value not in earlier
        is_added = is_new or label_class.retired
        (summary.added_classes if is_added else summary.matched_classes).append(label_class.name)
        if is_added:
            colour = colours[label_class.value] if is_new else None
            classes.change(label_class, colour=colour, retired=False)
    lookup = np.arange(256, dtype=np.uint8)
    lookup[list(names)] = [values[name] for name in names.values()]
    return lookup


def _renumbered(runs: Runs, values: np.ndarray) -> Runs:
    return replace(runs, classes=values[runs.classes])


def _settle(
    order: LabelImport,
    item: Item,
    content: revisions.Content,
    options: ImportOptions,
    summary: ImportSummary,
) -> list[str]:
    """Import one item's labels where that is safe, and return the summary's list for it."""
    head = revisions.lock(item, None).head
    if item.revisions.filter(is_truth=True, blob=content.blob, drawn_on=content.drawn_on).exists():
        return summary.unchanged
    if head and head.state not in (LabelState.PROPOSED, LabelState.IMPORTED):
        is_newer = max(head.created, head.reviewed or head.created) > order.created
        if is_newer or not options.replace:
            return summary.kept
    revisions.import_labels(item, order.author, content)
    return summary.imported
