"""Exporting labels, on a worker."""

from collections import defaultdict
from dataclasses import replace
from typing import cast

from pipelines.core.errors import InputError
from pipelines.exchange.offered import FORMATS, FormatName
from pipelines.exchange.reading import read_labels
from pipelines.exchange.writing import write_labels
from pipelines.files.companions import Companions
from pipelines.files.geometry_io import read_geometry
from webapp.annotations import folders
from webapp.annotations.models import LabelRevision
from webapp.datasets import blobs
from webapp.datasets.models import DatasetVersion
from webapp.exchange.exports import revisions_for
from webapp.exchange.models import LabelExport
from webapp.names import safe_name
from webapp.tasks.attempt import Attempt


def perform(attempt: Attempt) -> None:
    export, by_capture = LabelExport.objects.get(task=attempt.task_id), defaultdict(list)
    for revision in revisions_for(export):
        by_capture[revision.item.dataset_id].append(revision)
    taken: set[str] = set()
    for capture in export.project.datasets.filter(pk__in=by_capture).order_by("name"):
        if not capture.version.task.has_succeeded:
            raise InputError(f"The files of {capture} have not been read.", mend="Try again later.")
        with attempt.progress.stage(f"Writing the labels of {capture}"):
            files = write_labels_of(export, capture.version, by_capture[capture.pk], attempt)
        name = safe_name(capture.name)
        name = f"{name} {capture.pk}" if name.casefold() in taken else name
        taken.add(name.casefold())
        folder = "" if export.dataset_id else f"{name}/"
        export.files |= {folder + path: blob.sha256 for path, blob in files.items()}
    with attempt.publishing():
        export.save()


def write_labels_of(
    export: LabelExport, version: DatasetVersion, chosen: list[LabelRevision], attempt: Attempt
) -> blobs.Files:
    format = cast(FormatName, export.format)
    needs_model = FORMATS[format].needs_model
    usable = {version.geometry_path, *(() if needs_model else version.photos)}
    if not (chosen := [revision for revision in chosen if revision.item.path in usable]):
        return {}
    labels = read_labels(blobs.lay_out(folders.as_folder(version, chosen)), version.photo_headers())
    labels = replace(
        labels, colours=dict(export.project.label_classes.values_list("value", "colour"))
    )
    own, geometry = blobs.by_path(version.files.all()), None
    if needs_model and version.geometry_path:
        root = blobs.lay_out(own)
        geometry = read_geometry(root / version.geometry_path, Companions(root))
    with attempt.scratch() as scratch:
        write_labels(scratch, labels, format, attempt.progress, geometry)
        files = blobs.store_folder(export.project_id, scratch)
    if export.with_photos:
        folder = "JPEGImages" if format == "coloured" else "images"
        labelled = [photo for photo in labels.pictures if photo.name in labels.photos]
        files |= {f"{folder}/{photo.name}": own[photo.path.as_posix()] for photo in labelled}
    export.photos += len(labels.photos)
    export.surfaces += labels.surface is not None
    return files
