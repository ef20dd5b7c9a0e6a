"""Do the poses fit the geometry, and in which of the frames that it may have been exported in?

The photos decide: where both fit, neighbouring photos show the same thing at each point of the
surface. Only a few small photos are read, and no more of them than it takes to be sure.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import cv2
import numpy as np

from pipelines.capture.capture import Capture, View
from pipelines.capture.frames import AS_IT_IS, Frame
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.projection.alignment_patches import Comparison, Picture
from pipelines.projection.framing import aim_point, spread_views
from pipelines.projection.visibility import Scene

Verdict = Literal["fits", "loose", "unknown", "misfit", "unseen"]

_PHOTO_SIDE = 400
_MOST_PAIRS = 6
# Degrees between the photos of a pair: enough to tell depths apart, and still alike.
_BEST_ANGLE = 20
# Past this angle, right poses agree only half as well.
_WIDE_ANGLE = 50
# A mesh with more faces is thinned to a cloud of this many points, as any cloud is.
_MOST_FACES, _MOST_POINTS = 400_000, 40_000

# Sound captures agree at 0.4 to 0.95, and geometry in a wrong frame at under 0.15.
_FITS, _MISFIT = 0.35, 0.17
# Less than this many patches in a pair, on average, are no evidence.
_FEW_PATCHES = 2.0
# How much better a less likely frame has to be.
_CLEAR_LEAD = 0.1
# Re-aiming must bring the agreement this high, and add this much to what a change of depth does.
_AFTER_SLIP, _GAIN_FROM_SLIP = 0.25, 0.15
# Geometry that is this many times larger or smaller than the cameras' path is in other units.
_OTHER_UNITS = 30

_MESSAGES: dict[Verdict, str] = {
    "fits": "The photos agree with the geometry.",
    "loose": "The photos agree only loosely with the geometry: the poses are imprecise, or the "
    "geometry was moved after they were solved.",
    "unknown": "The photos share too little detail to check the poses against the geometry.",
    "misfit": "The camera poses do not fit the geometry: it was turned, moved or scaled after "
    "they were solved, or it is of another object.",
    "unseen": "The camera poses do not fit the geometry: it lies outside the photos, so it was "
    "exported in another coordinate frame, or at another scale.",
}
_MEND = (
    "Export the cameras and the geometry from the same project, with the same coordinate system, "
    "up axis and scale, or give the transform between them. If you know that they fit, turn "
    "the check of the poses off."
)


@dataclass(frozen=True)
class Fit:
    frame: Frame
    verdict: Verdict
    # From 0 to 1: the share of the surface on which neighbouring photos agree. None if unknown.
    agreement: float | None
    message: str
    # The fit is loose, and neither imprecise poses nor few photos explain that.
    may_be_moved: bool = False

    @property
    def problem(self) -> InputError | None:
        refused = self.verdict in ("misfit", "unseen")
        return InputError(self.message, mend=_MEND) if refused else None

    def moved(self, views: Sequence[View]) -> list[View]:
        """The views with their cameras in the geometry's frame."""
        return _moved(views, self.frame)


def align(capture: Capture, progress: Progress, fit: Fit | None = None) -> Capture:
    """The capture with its cameras in the geometry's frame, or an InputError if they do not fit.

    A caller that wants the `fit` as well measures it first and passes it in.
    """
    with progress.stage("Checking the poses"):
        fit = fit or measure_fit(capture.views, capture.geometry, capture.frames)
    if fit.problem:
        raise fit.problem
    if fit.frame is not capture.frames[0]:
        progress.warn(f"The geometry was taken {fit.frame.name}, which fits the photos best.")
    if fit.verdict != "fits":
        progress.warn(fit.message)
    return trusted(replace(capture, frames=[fit.frame]))


def trusted(capture: Capture) -> Capture:
    """The capture with its cameras in the geometry's most likely frame, unchecked."""
    return replace(capture, views=_moved(capture.views, capture.frames[0]), frames=[AS_IT_IS])


def measure_fit(views: Sequence[View], geometry: Geometry, frames: Sequence[Frame]) -> Fit:
    """The first of `frames` if it fits, and otherwise the best of them."""
    scene, (pairs, angle) = Scene(_thinned(geometry)), _neighbouring_pairs(views)
    read = cache(_read_grey)
    trials = [_Trial(frames[0], scene, pairs, read)]
    if trials[0].agreement < _FITS:
        trials += [_Trial(frame, scene, pairs, read) for frame in frames[1:]]
    best = max(trials, key=lambda trial: trial.agreement + _CLEAR_LEAD * (trial is trials[0]))
    is_wide = angle > _WIDE_ANGLE
    verdict = best.verdict(is_wide)
    fit = Fit(
        best.frame,
        verdict,
        best.agreement if best.is_evidence else None,
        _MESSAGES[verdict],
        may_be_moved=verdict == "loose" and not is_wide and not best.is_poorly_aimed,
    )
    is_unconfirmed = pairs and verdict not in ("fits", "loose")
    if is_unconfirmed and (message := _other_units(fit.moved(views), scene.vertices)):
        return replace(fit, verdict="misfit", message=message)
    return fit


