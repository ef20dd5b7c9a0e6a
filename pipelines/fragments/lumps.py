"""Each lump's dimensions, measured on the plane."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.fragments.plane import Plane, strips_of
from pipelines.fragments.records import Lump
from pipelines.fragments.spec import Sizing
from pipelines.scoring.sizes import equivalent_diameter

# A lump that barely fits into the view would otherwise outweigh all the others.
MOST_STOOD_FOR = 10


@dataclass(frozen=True, eq=False)
class Lumps:
    """Those of one photo (N,), in the order of their numbers."""

    numbers: np.ndarray
    boxes: np.ndarray  # (N, 4): x, y, width and height in pixels
    lengths: np.ndarray
    widths: np.ndarray
    areas: np.ndarray
    grades: np.ndarray  # from 1 to 5
    is_cut: np.ndarray
    is_oversize: np.ndarray
    # How many lumps each stands for in a distribution: none if it is cut, and else one over the
    # chance that one of its shape is whole (Miles and Lantuéjoul), since edges cut large ones more.
    stands_for: np.ndarray
    area_in_view: float

    @property
    def diameters(self) -> np.ndarray:
        return equivalent_diameter(self.areas)

    def records(self, most: int | None = None) -> list[Lump]:
        """The longest first, and so the oversize ones."""
        chosen = np.argsort(-self.lengths, kind="stable")[:most]
        measures = (self.boxes, self.lengths, self.widths, self.areas, self.diameters)
        columns = (*measures, self.grades, self.is_cut, self.is_oversize)
        rows = zip(*(column[chosen].tolist() for column in columns), strict=True)
        return [Lump(**dict(zip(Lump.model_fields, row, strict=True))) for row in rows]


def measure_lumps(outlined: np.ndarray, plane: Plane, sizing: Sizing) -> Lumps:
    """`outlined` (H, W) holds each lump's number, and 0 elsewhere and outside the plane's view."""
    owners, rows, starts, ends = strips_of(outlined)
    numbers, firsts = np.unique(owners, return_index=True)
    low = np.minimum.reduceat(np.c_[starts, rows], firsts)
    high = np.maximum.reduceat(np.c_[ends, rows + 1], firsts)
    rims = plane.place(_strip_rims(rows, starts, ends).reshape(-1, 2)).astype(np.float32)
    hulls = [cv2.convexHull(rim)[:, 0] for rim in np.split(rims, 6 * firsts)[1:]]
    lengths, widths = np.reshape([_calipers(hull) for hull in hulls], (-1, 2)).T
    is_cut = np.isin(numbers, outlined[plane.rim])
    stands_for = [
        0 if cut else 1 / max(plane.room_for(hull), 1 / MOST_STOOD_FOR)
        for hull, cut in zip(hulls, is_cut, strict=True)
    ]
    return Lumps(
        numbers=numbers,
        boxes=np.c_[low, high - low],
        lengths=lengths,
        widths=widths,
        areas=np.add.reduceat(plane.strip_areas(rows, starts, ends), firsts),
        grades=np.digitize(lengths, sizing.grade_limits, right=True) + 1,
        is_cut=is_cut,
        is_oversize=lengths > (sizing.oversize_limit or np.inf),
        stands_for=np.array(stands_for, float),
        area_in_view=plane.area,
    )


def _strip_rims(rows: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(N, 6, 2): the middles of the end pixels' outer edges. Corners would swell round lumps."""
    x = np.c_[starts, ends][:, [0, 0, 0, 1, 1, 1]] + np.array([0, 0.5, 0.5, -0.5, -0.5, 0])
    return np.stack([x, rows[:, None] + np.array([0.5, 0, 1, 0, 1, 0.5])], axis=2)


def _calipers(hull: np.ndarray) -> tuple[float, float]:
    """The widest and the narrowest gap that a convex outline (K, 2) fills: Feret's diameters."""
    points = hull[:, 0] + 1j * hull[:, 1]
    spans = points - points[:, None]
    sides = np.append(spans.diagonal(1), spans[-1, 0])
    # The narrowest gap has one jaw along a side.
    depths = np.abs((spans * (sides.conj() / np.abs(sides))[:, None]).imag).max(axis=1)
    return float(np.abs(spans).max()), float(depths.min())
