"""A result's labels held against a reference: scores, the largest errors, and what to draw."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, attrgetter
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from pipelines.exchange.label_set import resized
from pipelines.files.labels import Labels
from pipelines.files.photos import Photo
from pipelines.preview.findings import Agreement, Findings, PhotoMistake, PhotoScore
from pipelines.preview.maps import write_map
from pipelines.preview.mistakes import MOST_LISTED, photo_mistakes, surface_mistakes
from pipelines.preview.packing import unpack
from pipelines.scoring.overlap import Confusion, confusion, mean

# Photos are scored whole, but drawn, and searched for errors, at this many pixels across.
_DRAWN_SIDE = 1800


@dataclass(frozen=True, eq=False)
class SurfacePair:
    given: np.ndarray  # (N,)
    true: np.ndarray  # (N,)
    # The viewer's file, and the element (M,) that each of its own stands for.
    preview: Path
    sources: np.ndarray


def compare(
    classes: Sequence[str],
    surface: SurfacePair | None,
    photos: Iterable[tuple[Photo, np.ndarray, np.ndarray]],
    maps: ZipFile,
) -> Findings:
    """Each photo comes with its given and its true labels. What to draw is written into `maps`."""
    on_surface = []
    if surface:
        drawn = [surface.given[surface.sources], surface.true[surface.sources]]
        write_map(maps, None, *drawn)
        arrays, description = unpack(surface.preview)
        on_surface = surface_mistakes(arrays, np.array(description["origin"]), *drawn)

    confusions: dict[str, Confusion] = {}
    on_photos: list[PhotoMistake] = []
    for photo, given, true in photos:
        confusions[photo.name] = confusion(given, true)
        drawn = [resized(Labels(each), _drawn_size(photo)).classes for each in (given, true)]
        write_map(maps, photo.name, *drawn)
        on_photos += photo_mistakes(photo, *drawn)

    scores = [PhotoScore(name=n, iou=_known(c.foreground.iou)) for n, c in confusions.items()]
    return Findings(
        classes=list(classes),
        surface=_agreement([confusion(surface.given, surface.true)], len(classes))
        if surface
        else None,
        surface_mistakes=on_surface,
        photos=_agreement(list(confusions.values()), len(classes)) if confusions else None,
        photo_scores=sorted(scores, key=lambda score: math.inf if score.iou is None else score.iou),
        photo_mistakes=sorted(on_photos, key=lambda mistake: -mistake.share)[:MOST_LISTED],
    )


def _agreement(confusions: Sequence[Confusion], class_count: int) -> Agreement:
    def average(score: str) -> float | None:
        return _known(mean(map(attrgetter(score), confusions)))

    pooled = reduce(add, confusions)
    matrix = pooled.padded(max(class_count, len(pooled.matrix))).matrix.astype(np.int64)
    return Agreement(
        iou=average("foreground.iou"),
        precision=average("foreground.precision"),
        recall=average("foreground.recall"),
        accuracy=average("accuracy"),
        macro_f1=average("macro_f1"),
        mean_iou=average("mean_iou"),
        counts={
            "background": matrix[0, 0],
            "correct": matrix[1:, 1:].trace(),
            "missed": matrix[1:, 0].sum(),
            "excess": matrix[0, 1:].sum(),
            "wrong_class": matrix[1:, 1:].sum() - matrix[1:, 1:].trace(),
            "not_scored": int(pooled.unscored.sum()),
        },
        confusion=matrix.tolist(),
    )


def _known(score: float) -> float | None:
    return None if math.isnan(score) else score


def _drawn_size(photo: Photo) -> tuple[int, int]:
    scale = min(1, _DRAWN_SIDE / max(photo.width, photo.height))
    return math.ceil(photo.width * scale), math.ceil(photo.height * scale)
