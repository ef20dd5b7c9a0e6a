"""A result's lumps beside the true ones."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.result import read_result
from pipelines.exchange.formats.polygons import fill
from pipelines.exchange.found import parsing
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.reading import read_labels
from pipelines.files.labels import BACKGROUND, UNSURE, Labels
from pipelines.files.photos import Photo, turn_upright
from pipelines.reporting.scheme import Case

_INSTANCES = "instances.json"


@dataclass(frozen=True, eq=False)
class Pairing:
    result: LabelSet
    truth: LabelSet
    # By name, those that have truth.
    photos: dict[str, Photo]
    record: dict[str, Any]  # the result's result.json

    def maps(self, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each (H, W) and upright: the result's lumps, the true ones, and what is not scored."""
        ours, theirs = self.result.photos[name], self.truth.photos[name]
        if theirs.instances is None and not np.isin(theirs.classes, (BACKGROUND, UNSURE)).all():
            raise InputError(
                f"The true labels of {name} do not tell one lump from another.",
                mend="Outline each lump as an object of its own.",
            )
        found, true, unsure = (
            turn_upright(stored, self.photos[name].orientation)
            for stored in (_instances(ours), _instances(theirs), theirs.classes == UNSURE)
        )
        outside = self._outside(true.shape[::-1])
        return found, np.where(outside, 0, true), unsure | outside

    def _outside(self, size: tuple[int, int]) -> np.ndarray:
        """What lies beyond the region of interest. The result's lumps are cut off there too."""
        settings = self.record["settings"]
        if not settings["region"]:
            return np.zeros(size[::-1], bool)
        scale = size[0] / (settings["photo_size"] or size)[0]
        region = fill([np.reshape(settings["region"], (-1, 2)) * scale], size)
        outside = np.ones(size[::-1], bool)
        outside[region.window] = ~region.mask
        return outside


def pair(case: Case) -> Pairing:
    photos = _photos_of(case.result / _INSTANCES)
    result, truth = read_labels(case.result / _INSTANCES, photos), read_labels(case.truth, photos)
    labelled = {photo.name: photo for photo in photos if photo.name in truth.photos}
    return Pairing(result, truth, labelled, read_result(case.result))


def _photos_of(path: Path) -> list[Photo]:
    """As the result lists them, so that scoring needs none of their files."""
    with parsing(path, "COCO file"):
        images = json.loads(path.read_bytes())["images"]
        return [_photo(**image) for image in images]


def _photo(file_name: str, width: int, height: int, exif_orientation: int = 1, **_: Any) -> Photo:
    upright = Photo(file_name, Path(file_name), width, height, exif_orientation)
    return replace(upright, width=height, height=width) if upright.is_sideways else upright


def _instances(labels: Labels) -> np.ndarray:
    if labels.instances is None:
        return np.zeros(labels.classes.shape, np.uint16)
    return labels.instances
