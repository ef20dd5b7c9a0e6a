"""Lengths by back-projection, times k: a reference's true length over its estimated one."""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.units import METRES
from pipelines.measure.depth.maps import DepthMap
from pipelines.measure.depth.windows import Sampler, Window
from pipelines.measure.geometry.scene import Lens
from pipelines.measure.markup import Markup, Reference, Segment
from pipelines.measure.optics import Optics
from pipelines.measure.sizes import COVERAGE_FACTOR, Reading, pixels_of, size_of, variance_from
from pipelines.measure.spec import DepthSettings

# The paper's, across the longer side of a photo whose focal length is unknown.
_FIELD_OF_VIEW = math.radians(45)
# Standard deviations, as shares: of that guess, of EXIF's focal length, and of a k from elsewhere.
_GUESSED_FOCAL_ERROR, _EXIF_FOCAL_ERROR, _REUSED_K_ERROR = 0.35, 0.025, 0.01
# Inverse depth has an unknown zero. These are tried for the farthest point's height above it, as
# factors on its value; the middle one takes the map's own zero. Their prior is Student's.
_RAISES = np.exp(np.linspace(-2.5, 2.5, 501))
_RAISE_SPREAD, _RAISE_FREEDOM = 0.3, 4


@dataclass(frozen=True)
class DepthSolution:
    markup: Markup
    sampler: Sampler
    optics: Optics
    # (S,) each: the zeros that inverse depth may have, their chances, and k for each in metres.
    shifts: np.ndarray
    chances: np.ndarray
    factors: np.ndarray
    factor_error: float  # As a share.

    @property
    def k(self) -> float:
        return float(self.factors[self.chances.argmax()])

    @property
    def shift(self) -> float:
        return float(self.shifts[self.chances.argmax()])

    def without_k(self, mark: Segment) -> float:
        """With the map's depth taken as metres."""
        return self.measure(mark).value / self.k ** (1 + mark.is_area)

    def measure(self, mark: Segment) -> Reading:
        windows, power = [self.sampler.window(p) for p in pixels_of(mark)], 1 + mark.is_area
        scales = (self.factors / METRES[self.markup.unit]) ** power
        sizes, best = (
            scales * size_of(_points(windows, self.shifts), mark.is_area),
            self.chances.argmax(),
        )
        variance = self.chances @ (sizes - sizes[best]) ** 2
        variance += scales[best] ** 2 * self.own_variance(windows, self.shift, mark.is_area)
        variance += (power * self.factor_error * sizes[best]) ** 2
        return Reading.around(float(sizes[best]), math.sqrt(variance))

    def own_variance(self, windows: list[Window], shift: float, is_area: bool = False) -> float:
        """From the clicks, each point's depth and the focal length, before k."""
        points, sampler = _points(windows, np.array([shift]))[0], self.sampler
        slips = np.eye(3)[:2, None] * points[:, 2:] * self.markup.click_px / sampler.lens.focal
        rough = [window.spread / (window.values.mean() - shift) for window in windows]
        depths = points * np.hypot(sampler.depth.error, rough)[:, None]
        zoom = points * [1, 1, 0] * _focal_error(self.optics)
        zoomed = size_of(points + zoom, is_area) - size_of(points, is_area)
        return variance_from(points, np.concatenate([slips, depths[None]]), is_area) + zoomed**2

    def camera_facts(self) -> dict[str, Any]:
        lens = self.sampler.lens
        return {
            "focal_px": lens.focal,
            "focal_source": self.optics.source or "assumed",
            "principal_point": lens.centre.tolist(),
        }

    def points_on_edges(self) -> list[str]:
        """The marks that have an end which is itself an outlier of its window."""
        return [
            name
            for name, mark in zip(self.markup.titles, self.markup.marks, strict=True)
            if any(self.sampler.window(np.array(point)).is_on_edge for point in mark.points)
        ]


def solve(
    markup: Markup, optics: Optics, depth: DepthMap, settings: DepthSettings
) -> DepthSolution:
    size = optics.width, optics.height
    focal = optics.focal or max(size) / 2 / math.tan(_FIELD_OF_VIEW / 2)
    lens = Lens(focal, np.array(optics.centre or np.divide(size, 2)))
    depth = replace(depth, error=settings.depth_error or depth.error)
    sampler = Sampler(depth, lens, size, settings.window, settings.z_limit)
    shifts, chances = _possible_shifts(sampler, markup)
    factors = np.full(len(shifts), settings.k or 1)
    # A network's scale drifts from photo to photo, about as much as its depths do in one.
    drift = math.hypot(_REUSED_K_ERROR, depth.error)
    unscaled = DepthSolution(markup, sampler, optics, shifts, chances, factors, drift)
    return unscaled if settings.k else _scaled(unscaled)


def _scaled(unscaled: DepthSolution) -> DepthSolution:
    """k for each shift. Where several lengths are known, the shift that makes them agree wins."""
    markup, logs, variances = unscaled.markup, [], []
    for reference in markup.references:
        windows = [unscaled.sampler.window(np.array(point)) for point in reference.points]
        for ends, true in _known_spans(reference, windows):
            estimates = size_of(_points(ends, unscaled.shifts))
            logs.append(np.log(true * METRES[markup.unit] / estimates))
            stated = (reference.tolerance or 0) / COVERAGE_FACTOR / true
            own = (
                unscaled.own_variance(ends, unscaled.shift)
                / estimates[unscaled.chances.argmax()] ** 2
            )
            variances.append(own + stated**2)
    weights = 1 / np.array(variances)
    means = weights @ logs / weights.sum()
    merits = np.log(unscaled.chances) - weights @ (logs - means) ** 2 / 2
    chances = np.exp(merits - merits.max())
    # A rectangle's six spans share four corners, and so count for about two.
    error = math.sqrt(len(weights) / sum(len(r.sides) for r in markup.references) / weights.sum())
    return replace(
        unscaled, chances=chances / chances.sum(), factors=np.exp(means), factor_error=error
    )


def _known_spans(reference: Reference, windows: list[Window]) -> list[tuple[list[Window], float]]:
    if reference.length:
        return [(windows, reference.length)]
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * reference.sides
    return [
        ([windows[a], windows[b]], math.dist(corners[a], corners[b]))
        for a, b in combinations(range(4), 2)
    ]


def _possible_shifts(sampler: Sampler, markup: Markup) -> tuple[np.ndarray, np.ndarray]:
    if not sampler.depth.is_inverse or not markup.marks:
        return np.zeros(1), np.ones(1)
    points = np.array([point for mark in markup.marks for point in mark.points])
    farthest = min(sampler.window(point).values.min() for point in points)
    if farthest <= 0:
        raise InputError(
            "A point lies where the depth is infinite.", mend="Move it onto the building."
        )
    spreads = (np.log(_RAISES) / _RAISE_SPREAD) ** 2
    chances = (1 + spreads / _RAISE_FREEDOM) ** (-(_RAISE_FREEDOM + 1) / 2)
    return farthest * (1 - _RAISES), chances / chances.sum()


def _points(windows: list[Window], shifts: np.ndarray) -> np.ndarray:
    """(S, N, 3)."""
    return np.stack([window.points(shifts) for window in windows], axis=1)


def _focal_error(optics: Optics) -> float:
    if not optics.focal:
        return _GUESSED_FOCAL_ERROR
    return 0 if optics.is_focal_exact else _EXIF_FOCAL_ERROR
