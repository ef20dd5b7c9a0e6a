"""Outlines that someone has drawn or corrected, in place of those that a method would find."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.reading import read_labels
from pipelines.files.labels import BACKGROUND, MOST_INSTANCES, UNSURE
from pipelines.files.limits import check_limit
from pipelines.files.photos import Photo, turn_upright


def read_given(path: Path, photos: Sequence[Photo], progress: Progress) -> LabelSet:
    given = read_labels(path, photos)
    if not given.photos:
        raise InputError("No labels here belong to one of the photos.", file=path)
    for warning in given.warnings:
        progress.warn(warning)
    if given.unmatched:
        progress.warn(f"Labels that fit no photo were left out: {some(given.unmatched)}.")
    return given


def given_outlines(given: LabelSet, photo: Photo) -> np.ndarray:
    """(H, W) uint16, upright. Where paint belongs to no instance, each patch of it is a lump."""
    labels = given.photos[photo.name]
    instances = np.zeros_like(labels.classes) if labels.instances is None else labels.instances
    is_loose = ~np.isin(labels.classes, (BACKGROUND, UNSURE)) & (instances == 0)
    _, patches = cv2.connectedComponents(is_loose.astype(np.uint8), connectivity=4)
    numbers = np.where(is_loose, patches + int(instances.max()), instances)
    check_limit(int(numbers.max()), MOST_INSTANCES, "lumps", photo.path, "Cut it into tiles.")
    return np.ascontiguousarray(turn_upright(numbers, photo.orientation), np.uint16)
