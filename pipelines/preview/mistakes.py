"""Finding the largest connected errors, on a model and on a photo."""

from collections.abc import Iterator, Mapping
from typing import Any

import cv2
import numpy as np
from scipy.spatial import KDTree
from skimage.measure import label as label_regions

from pipelines.files.geometry import Geometry
from pipelines.files.photos import Photo, turn_upright
from pipelines.preview.findings import Mistake, PhotoMistake
from pipelines.projection.graph import Graph
from pipelines.projection.surface import surface_of
from pipelines.scoring.matches import Match, matches

MOST_LISTED = 20
# A mistake's radius holds this share of it, so that a thin tail does not push the view away.
_SHOWN_SHARE = 0.9
# Wrong points are joined to this many of their nearest, where those are within so many spacings.
_NEIGHBOURS, _NEAR = 8, 2.5


def surface_mistakes(
    preview: Mapping[str, np.ndarray], origin: np.ndarray, given: np.ndarray, true: np.ndarray
) -> list[Mistake]:
    """From the arrays that `packing` writes, and two labels (N,) for each of their elements."""
    kinds, is_labelled = _kinds(given, true)
    wrong = np.flatnonzero(kinds)
    if not len(wrong):
        return []
    centres, areas, graph = _pieces(preview, wrong)
    is_alike = np.equal(*kinds[wrong][graph.edges])
    regions = Graph(graph.size, graph.edges[:, is_alike], graph.costs[is_alike]).components()
    mistakes = []
    for members, share in _largest(regions, areas[wrong] / areas[is_labelled].sum()):
        places = centres[members]
        spot = places[np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()]
        reach = np.quantile(np.linalg.norm(places - spot, axis=1), _SHOWN_SHARE)
        radius = max(reach, np.sqrt(areas[wrong[members]].sum()))
        kind = _describe(kinds[wrong[members[0]]])
        mistakes.append(Mistake(**kind, share=share, spot=(spot + origin).tolist(), radius=radius))
    return mistakes


def photo_mistakes(photo: Photo, given: np.ndarray, true: np.ndarray) -> list[PhotoMistake]:
    """From two label pictures (H, W) in the photo's stored frame, which may be reduced."""
    kinds, is_labelled = _kinds(given, true)
    rows, columns = np.nonzero(kinds)
    if not len(rows):
        return []
    regions = label_regions(kinds)[rows, columns] - 1
    depths = cv2.distanceTransform(np.pad(kinds > 0, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    stored_pixels = np.divide((photo.width, photo.height), kinds.shape[::-1])
    mistakes = []
    for members, share in _largest(regions, np.full(len(rows), 1 / is_labelled.sum())):
        # Its thickest place: the middle of a rim around the object would not lie on it.
        inmost = members[depths[rows[members], columns[members]].argmax()]
        row, column = rows[inmost], columns[inmost]
        apart = np.hypot(rows[members] - row, columns[members] - column)
        radius = np.quantile(apart, _SHOWN_SHARE) + 1
        mistakes.append(
            PhotoMistake(
                **_describe(kinds[row, column]),
                share=share,
                spot=(stored_pixels * (column + 0.5, row + 0.5)).tolist(),
                radius=radius * stored_pixels[0],
                photo=photo.name,
                upright=[*_upright(kinds.shape, row, column, photo), radius / max(kinds.shape)],
            )
        )
    return mistakes


def _kinds(given: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both classes in one number where they are at odds, else 0; and where either has a class."""
    found = matches(given, true)
    is_wrong = (found >= Match.MISSED) & (found <= Match.WRONG_CLASS)
    return (given.astype(np.uint16) << 8 | true) * is_wrong, is_wrong | (found == Match.CORRECT)


def _describe(kind: int) -> dict[str, Any]:
    given, true = divmod(int(kind), 256)
    match = Match(int(matches(np.array(given), np.array(true))))
    return {"match": match.name.lower(), "given": given, "true": true}


def _largest(regions: np.ndarray, shares: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """The members and the summed share of the largest of `regions` (N,), in order."""
    sums = np.bincount(regions, shares)
    for region in np.argsort(-sums, kind="stable")[:MOST_LISTED]:
        yield np.flatnonzero(regions == region), sums[region]


def _pieces(
    preview: Mapping[str, np.ndarray], wrong: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Graph]:
    """The centres (W, 3) of the `wrong` elements, all areas (N,), and the links among the wrong."""
    positions = preview["positions"].astype(np.float64)
    if "faces" in preview:
        surface = surface_of(Geometry(positions, preview["faces"]))
        is_wrong = np.isin(np.arange(len(surface.areas)), wrong)
        return surface.centres[wrong], surface.areas, surface.graph.within(is_wrong)
    centres, spacings = positions[wrong], preview["spacings"].astype(np.float64)
    distances, nearest = KDTree(centres).query(centres, _NEIGHBOURS + 1)
    starts, ranks = np.nonzero(distances < _NEAR * spacings[wrong, None])
    edges = np.array([starts, nearest[starts, ranks]])
    return centres, spacings**2, Graph(len(wrong), edges, np.ones(len(starts)))


def _upright(shape: tuple[int, ...], row: int, column: int, photo: Photo) -> list[float]:
    """Where a pixel's centre lies on the upright photo, as shares of its width and height."""
    across, down = np.broadcast_arrays(*np.ogrid[: shape[0], : shape[1]][::-1])
    across, down = (turn_upright(each, photo.orientation) for each in (across, down))
    # Along an upright row, one stored coordinate changes; down an upright column, the other.
    edges = (across[0] - column, down[:, 0] - row)
    edges = (down[0] - row, across[:, 0] - column) if photo.is_sideways else edges
    return [(np.abs(edge).argmin() + 0.5) / len(edge) for edge in edges]
