"""The least-squares problem: lines, references and planes, all solved together."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from pipelines.measure.geometry.cameras import lens_of
from pipelines.measure.geometry.estimating import Estimate, Values, estimate
from pipelines.measure.geometry.lines import Lines
from pipelines.measure.geometry.references import RECTANGLE_PRIOR, Known
from pipelines.measure.geometry.scene import Plane, Scene, frame, unit
from pipelines.measure.geometry.vanishing import misses
from pipelines.measure.markup import WALL, Adjoining, Markup
from pipelines.measure.optics import Optics

# Families of lines that run along the wall's axes, and out of it.
# No plane can have such a name.
ACROSS, DOWN, DEPTH = "\tacross", "\tdown", "\tdepth"
FREE = 10.0
# Lines count less and less beyond this many standard deviations, by Cauchy's loss.
_OUTLIER = 2.0
# Edges share their errors, as the two sides of a glazing bar do: each counts for this much.
_LINE_WORTH = 0.5
# An edge between planes is clicked less exactly than a corner, and is seldom sharp.
_EDGE_CLICKS = 2.0


@dataclass(frozen=True)
class Run:
    """A direction in the building, and the lines that run that way."""

    # (3, 3) in the wall's axes: the expected direction, and the two ways in which it may lean.
    axes: np.ndarray
    leans: list[float]  # Standard deviations, in radians.
    lines: Lines | None = None
    # Drawn by the user, and so none of them is a stray.
    is_drawn: bool = False


@dataclass(frozen=True)
class Sketch:
    markup: Markup
    optics: Optics
    axes: np.ndarray  # (3, 3) the wall's, roughly
    anchor: np.ndarray  # (2,) a pixel on the wall
    runs: dict[str, Run] = field(default_factory=dict)
    # Each has a run of its own name, which leads away from its edge.
    planes: list[Adjoining] = field(default_factory=list)

    def scene(self, values: Values) -> Scene:
        lens = lens_of(self.optics, values)
        axes = self.axes @ cv2.Rodrigues(values["turn"])[0]
        planes = {WALL: Plane(lens.rays(self.anchor) * np.exp(values["distance"]), axes)}
        directions = {
            name: (run.axes[0] + values[f"lean {name}"] @ run.axes[1:]) @ axes
            for name, run in self.runs.items()
        }
        for plane in self.planes:
            edge = plane.edge + values[f"edge {plane.name}"].reshape(2, 2)
            start, end = planes[plane.joins].meet(lens.rays(edge))
            planes[plane.name] = Plane(
                (start + end) / 2, frame(end - start, directions[plane.name])
            )
        return Scene(lens, planes, directions)

    def fit(self, priors: Mapping[str, list[float]], start: Values) -> "Fit":
        """`priors` are the camera's, and any others that are to replace the sketch's own."""
        priors = {**self._priors(), **priors}
        start = {name: np.zeros(len(prior)) for name, prior in priors.items()} | start
        rough = self.scene(start)
        known = {
            f"reference {number}": Known.weigh(reference, self.markup, rough)
            for number, reference in enumerate(self.markup.references, 1)
            if reference.plane in rough.planes
        }
        priors |= {name: RECTANGLE_PRIOR for name, each in known.items() if each.facts > 1}
        return Fit(self, known).again(priors, start)

    def with_run(self, name: str, run: Run) -> "Sketch":
        return replace(self, runs=self.runs | {name: run})

    def _priors(self) -> dict[str, list[float]]:
        edge = [_EDGE_CLICKS * self.markup.click_px] * 4
        return (
            {"turn": [FREE] * 3, "distance": [10 * FREE]}
            | {f"lean {name}": run.leans for name, run in self.runs.items()}
            | {f"edge {plane.name}": edge for plane in self.planes}
        )


@dataclass(frozen=True)
class Fit:
    sketch: Sketch
    known: dict[str, Known]
    priors: Mapping[str, list[float]] = field(default_factory=dict)
    estimate: Estimate = field(default_factory=lambda: Estimate({}, [], 0))

    def again(self, priors: Mapping[str, list[float]], start: Values | None = None) -> "Fit":
        """On the same data with some other priors, so that the two fits' evidence compares."""
        priors = {**self.priors, **priors}
        found = estimate(self._residuals, priors, start or self.values)
        return replace(self, priors=priors, estimate=found)

    @property
    def values(self) -> Values:
        return self.estimate.values

    @cached_property
    def scene(self) -> Scene:
        return self.sketch.scene(self.values)

    @cached_property
    def variants(self) -> list[Scene]:
        return [self.sketch.scene(values) for values in self.estimate.variants]

    def misfits(self) -> dict[str, float]:
        """Each reference's sum of squares."""
        return {
            name: float(np.sum(known.residuals(self.scene, self.values.get(name)) ** 2))
            for name, known in self.known.items()
        }

    def run_towards(self, direction: np.ndarray, leans: list[float], lines: Lines | None) -> Run:
        """Along a `direction` in space. It leans first sideways, and then up or down."""
        axes = self.scene.planes[WALL].axes
        own = unit(axes @ direction)
        down = np.eye(3)[1 if abs(own[1]) < 0.9 else 0]
        return Run(frame(own, down)[[0, 2, 1]], leans, lines)

    def _residuals(self, values: Values) -> np.ndarray:
        scene = self.sketch.scene(values)
        parts = [known.residuals(scene, values.get(name)) for name, known in self.known.items()]
        for name, run in self.sketch.runs.items():
            if run.lines:
                point = scene.lens.vanishing_point(scene.directions[name])
                strays = misses(scene.lens.straighten(run.lines.ends), point) / run.lines.errors
                parts.append(strays if run.is_drawn else _softened(strays))
        return np.concatenate(parts)


def _softened(strays: np.ndarray) -> np.ndarray:
    return np.copysign(_OUTLIER * np.sqrt(_LINE_WORTH * np.log1p((strays / _OUTLIER) ** 2)), strays)
