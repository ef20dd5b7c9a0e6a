"""What leads away from the wall: lines that run into the depth, other walls and the ground."""

from dataclasses import replace

import numpy as np

from pipelines.core.errors import InputError
from pipelines.measure.geometry.choosing import nearness, spots_on
from pipelines.measure.geometry.lines import Lines
from pipelines.measure.geometry.orienting import LINES_A_RUN, gather
from pipelines.measure.geometry.scene import Scene, unit
from pipelines.measure.geometry.sketch import ACROSS, DEPTH, DOWN, Fit
from pipelines.measure.geometry.vanishing import aims_at, strongest_point
from pipelines.measure.markup import WALL, Adjoining, Markup
from pipelines.measure.sizes import NUDGE

# Lines into the depth pin the camera down, if they are what they seem. Each way of reading them,
# with its chance and how far it lets them lean, sideways and up: the building's corners are
# square; they are roughly so; the lines have nothing to do with the wall.
_ANY = np.radians(20)
DEPTH_READINGS = (
    (0.6, np.radians([0.8, 0.3]).tolist()),
    (0.25, np.radians([6, 0.4]).tolist()),
    (0.15, [_ANY, _ANY]),
)
# They are looked for within so many standard deviations, with this room for the building's own
# angles, and never outside this cone.
_DEPTH_GATE, _DEPTH_ROOM, _DEPTH_CONE = 2.5, np.radians([8, 0.6]), np.radians(35)
# Only the truest are used, and with larger errors: they are few, and were picked for agreeing.
_DEPTH_LINES, _DEPTH_DOUBT = 60, 2.0
# How far from square a plane without lines is taken to be, as a standard deviation.
_UNSEEN = {"wall": np.radians(2), "ground": np.radians(0.6)}
# A plane's own lines are about square to its edge, and leave the other plane at such an angle.
_MOST_SLANT = np.radians(8)
_LEAST_ANGLE = {"wall": np.radians(12), "ground": np.radians(82)}
# Of the lines that are seen around a plane's marks, its own have at least this share.
_LEAST_SHARE = 0.15
_SHORTEST_EDGE_PIXELS = 5


def with_depth(fit: Fit, lines: Lines) -> Fit:
    scene = fit.scene
    axes, rest = scene.planes[WALL].axes, _off_the_wall(lines, scene)
    normal = axes[2]
    # Where they should meet is only as sure as the camera is.
    moved = np.array([s.lens.vanishing_point(s.planes[WALL].axes[2]) for s in fit.variants])
    errors = np.vstack([scene.lens.directions(moved) @ axes[:2].T / NUDGE, np.diag(_DEPTH_ROOM)])
    sureness = np.linalg.inv(errors.T @ errors)

    def is_near_normal(points: np.ndarray) -> np.ndarray:
        leans = scene.lens.directions(points) @ axes[:2].T
        is_likely = np.sum(leans @ sureness * leans, axis=1) < _DEPTH_GATE**2
        return is_likely & (np.linalg.norm(leans, axis=1) < np.sin(_DEPTH_CONE))

    straight = Lines(scene.lens.straighten(rest.ends), rest.errors)
    if (point := strongest_point(straight, is_near_normal)) is None:
        return fit
    own = rest[aims_at(straight, point)][:_DEPTH_LINES]
    run = fit.run_towards(normal, [_ANY, _ANY], Lines(own.ends, _DEPTH_DOUBT * own.errors))
    seen = run.axes @ scene.planes[WALL].axes @ scene.lens.directions(point)
    start = fit.values | {f"lean {DEPTH}": seen[1:] / seen[0]}
    return fit.sketch.with_run(DEPTH, run).fit(fit.priors, start)


def with_plane(fit: Fit, plane: Adjoining, lines: Lines) -> tuple[Fit, bool]:
    """And whether the plane's own lines gave its angle. Otherwise it is taken as a right angle."""
    sketch, scene, name = fit.sketch, fit.scene, plane.name
    ends = scene.locate(np.array(plane.edge), plane.joins)
    if ends[:, 2].min() <= 0 or np.ptp(plane.edge, axis=0).max() < _SHORTEST_EDGE_PIXELS:
        raise InputError(
            f"The edge of “{name}” is no line on “{plane.joins}”.",
            mend="Put its ends far apart, where the two planes meet.",
        )
    normal = scene.planes[plane.joins].axes[2]
    found = _own_lines(fit, plane, lines, unit(ends[1] - ends[0]), normal)
    direction, own = found or (normal, None)
    run = fit.run_towards(direction, [_ANY if found else _UNSEEN[plane.kind]] * 2, own)
    sketch = replace(sketch.with_run(name, run), planes=[*sketch.planes, plane])
    return sketch.fit(fit.priors, fit.values), bool(found)


def beyond_edge(markup: Markup, plane: Adjoining, pixels: np.ndarray) -> np.ndarray:
    """(...): how many pixels (..., 2) lie past the plane's edge, on its own side."""
    start, end = np.array(plane.edge)
    across = unit((end - start)[::-1] * [-1, 1])
    own, other = (
        np.mean((spots_on(markup, n) - start) @ across) for n in (plane.name, plane.joins)
    )
    # With nothing marked on either, the ground is below its edge.
    side = own - other if abs(own - other) > 1 else across[1] or 1
    return (pixels - start) @ across * np.sign(side)


def _off_the_wall(lines: Lines, scene: Scene) -> Lines:
    directions = [scene.directions[name] for name in (ACROSS, DOWN) if name in scene.directions]
    is_free = np.ones(len(lines), bool)
    for direction in directions:
        is_free &= ~gather(lines, scene, direction, 2)
    return lines[is_free]


def _own_lines(
    fit: Fit, plane: Adjoining, lines: Lines, edge: np.ndarray, normal: np.ndarray
) -> tuple[np.ndarray, Lines] | None:
    """The direction and the lines that lead away from the `edge`, on the plane's side of it."""
    scene, markup = fit.scene, fit.sketch.markup
    is_own = beyond_edge(markup, plane, lines.middles) > 0
    if plane.kind == "wall":  # What is lower than its foot may be paving.
        is_own &= lines.middles[:, 1] < max(y for _, y in plane.edge)
    for other in markup.planes:
        if other.kind == "wall" and other.name not in (plane.name, plane.joins):
            is_own &= beyond_edge(markup, other, lines.middles) < 0
    own = lines[is_own]
    own = _off_the_wall(own[~gather(own, scene, edge, 2)], scene)

    def leads_away(points: np.ndarray) -> np.ndarray:
        directions = scene.lens.directions(points)
        angles = np.arctan2(
            np.abs(directions @ normal), np.abs(directions @ np.cross(edge, normal))
        )
        is_square = np.abs(directions @ edge) < np.sin(_MOST_SLANT)
        return is_square & (angles > _LEAST_ANGLE[plane.kind])

    straight = Lines(scene.lens.straighten(own.ends), own.errors)
    if (point := strongest_point(straight, leads_away)) is None:
        return None
    members = aims_at(straight, point)
    if nearness(own, spots_on(markup, plane.name), fit.sketch.optics) @ members < _LEAST_SHARE:
        return None
    return scene.lens.directions(point), own[members][:LINES_A_RUN]
