"""How far a scene is from agreeing with a known length or rectangle."""

import math
from dataclasses import dataclass

import numpy as np

from pipelines.measure.geometry.scene import Scene
from pipelines.measure.markup import Markup, Reference
from pipelines.measure.sizes import COVERAGE_FACTOR, size_of

# A rectangle's place, turn, size and shape are unknowns too: departures from where it was clicked.
RECTANGLE_PRIOR = [10.0] * 5
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
# The standard deviation of a stated size that comes without a tolerance, as a share of it.
_USUAL_TOLERANCE = 0.0003
# A length's ends are seldom quite the points that were taped, and nothing in it would show that.
_MISPLACED_ENDS = 0.003
_MARKER_CORNER_PIXELS = 0.2
# White paper glows into a marker's black square, which then looks smaller by about this much.
_GLARE_PIXELS = 0.2


@dataclass(frozen=True)
class Known:
    """A reference, with the errors that it is allowed."""

    reference: Reference
    pixels: np.ndarray  # (2, 2) or (4, 2)
    click: float
    # Standard deviations, as shares: of its size, and of a rectangle's width against its height.
    size_error: float
    shape_error: float

    @classmethod
    def weigh(cls, reference: Reference, markup: Markup, scene: Scene) -> "Known":
        """`scene` need only be roughly right."""
        pixels, plane, relief = np.array(reference.points), reference.plane, relief_of(markup)
        click = _MARKER_CORNER_PIXELS if reference.marker else markup.click_px
        tolerance = (reference.tolerance or 0) / COVERAGE_FACTOR / min(reference.sides)
        stated, points = tolerance or _USUAL_TOLERANCE, scene.locate(pixels, plane)
        if reference.length:
            own = math.sqrt(scene.own_variance(pixels, plane, click, relief, False))
            error = math.hypot(stated, own / size_of(points), _MISPLACED_ENDS)
            return cls(reference, pixels, click, error, 0)
        # A rectangle stands off the wall as a whole, which only makes it look larger.
        proud = scene.relief_error(points, plane, relief)[0, 2] / points[0, 2]
        if not reference.marker:
            return cls(reference, pixels, click, math.hypot(stated, proud), math.sqrt(2) * stated)
        glare = _GLARE_PIXELS / np.linalg.norm(np.diff(pixels, axis=0), axis=1).min()
        return cls(reference, pixels, click, math.hypot(stated, proud, glare), glare)

    @property
    def facts(self) -> int:
        """How many things it tells about the scene."""
        return 1 if self.reference.length else 5

    def residuals(self, scene: Scene, departures: np.ndarray | None) -> np.ndarray:
        reference, plane = self.reference, scene.planes[self.reference.plane]
        points = scene.locate(self.pixels, reference.plane)
        if departures is None:
            return np.log(size_of(points) / reference.sides) / self.size_error
        flat = plane.flatten(points)
        spans = _CORNERS.T @ flat  # Its two sides, as vectors.
        handedness = np.sign(spans[0, 0] * spans[1, 1] - spans[0, 1] * spans[1, 0])
        clicked, shape = flat @ [1, 1j], np.exp(departures[4] * np.array([0.5, -0.5]))
        ideal = (_CORNERS * reference.sides * shape) @ [1, handedness * 1j]
        placing = np.vdot(ideal, clicked) / np.vdot(ideal, ideal) * np.exp(departures[:2] @ [1, 1j])
        fitted = clicked.mean() + placing * (ideal + abs(ideal[0]) * departures[2:4] @ [1, 1j])
        drawn = scene.lens.pixels(plane.lift(fitted.view(float).reshape(4, 2)))
        sizes = [np.log(abs(placing)) / self.size_error, departures[4] / self.shape_error]
        return np.concatenate([(drawn - self.pixels).ravel() / self.click, sizes])


def relief_of(markup: Markup) -> float | None:
    """As a standard deviation."""
    return markup.relief and markup.relief / COVERAGE_FACTOR
