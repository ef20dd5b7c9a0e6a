"""Leaving out the room around a turntable.

Structure from motion assumes one rigid scene. On a turntable there are two, and the room's matches
say that the camera never moved. The room gives itself away in photos that were taken well apart:
the object has turned, and the edges of the frame still look the same, even from a hand-held camera.
"""

from collections.abc import Callable, Iterable

import cv2
import numpy as np
from scipy.spatial import KDTree

from pipelines.capture.solve_features import Features, Pair, match

# How many photos apart the probes are: far enough for a clear turn, and mostly in the same ring.
_STRIDES = (3, 7)
_FIRST_PROBES = 8
_LEAST_MATCHES = 20
# These are shares of the photo's longer side: how far a hand-held camera's view wanders, how
# closely one shift, turn and zoom then explains the room, and how far around a still feature
# others are taken for the room too.
_WANDER, _PARALLAX, _REACH = 0.15, 0.006, 0.02
# A small patch of the object also moves as one; the room's matches lie this far from their centre.
_LEAST_SPREAD = 0.15
# The object is within this share of the frame's sides from the middle, and the room mostly is not.
_MIDDLE = 0.25


def without_still_room(features: list[Features], each: Callable[..., Iterable]) -> list[Features]:
    """The same features unless a room stands still in them. `each` is a `map`."""
    count = len(features)
    probes = [(a, a + stride) for a in range(count) for stride in _STRIDES if a + stride < count]

    def probe(pair: Pair) -> np.ndarray:
        return _still_matches(features[pair[0]], features[pair[1]])

    first = probes[:: max(1, len(probes) // _FIRST_PROBES)]
    if sum(len(still) > 0 for still in each(probe, first)) <= len(first) / 3:
        return features
    in_room = [np.zeros(len(one.pixels), dtype=bool) for one in features]
    for (a, b), still in zip(probes, each(probe, probes), strict=True):
        in_room[a][still[:, 0]] = in_room[b][still[:, 1]] = True
    return [_away_from(one, still) for one, still in zip(features, in_room, strict=True)]


def _still_matches(first: Features, second: Features) -> np.ndarray:
    """(M, 2): the matches that hardly move, if they surround a middle that does."""
    matches, side = match(first, second), max(first.size)
    ours, theirs = first.pixels[matches[:, 0]], second.pixels[matches[:, 1]]
    near = np.flatnonzero(np.linalg.norm(ours - theirs, axis=1) < _WANDER * side)
    if len(near) < _LEAST_MATCHES:
        return matches[:0]
    _, fits = cv2.estimateAffinePartial2D(
        ours[near], theirs[near], ransacReprojThreshold=_PARALLAX * side
    )
    still = near[fits[:, 0] > 0]
    if len(still) < _LEAST_MATCHES or _spread(ours[still]) < _LEAST_SPREAD * side:
        return matches[:0]
    # A relief that is photographed from the front hardly moves either, but it fills the middle.
    is_room = _in_middle(ours[still], first).mean() < _in_middle(first.pixels, first).mean() / 2
    return matches[still] if is_room else matches[:0]


def _spread(pixels: np.ndarray) -> float:
    return float(np.median(np.linalg.norm(pixels - pixels.mean(axis=0), axis=1)))


def _in_middle(pixels: np.ndarray, features: Features) -> np.ndarray:
    return np.linalg.norm(pixels / features.size - 0.5, axis=1) < _MIDDLE


def _away_from(features: Features, still: np.ndarray) -> Features:
    distances, _ = KDTree(features.pixels[still]).query(features.pixels)
    return features.select(distances > _REACH * max(features.size))
