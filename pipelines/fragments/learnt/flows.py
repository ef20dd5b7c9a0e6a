"""Lumps as maps that a network can predict, and back.

Each cell says whether it is inside a lump, whether it is at that lump's rim, and which way the
lump's centre lies. Cells that lead to one centre are one lump, so touching lumps come apart and
no border is taken off their outlines.
"""

import cv2
import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array, csgraph
from scipy.special import expit

from pipelines.fragments.learnt.crops import UNKNOWN, rims_of
from pipelines.fragments.learnt.recipe import STRIDE

INSIDE, RIM, WAY = 0, 1, slice(2, 4)
MAPS = 4

# A lump of this many pixels has a weight of 1. Smaller ones weigh more, since each counts as one.
_USUAL_AREA = 500
_WEIGHTS = (0.5, 2.5)
# Cells that are less likely to be inside are not followed.
_FAINTEST = 0.15
# Cells take two to this power steps, which is the largest radius.
_DOUBLINGS = 9
# Two basins are one lump where their shared border is less likely than this to be a rim.
_SEAM = 0.3
# The share of the certainty at a lump's core that is left at its outline.
_OUTLINE = 0.58
# The least product of that certainty and of how well a lump's ways agree with its shape.
_LEAST_TRUST = 0.5
_FEWEST_CELLS = 6


def maps_of(lumps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A crop's instance map (H, W) -> its maps (MAPS, h, w), and each cell's weight (h, w)."""
    ids = lumps.clip(0)
    areas, ways = np.bincount(ids.ravel()).clip(1), _ways_to_centres(ids, STRIDE)
    inside = (ids > 0).astype(np.float32)
    shares = _by_cell(inside)
    layers = [_by_cell(inside * layer) / shares.clip(1e-3) for layer in (rims_of(lumps), *ways)]
    weights = np.sqrt(_USUAL_AREA / areas).clip(*_WEIGHTS).astype(np.float32)
    weights[0] = 1
    # Blurred, so that both sides of an outline weigh alike. Otherwise it would be pushed aside.
    spread = cv2.blur(cv2.dilate(weights[ids], np.ones((13, 13))), (5, 5))
    return np.stack([shares, *layers]), _by_cell(spread * (lumps != UNKNOWN))


def lumps_of(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Predicted maps (MAPS, h, w) -> an instance map (h, w), and each cell's margin (h, w)."""
    inside, rim = expit(logits[INSIDE]), expit(logits[RIM])
    lumps = _joined(_basins(logits[WAY], inside > _FAINTEST), rim)
    core = inside * (1 - rim)
    certainty = _ratios(lumps, core * inside, core)
    certainty[0] = 1
    # Measured against its own certainty, a doubtful lump is drawn as large as a sure one.
    margins = inside - _OUTLINE * certainty[lumps]
    lumps = _solid(lumps * (margins > 0))
    ways = _ways_to_centres(lumps, 1)
    agreement = _ratios(lumps, (ways * logits[WAY]).sum(axis=0), (ways**2).sum(axis=0))
    trust = certainty[: len(agreement)] * agreement
    return lumps * (trust >= _LEAST_TRUST)[lumps], np.abs(margins)


def _ways_to_centres(lumps: np.ndarray, cell: int) -> np.ndarray:
    """(2, H, W) x and y, of length 1 but within about a `cell` of the centre."""
    places = np.indices(lumps.shape, np.float32)[::-1]
    offsets = np.stack([_ratios(lumps, axis)[lumps] - axis for axis in places])
    return offsets / np.sqrt((offsets**2).sum(axis=0) + cell**2)


def _ratios(lumps: np.ndarray, above: np.ndarray, below: np.ndarray | None = None) -> np.ndarray:
    """By id, the sum of one map over that of another, or else over the area."""
    sums = np.bincount(lumps.ravel(), None if below is None else below.ravel())
    return (np.bincount(lumps.ravel(), above.ravel()) / (sums + 1e-6)).astype(np.float32)


def _by_cell(pixels: np.ndarray) -> np.ndarray:
    return cv2.resize(pixels, None, None, 1 / STRIDE, 1 / STRIDE, cv2.INTER_AREA)


def _basins(ways: np.ndarray, is_followed: np.ndarray) -> np.ndarray:
    """Ways (2, h, w) as x and y -> (h, w) ids of the places where the cells end up."""
    height, width = is_followed.shape
    steps = np.rint(1.3 * ways / (np.hypot(*ways) + 1e-6)).astype(np.int32) * is_followed
    rows = (np.arange(height)[:, None] + steps[1]).clip(0, height - 1)
    ends = following = (rows * width + (np.arange(width) + steps[0]).clip(0, width - 1)).ravel()
    for _ in range(_DOUBLINGS):
        ends = ends[ends]
    is_end = np.zeros(height * width, np.uint8)
    is_end[ends[is_followed.ravel()]] = is_end[following[ends[is_followed.ravel()]]] = 1
    sinks = cv2.connectedComponents(is_end.reshape(height, width))[1]
    return sinks.ravel()[ends].reshape(height, width) * is_followed


def _joined(basins: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """A long or bent lump has several basins, with no rim between them."""
    pairs, rims = [], []
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        meets = (basins[here] != basins[there]) & (basins[here] > 0) & (basins[there] > 0)
        pairs.append(np.sort([basins[here][meets], basins[there][meets]], axis=0))
        rims.append(np.maximum(rim[here][meets], rim[there][meets]))
    shape = (basins.max() + 1,) * 2
    # The entries of one pair add up, to less than nothing where their mean is below the limit.
    excess = coo_array((np.concatenate(rims) - _SEAM, np.concatenate(pairs, axis=1)), shape).tocsr()
    return csgraph.connected_components(excess < 0, directed=False)[1][basins]


def _solid(lumps: np.ndarray) -> np.ndarray:
    """Each lump's largest piece, with its empty holes filled."""
    solid = np.zeros_like(lumps)
    for number, window in enumerate(ndimage.find_objects(lumps), 1):
        if window and np.count_nonzero(own := lumps[window] == number) >= _FEWEST_CELLS:
            rings = cv2.findContours(own.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
            filled = cv2.fillPoly(np.zeros(own.shape, np.uint8), [max(rings[0], key=len)], 1)
            solid[window][filled.view(bool) & (own | (lumps[window] == 0))] = number
    return solid
