"""Carrying labels to what no labelled photo sees, patch by patch."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from pipelines.projection.canvas import Canvas

# A cut across a flat surface costs as much as a strip of sure labels this wide. Like the next
# length, it is a share of the radius of what is labelled.
_SMOOTHING = 0.03
# Patches are alike where they differ by less than this distance, or this logarithm of a colour.
_ALIKE_DISTANCE = 0.3
_ALIKE_COLOUR = 0.25
_LIKENESSES = 8
# As a share of the strongest verdict.
_WELL_SEEN = 0.4
# How much likeness counts beside a label.
_LIKENESS_WEIGHT = 0.1
# With this share of background among the labels, the model holds the object's surroundings too.
_BACKDROP_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Filling:
    columns: np.ndarray  # (N,) each element's column of the verdicts
    # (N,) 0..1: how far look-alikes and neighbours speak for another class.
    dispute: np.ndarray


def fill(canvas: Canvas, verdicts: np.ndarray, is_part: np.ndarray) -> Filling:
    """Label every patch from `verdicts` (N, C), each 0..1, of which some are positive.

    Borders run along creases and changes of colour. `is_part` (C,) is false for the background.
    """
    verdicts, centres = canvas.patch_means(verdicts), canvas.patch_means(canvas.surface.centres)
    areas = np.bincount(canvas.patches, canvas.surface.areas)
    radius = _radius(centres, areas * (verdicts[:, is_part].sum(axis=1) + 1e-12)) + canvas.spacing
    shades = np.log(canvas.patch_means(canvas.colours) + 20)
    features = np.hstack([centres / (_ALIKE_DISTANCE * radius), shades / _ALIKE_COLOUR])
    likeness = _likeness(features, verdicts)
    if _BACKDROP_SHARE * (areas @ verdicts).sum() < (areas @ verdicts[:, ~is_part]).sum():
        likeness[_is_remote(centres, verdicts, is_part, radius)] = ~is_part
    gains = (verdicts + _LIKENESS_WEIGHT * likeness) * areas[:, None] / (_SMOOTHING * radius)
    prices = canvas.patch_prices
    columns = prices.label(gains)
    dispute = 1 - likeness[np.arange(len(columns)), columns]
    dispute = np.maximum(dispute, prices.border(columns))
    return Filling(columns[canvas.patches], dispute[canvas.patches])


def _radius(centres: np.ndarray, weights: np.ndarray) -> float:
    offsets = centres - np.average(centres, axis=0, weights=weights)
    return 1.4 * float(np.sqrt(np.average((offsets**2).sum(axis=1), weights=weights)))


def _is_remote(
    centres: np.ndarray, verdicts: np.ndarray, is_part: np.ndarray, radius: float
) -> np.ndarray:
    """(P,) what is far from every labelled part and nearer to background, whatever its colour."""
    claims = verdicts[:, is_part].sum(axis=1)
    to_part, to_background = (
        KDTree(centres[chosen]).query(centres)[0]
        for chosen in (claims >= _WELL_SEEN * claims.max(), verdicts.sum(axis=1) > 2 * claims)
    )
    return to_part > np.maximum(radius, to_background)


def _likeness(features: np.ndarray, verdicts: np.ndarray) -> np.ndarray:
    """(P, C) the classes of the well-seen patches that are most like each, summing to 1."""
    strength = verdicts.max(axis=1)
    known = np.flatnonzero(strength >= _WELL_SEEN * strength.max())
    ranks = np.arange(1, min(_LIKENESSES, len(known)) + 1)
    distances, nearest = KDTree(features[known]).query(features, ranks, eps=0.5)
    shares = np.einsum("pk,pkc->pc", 1 / (0.1 + distances**2), verdicts[known[nearest]])
    return shares / shares.sum(axis=1, keepdims=True)
