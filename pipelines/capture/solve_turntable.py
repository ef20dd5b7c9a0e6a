"""Following the object where it moves against its surroundings.

Structure from motion assumes one rigid scene. On a turntable there are two, and the room's matches
say that the camera never moved. Where an object is turned over, the table's matches put it into the
cloud twice. Both show in the same way: two photos agree at their edges and differ in the middle.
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
# Matches with a lower `Features.centrality` are of the surroundings, and not of the object.
_LEAST_CENTRALITY = 0.4
# The object was moved if there are this many telltale pairs for each photo.
_TELLTALES = 0.2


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


def pairs_of_the_object(features: list[Features], matches: dict[Pair, np.ndarray]) -> list[Pair]:
    """The pairs to solve with, given each one's verified matches (M, 2).

    Surroundings steady a solve, so pairs that share nothing else are left out only when photos
    from nearly one viewpoint show that the object has not stayed where it was.
    """
    matched = [pair for pair, found in matches.items() if len(found)]
    central, telltales = [], 0
    for a, b in matched:
        ours, theirs = matches[a, b].T
        moves = np.linalg.norm(features[a].pixels[ours] - features[b].pixels[theirs], axis=1)
        centralities = features[a].centrality(ours), features[b].centrality(theirs)
        if min(centralities) >= _LEAST_CENTRALITY:
            central.append((a, b))
        elif max(centralities) < _LEAST_CENTRALITY / 2 and len(ours) >= 2 * _LEAST_MATCHES:
            telltales += bool(np.median(moves) < _WANDER * max(features[a].size))
    return central if telltales > _TELLTALES * len(features) else matched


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
    is_room = first.centrality(matches[still, 0]) < _LEAST_CENTRALITY
    return matches[still] if is_room else matches[:0]


def _spread(pixels: np.ndarray) -> float:
    return float(np.median(np.linalg.norm(pixels - pixels.mean(axis=0), axis=1)))


def _away_from(features: Features, still: np.ndarray) -> Features:
    distances, _ = KDTree(features.pixels[still]).query(features.pixels)
    return features.select(distances > _REACH * max(features.size))
