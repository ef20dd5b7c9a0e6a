"""A result's labels beside the true ones, in one table of classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import Inventory, inspect_capture
from pipelines.core.errors import InputError
from pipelines.core.result import read_result
from pipelines.exchange.classes import OBJECT_CLASSES
from pipelines.exchange.label_set import LabelSet, LazyLabels, pair_photos, resized
from pipelines.exchange.reading import read_labels
from pipelines.files.labels import Labels
from pipelines.files.masks import read_mask, same_proportions
from pipelines.files.photos import Photo
from pipelines.reporting.scheme import Case


@dataclass(frozen=True, eq=False)
class Pairing:
    """Each pair of arrays is the result's and then the truth's."""

    result: LabelSet
    truth: LabelSet
    capture: Inventory | None
    # Whether all classes but the background count as one.
    is_object: bool
    # True photo's name -> the result's, for those that both have.
    photo_names: dict[str, str]
    record: dict[str, Any]  # the result's result.json

    def surface(self) -> tuple[np.ndarray, np.ndarray] | None:
        # A result from photos alone has a surface of its own, which no truth was drawn on.
        if "unaligned_photos" in self.record or not (self.result.surface and self.truth.surface):
            return None
        self.truth.check_surface(len(self.result.surface.classes))
        return self.result.surface.classes, self.truth.surface.classes

    def photo(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """At the size of the truth."""
        ours, true = self.result.photos[self.photo_names[name]], self.truth.photos[name].classes
        size, true_size = ours.classes.shape[1::-1], true.shape[1::-1]
        if not same_proportions(size, true_size):
            raise InputError(
                "The true mask is {} x {} pixels, and the result's is {} x {}.".format(
                    *true_size, *size
                ),
                file=name,
                mend="Save the true mask uncropped, or give the capture's folder to --input.",
            )
        return resized(ours, true_size).classes, true


def pair(case: Case, *, is_object: bool) -> Pairing:
    record = read_result(case.result)
    choice = {name: record["settings"][name] for name in CaptureChoice.model_fields}
    capture = inspect_capture(case.source, CaptureChoice(**choice)) if case.source else None
    photos = capture.photos if capture else None
    truth = read_labels(case.truth, photos)
    if not is_object or (case.result / "classes.txt").exists():
        result = read_labels(case.result, photos)
    else:
        result = _read_isolation(case.result, photos or ())
    if is_object:
        result, truth = result.as_one_class(), truth.as_one_class()
    else:
        result = result.with_classes(truth.classes)
    return Pairing(result, truth, capture, is_object, dict(pair_photos(truth, result)), record)


def _read_isolation(folder: Path, photos: Sequence[Photo]) -> LabelSet:
    """`read_labels` would decode every mask to learn what is known here: that they are binary."""

    def read(mask: Path) -> Labels:
        return Labels(read_mask(mask).view(np.uint8))

    masks, surface = folder / "masks", folder / "labels.npy"
    loaders = {m.relative_to(masks).as_posix(): partial(read, m) for m in masks.rglob("*.png")}
    labels = read_labels(surface).surface if surface.exists() else None
    return LabelSet(OBJECT_CLASSES, LazyLabels(loaders), labels, pictures=photos)
