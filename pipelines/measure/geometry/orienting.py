"""A first fit of the wall: from the user's parallel lines, the photo's own, or a rectangle."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import cv2
import numpy as np

from pipelines.core.errors import InputError
from pipelines.measure.geometry.cameras import camera_guesses, lens_of
from pipelines.measure.geometry.choosing import Pair, likely_pairs, nearness, spots_on
from pipelines.measure.geometry.estimating import Values
from pipelines.measure.geometry.lines import Lines
from pipelines.measure.geometry.scene import Scene, frame
from pipelines.measure.geometry.sketch import ACROSS, DOWN, FREE, Fit, Run, Sketch
from pipelines.measure.geometry.vanishing import aims_at, meeting_point, misses, tolerances
from pipelines.measure.markup import WALL, Line, Markup, Reference
from pipelines.measure.optics import Optics

# How far all of a wall's level or upright lines may lean together, in radians.
_LEAN = np.radians(0.1)
LINES_A_RUN = 300
_PAIRS_TRIED = 3
# Another plane with this much of the wall's support, and turned this far from it, is a rival.
_RIVAL, _RIVAL_TURN = 0.6, np.radians(10)
# A rectangle lies in another plane when its corners miss by more than both of these: standard
# deviations, and a share of its size.
_RECTANGLE_MISS, _RECTANGLE_MISS_SHARE = 5.0, 0.03


class NoLinesError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "There are too few straight lines around the marks to show which way the wall faces.",
            mend="Mark two pairs of parallel lines on it (in a spec, “parallels”), "
            "or a known rectangle.",
        )


@dataclass(frozen=True)
class Orientation:
    fit: Fit
    source: Literal["parallels", "lines", "rectangle"]
    # Other values from which a fit may end somewhere else, and as well.
    other_starts: list[Values] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def orient(markup: Markup, optics: Optics, lines: Lines) -> Orientation:
    spots = spots_on(markup)
    blank = Sketch(markup, optics, np.eye(3), spots.mean(axis=0))
    if markup.parallels:
        return Orientation(_from_parallels(blank, markup.parallels), "parallels")
    pairs = likely_pairs(lines, spots, optics)
    rectangles = [r for r in markup.references if r.plane == WALL and not r.length]
    for pair in pairs[:_PAIRS_TRIED]:
        if _faces_all(pair, spots) and _holds_rectangles(fit := _from_pair(blank, pair, lines)):
            warnings = _doubts(fit, pair, [] if rectangles else pairs, lines, spots)
            return Orientation(fit, "lines", warnings=warnings)
    if not rectangles:
        raise NoLinesError
    found = _from_rectangle(blank, max(rectangles, key=_pixel_area))
    warning = (
        "The rectangle does not fit the photo's lines, so its own plane is used. If it lies on "
        "that wall, check its size, and that its width runs from the first corner to the second."
    )
    return replace(found, warnings=[warning] * bool(pairs))


def gather(lines: Lines, scene: Scene, direction: np.ndarray, slack: float = 1.0) -> np.ndarray:
    """(N,) bool: which lines run in a `direction`."""
    strays = misses(scene.lens.straighten(lines.ends), scene.lens.vanishing_point(direction))
    return np.abs(strays) < slack * tolerances(lines)


def _from_pair(blank: Sketch, pair: Pair, lines: Lines) -> Fit:
    members = {ACROSS: pair.across.lines, DOWN: pair.down.lines}
    sketch, priors = replace(blank, axes=pair.axes), camera_guesses(blank.optics)[0].priors
    values = {"focal": np.log([pair.lens.focal / lens_of(blank.optics).focal])}
    # Lines are gathered again as the lens's distortion becomes known. The right angle waits for
    # the second round, so that a wrong camera cannot cost any of them.
    for is_square in (False, True):
        fit = _with_axes(sketch, members, is_square).fit(priors, values)
        scene, values = fit.scene, fit.values
        members = {
            name: lines[gather(lines, scene, scene.directions[name], 1.5)] for name in members
        }
    return replace(fit, sketch=_with_axes(sketch, members, True))


def _from_parallels(blank: Sketch, groups: Sequence[list[Line]]) -> Fit:
    markup, lens = blank.markup, lens_of(blank.optics)
    drawn = [Lines(np.array(ends), np.ones(len(ends))) for ends in groups]
    if min(lines.lengths.min() for lines in drawn) < 1:
        raise InputError("One of the parallel lines has no length.", mend="Move its ends apart.")
    if not (markup.right_angle or blank.optics.focal):
        raise InputError(
            "Lines that are not at a right angle need the focal length.", mend="Give “focal_px”."
        )
    drawn = [
        Lines(lines.ends, np.hypot(np.sqrt(2) * markup.click_px / lines.lengths, _LEAN))
        for lines in drawn
    ]
    directions = lens.directions(np.array([meeting_point(lines) for lines in drawn]))
    if abs(directions[0] @ directions[1]) > 0.98:
        raise InputError(
            "Both sets of parallel lines run the same way.",
            mend="Mark one set along the wall, and the other up it.",
        )
    order = np.argsort(np.abs(directions[:, 1]))
    members = {ACROSS: drawn[order[0]], DOWN: drawn[order[1]]}
    sketch = replace(blank, axes=frame(*directions[order]))
    sketch = _with_axes(sketch, members, markup.right_angle, is_drawn=True)
    return sketch.fit(camera_guesses(blank.optics)[0].priors, {})


def _from_rectangle(blank: Sketch, rectangle: Reference) -> Orientation:
    """A small rectangle looks much the same tilted either way, so both poses are kept."""
    corners = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]) * [*rectangle.sides, 0]
    seen = np.ascontiguousarray(lens_of(blank.optics).rays(np.array(rectangle.points))[:, :2])
    turns = cv2.solvePnPGeneric(
        corners / corners.max(), seen, np.eye(3), None, flags=cv2.SOLVEPNP_IPPE
    )[1]
    # Seen exactly square on, it has no tilt for the solver to find.
    first, *others = [cv2.Rodrigues(t)[0].T for t in turns if np.isfinite(t).all()] or [np.eye(3)]
    fit = replace(blank, axes=first).fit(camera_guesses(blank.optics)[0].priors, {})
    turned = [{"turn": cv2.Rodrigues(first.T @ axes)[0].ravel()} for axes in others]
    return Orientation(fit, "rectangle", turned)


def _with_axes(
    sketch: Sketch, members: dict[str, Lines], is_square: bool, is_drawn: bool = False
) -> Sketch:
    leans = [_LEAN if is_square else FREE, _LEAN]
    across = Run(np.eye(3), [_LEAN, _LEAN], members[ACROSS][:LINES_A_RUN], is_drawn)
    down = Run(np.eye(3)[[1, 0, 2]], leans, members[DOWN][:LINES_A_RUN], is_drawn)
    return replace(sketch, runs={ACROSS: across, DOWN: down})


def _faces_all(pair: Pair, spots: np.ndarray) -> bool:
    """Whether nearly all the marks are on one side of this plane's horizon."""
    return abs(np.sign(pair.lens.rays(spots) @ pair.axes[2]).mean()) > 0.6


