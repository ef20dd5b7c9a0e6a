"""Writing a LabelSet into a folder, in any format."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from pipelines.core.progress import Progress
from pipelines.exchange.classes import CLASSES_FILE, write_class_list
from pipelines.exchange.formats import pictures, runs
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.surfaces import ARRAY_FILE, INSTANCES_FILE, RUNS_FILE
from pipelines.files.labels import BACKGROUND, UNSURE, Labels
from pipelines.files.masks import mask_names, write_mask


def write_labels(
    folder: Path, labels: LabelSet, format: str = "facetry", progress: Progress | None = None
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _WRITERS[format](folder, labels, progress or Progress())


def _masks(labels: LabelSet, progress: Progress) -> Iterator[tuple[str, Labels]]:
    names = mask_names({*labels.photos, *(photo.name for photo in labels.pictures)})
    for name in progress.each(labels.photos):
        yield names[name], labels.photos[name]


def _write_arrays(folder: Path, labels: LabelSet) -> None:
    write_class_list(folder / CLASSES_FILE, labels.classes)
    if labels.surface:
        np.save(folder / ARRAY_FILE, labels.surface.classes.astype(np.uint8))
    if labels.surface and labels.surface.instances is not None:
        np.save(folder / INSTANCES_FILE, labels.surface.instances)


def _facetry(folder: Path, labels: LabelSet, progress: Progress) -> None:
    write_class_list(folder / CLASSES_FILE, labels.classes)
    for name, mask in _masks(labels, progress):
        runs.write_runs((folder / pictures.MASKS / name).with_suffix(".npz"), mask)
    if labels.surface:
        runs.write_runs(folder / RUNS_FILE, labels.surface)


def _indexed(folder: Path, labels: LabelSet, progress: Progress) -> None:
    _write_arrays(folder, labels)
    for name, mask in _masks(labels, progress):
        pictures.write_indexed(folder / pictures.MASKS / name, mask.classes)
        if mask.instances is not None:
            pictures.write_indexed(folder / pictures.INSTANCES / name, mask.instances)


def _binary(folder: Path, labels: LabelSet, progress: Progress) -> None:
    _write_arrays(folder, labels)
    for name, mask in _masks(labels, progress):
        is_object = (mask.classes != BACKGROUND) & (mask.classes != UNSURE)
        write_mask(folder / pictures.MASKS / name, is_object)


_WRITERS: dict[str, Callable[[Path, LabelSet, Progress], None]] = {
    "facetry": _facetry,
    "indexed": _indexed,
    "binary": _binary,
}
