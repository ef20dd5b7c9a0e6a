"""Objects as polygons, in pixels, with the first pixel's corner at (0, 0).

They are filled as pycocotools fills them: a pixel is inside where its centre is, by the even-odd
rule.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from pipelines.core.errors import InputError
from pipelines.exchange.formats import coco_rle
from pipelines.exchange.found import Size
from pipelines.exchange.regions import Region

# How far a corner may lie outside its photo, in photo sizes. Filling takes memory by the length.
_MOST_OVERHANG = 2


def fill(polygons: Sequence[np.ndarray], size: Size) -> Region:
    """The union of polygons, each (K, 2) as x and y."""
    polygons = [polygon for polygon in polygons if len(polygon) >= 3]
    corners = np.concatenate([*polygons, np.empty((0, 2))])
    if not (np.abs(corners / size - 0.5) <= 0.5 + _MOST_OVERHANG).all():
        raise InputError("An outline lies far outside its photo.", mend="Export the labels again.")
    low = np.floor(corners.min(axis=0, initial=np.inf)).clip(0, size)
    high = np.ceil(corners.max(axis=0, initial=0)).clip(0, size)
    width, height = (high - low).astype(int).tolist()
    if width <= 0 or height <= 0:
        return Region(np.zeros((0, 0), bool))
    flat = [(polygon - low).ravel().tolist() for polygon in polygons]
    inner = coco_rle.decode(
        coco_mask.merge(coco_mask.frPyObjects(flat, height, width)), (width, height)
    )
    return replace(inner, left=inner.left + int(low[0]), top=inner.top + int(low[1]))


def outlines(region: Region) -> list[np.ndarray]:
    """One polygon (K, 2) int for each piece, along its pixels' edges, which `fill` undoes exactly.

    Neither COCO nor YOLO knows holes, so each is joined to the outside by a slit of no width.
    """
    # At twice the size, the centres of the outermost pixels lie next to the corners that we want.
    doubled = cv2.resize(region.mask.view(np.uint8), None, None, 2, 2, cv2.INTER_NEAREST)
    contours, tree = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    pieces: dict[int, list[np.ndarray]] = {}
    for index, contour in enumerate(contours):
        ring = (contour[:, 0] + 1) // 2 + (region.left, region.top)
        ring = ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)]
        if (parent := tree[0, index, 3]) < 0:
            pieces.setdefault(index, []).insert(0, ring)
        else:
            pieces.setdefault(parent, []).append(ring)
    return [joined(rings) for rings in pieces.values()]


def joined(rings: Sequence[np.ndarray]) -> np.ndarray:
    """One polygon that fills like all of `rings`: it visits each from the first, and returns."""
    first, *others = rings
    if not others:
        return first
    from scipy.spatial import KDTree

    tree, detours = KDTree(first), []
    for ring in others:
        distances, nearest = tree.query(ring)
        entry = distances.argmin()
        detours.append((nearest[entry], np.roll(ring, -entry, axis=0)))
    path, reached = [], 0
    for corner, ring in sorted(detours, key=lambda detour: detour[0]):
        path += [first[reached : corner + 1], ring, ring[:1]]
        reached = corner
    return np.concatenate([*path, first[reached:]])