def _holds_rectangles(fit: Fit) -> bool:
    def holds(name: str, misfit: float) -> bool:
        known = fit.known[name]
        share = _RECTANGLE_MISS_SHARE * np.sqrt(_pixel_area(known.reference)) / known.click
        return np.sqrt(misfit) < max(_RECTANGLE_MISS, share)

    verdicts = [holds(n, misfit) for n, misfit in fit.misfits().items() if fit.known[n].facts > 1]
    return not verdicts or any(verdicts)


def _doubts(fit: Fit, pair: Pair, pairs: list[Pair], lines: Lines, spots: np.ndarray) -> list[str]:
    mend = "Look at the grid, and mark parallel lines if it does not lie on the wall."
    shares = nearness(lines, spots, fit.sketch.optics)
    on_wall = np.any([gather(lines, fit.scene, d, 2) for d in fit.scene.directions.values()], 0)
    for rival in pairs:
        on_rival = aims_at(lines, rival.across.point) | aims_at(lines, rival.down.point)
        is_turned = abs(rival.axes[2] @ pair.axes[2]) < np.cos(_RIVAL_TURN)
        if is_turned and shares @ (on_rival & ~on_wall) > _RIVAL * shares @ (on_wall & ~on_rival):
            return [f"The marks lie among the lines of two walls. {mend}"]
    return []


def _pixel_area(rectangle: Reference) -> float:
    return cv2.contourArea(np.array(rectangle.points, np.float32))