class _Trial:
    """One frame, tried on pair after pair until it plainly fits."""

    def __init__(
        self,
        frame: Frame,
        scene: Scene,
        pairs: list[tuple[View, View]],
        read: Callable[[View], np.ndarray],
    ) -> None:
        def picture(view: View) -> Picture:
            height, width = read(view).shape
            return Picture(read(view), view.camera.resized(width, height).in_frame(frame.matrix))

        self.frame = frame
        self._comparisons: list[Comparison] = []
        for count, pair in enumerate(pairs, start=1):
            self._comparisons.append(Comparison(scene, *map(picture, pair)))
            if count > 1 and self.agreement > _FITS * (1 + 1 / count):
                break

    @property
    def is_evidence(self) -> bool:
        """Whether there is detail to go by. Specks on a blank surface are likely to be glints."""
        textured = self._mean(lambda each: each.weights.sum())
        return textured > max(_FEW_PATCHES, 0.1 * self._mean(lambda each: each.shared))

    @property
    def agreement(self) -> float:
        """A table fits however it is turned or slid, so what stands out from it counts twice."""
        if not self.is_evidence:
            return 0.0
        overall = self._share(lambda each: each.weights @ each.agrees)
        standing = self._mean(lambda each: each.weights @ each.stands_out)
        agreeing = self._mean(lambda each: each.weights @ (each.stands_out & each.agrees))
        # Where next to nothing stands out, the overall share takes its place.
        return float(np.sqrt(overall * (agreeing + overall / 2) / (standing + 1 / 2)))

    def verdict(self, is_wide: bool) -> Verdict:
        if not self._comparisons:
            return "unknown"
        seen = self._mean(lambda each: each.seen)
        if seen < _FEW_PATCHES:
            return "unseen"
        if not self.is_evidence:
            # Neighbouring photos share most of a surface, unless it is far from what they aim at.
            is_elsewhere = not is_wide and self._mean(lambda each: each.shared) < 0.1 * seen
            return "misfit" if is_elsewhere else "unknown"
        if self.agreement >= _FITS:
            return "fits"
        if self.agreement >= _MISFIT / (2 if is_wide else 1) or self.is_poorly_aimed:
            return "loose"
        return "misfit"

    @cached_property
    def is_poorly_aimed(self) -> bool:
        """Whether the photos agree after a slip that no other surface could account for."""
        slipped = {each: each.agreeing_after_slip() for each in self._comparisons}
        by_depth = self._share(lambda each: slipped[each][0])
        freely = self._share(lambda each: slipped[each][1])
        return freely > max(_AFTER_SLIP, by_depth + _GAIN_FROM_SLIP)

    def _share(self, amount: Callable[[Comparison], float]) -> float:
        return self._mean(amount) / self._mean(lambda each: each.weights.sum())

    def _mean(self, amount: Callable[[Comparison], float]) -> float:
        return float(sum(map(amount, self._comparisons)) / max(len(self._comparisons), 1))


def _moved(views: Sequence[View], frame: Frame) -> list[View]:
    return [replace(view, camera=view.camera.in_frame(frame.matrix)) for view in views]


def _neighbouring_pairs(views: Sequence[View]) -> tuple[list[tuple[View, View]], float]:
    """Pairs from all around the object, and the usual angle within them, in degrees."""
    if len(views) < 2:
        return [], 0.0
    aim = aim_point(views)
    offsets = np.array([view.camera.centre for view in views]) - aim
    distances = np.linalg.norm(offsets, axis=1).clip(1e-30)
    bearings, forwards = offsets / distances[:, None], np.array([v.camera.forward for v in views])
    angles = {}
    for first in spread_views(views, aim, _MOST_PAIRS):
        apart, turned = (
            np.degrees(np.arccos((axes @ axes[first]).clip(-1, 1))) for axes in (bearings, forwards)
        )
        zoom = np.abs(np.log(distances / distances[first]))
        cost = np.abs(apart - _BEST_ANGLE) + np.abs(turned - _BEST_ANGLE) / 2 + 40 * zoom
        cost[first] = np.inf
        second = int(cost.argmin())
        angles[views[first], views[second]] = apart[second]
    return list(angles), float(np.median(list(angles.values())))


def _thinned(geometry: Geometry) -> Geometry:
    if geometry.faces is not None and len(geometry.faces) <= _MOST_FACES:
        return geometry
    count = len(geometry.vertices)
    chosen = np.random.default_rng(0).choice(count, min(count, _MOST_POINTS), replace=False)
    return Geometry(geometry.vertices[np.sort(chosen)])


def _read_grey(view: View) -> np.ndarray:
    return cv2.cvtColor(view.photo.read(_PHOTO_SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32)


def _other_units(views: Sequence[View], points: np.ndarray) -> str | None:
    """The cause, where the size of the geometry alone gives it away."""
    aim = aim_point(views)
    distance = np.median([np.linalg.norm(view.camera.centre - aim) for view in views])
    size = np.linalg.norm(np.subtract(*np.percentile(points, (95, 5), axis=0)))
    if distance / _OTHER_UNITS <= size <= distance * _OTHER_UNITS:
        return None
    return (
        f"The camera poses do not fit the geometry: it is {size:.3g} across and the cameras stand "
        f"{distance:.3g} from their subject, so it was exported at another scale or in other units."
    )
