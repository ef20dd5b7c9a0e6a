"""A result's scores on its surface and in its photos."""

from functools import partial, reduce
from operator import add

import numpy as np

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.masks import find_masks, read_mask
from pipelines.projection.threads import in_threads
from pipelines.reporting.labelling.details import Counts, Details
from pipelines.reporting.labelling.pairing import Pairing, pair
from pipelines.reporting.scheme import Case, Scores
from pipelines.reporting.schemes import BY_AREA
from pipelines.reporting.truth import hash_truth, lacking
from pipelines.scoring.boundary import boundary_f
from pipelines.scoring.intervals import mean_interval
from pipelines.scoring.overlap import Confusion, confusion, overlap

# Two people, or a person and a method, never agree this closely; a mask and its copy do.
_SAME_IOU = 0.9995


def score_isolation(case: Case, progress: Progress) -> Scores:
    return _score(case, pair(case, is_object=True), progress)


def score_parts(case: Case, progress: Progress) -> Scores:
    return _score(case, pair(case, is_object=False), progress)


def _score(case: Case, pairing: Pairing, progress: Progress) -> Scores:
    for warning in pairing.truth.warnings:
        progress.warn(warning)
    details = Details(classes=list(pairing.result.classes))
    values = _score_surface(pairing, details)
    _score_photos(pairing, details, progress)
    keys = next(iter(details.photos.values()), ())
    means = {key: mean_interval(photo[key] for photo in details.photos.values()) for key in keys}
    values |= {key: mean.value for key, mean in means.items()}
    _check_comparable(case, details)
    hashes = hash_truth(case, pairing.truth.files)
    is_input = not set(hashes.values()).isdisjoint(pairing.record["inputs"].values())
    return Scores(
        values=values,
        intervals={key: (mean.low, mean.high) for key, mean in means.items() if mean.count > 1},
        details=details.model_dump(),
        truth=hashes,
        was_given=is_input or _has_true_masks(pairing),
        gaps=_gaps(pairing),
    )


def _check_comparable(case: Case, details: Details) -> None:
    counts = [one.confusion() for one in (details.surface, details.pixels) if one]
    if not any(one.present for one in counts):
        raise InputError(
            "This truth has no labels for the result's surface or for any of its photos.",
            file=case.truth,
            mend="Give the truth of the same capture, with each mask named like its photo.",
        )
    matrix = reduce(add, counts).matrix
    given, true = (
        [details.classes[value] for value in np.flatnonzero(matrix.sum(axis)) if value]
        for axis in (0, 1)
    )
    if given and true and set(given).isdisjoint(true):
        raise InputError(
            f"The truth's classes ({some(true)}) are none of the result's ({some(given)}).",
            file=case.truth,
            mend="Classes are matched by name, so name them alike.",
        )


def _score_surface(pairing: Pairing, details: Details) -> dict[str, float]:
    if (labels := pairing.surface()) is None:
        return {}
    measure = _object_values if pairing.is_object else _class_values
    by_count = confusion(*labels)
    details.surface, values = Counts.of(by_count), measure(by_count)
    geometry = pairing.capture and pairing.capture.geometry
    if geometry and geometry.faces is not None:
        pairing.truth.check_surface(geometry.element_count)
        first, second, third = geometry.vertices[geometry.faces.T]
        areas = np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2
        by_area = confusion(*labels, areas)
        values |= {BY_AREA + key: value for key, value in measure(by_area).items()}
    return values


def _object_values(counts: Confusion) -> dict[str, float]:
    found = counts.foreground
    return {
        "iou": found.iou,
        "precision": found.precision,
        "recall": found.recall,
        "f1": found.f1,
        "accuracy": counts.accuracy,
        "wrongly_deleted": counts.wrongly_deleted,
        "remaining": counts.remaining,
    }


def _class_values(counts: Confusion) -> dict[str, float]:
    return {
        "accuracy": counts.accuracy,
        "macro_f1": counts.macro_f1,
        "mean_iou": counts.mean_iou,
        "mean_precision": counts.mean_precision,
        "mean_accuracy": counts.mean_accuracy,
    }


def _score_photos(pairing: Pairing, details: Details, progress: Progress) -> None:
    names, counts = list(pairing.photo_names), []
    scored = in_threads(partial(_score_photo, pairing), names)
    for name, (pixels, values) in zip(progress.each(names), scored, strict=True):
        details.photos[name] = values
        counts.append(pixels)
    if counts:
        details.pixels = Counts.of(reduce(add, counts))


def _score_photo(pairing: Pairing, name: str) -> tuple[Confusion, dict[str, float]]:
    masks = pairing.photo(name)
    pixels = confusion(*masks)
    found = pixels.foreground
    return pixels, {
        "photo_iou": found.iou,
        "photo_precision": found.precision,
        "photo_recall": found.recall,
        "photo_accuracy": pixels.mean_accuracy,
        "photo_boundary_f": boundary_f(*masks),
    }


def _has_true_masks(pairing: Pairing) -> bool:
    """Whether masks that an isolation was given hold the same as the truth, in whatever format."""
    folder, capture = pairing.record["settings"].get("masks"), pairing.capture
    if not (pairing.is_object and capture and folder and (capture.root / folder).is_dir()):
        return False
    photos = [photo for photo in capture.photos if photo.name in pairing.photo_names]
    given = find_masks(capture.root / folder, capture.photos)
    return any(
        overlap(read_mask(given[photo.name], photo), pairing.photo(photo.name)[1]).iou > _SAME_IOU
        for photo in photos
        if photo.name in given
    )


def _gaps(pairing: Pairing) -> list[str]:
    unanswered = [name for name in pairing.truth.photos if name not in pairing.photo_names]
    gaps = lacking("mask", "labelled photo", [*unanswered, *pairing.truth.unmatched])
    if pairing.truth.surface and pairing.surface() is None:
        gaps.append("The truth labels a surface that the result does not.")
    return gaps
