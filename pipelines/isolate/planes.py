"""The flat surfaces that an object might stand on, lie on or hang from."""

from dataclasses import dataclass

import numpy as np

from pipelines.projection.surface import Surface, unit

_MOST_PLANES = 8
_TRIALS = 400
# A patch lies in a plane when its normal is within about 25 degrees of the plane's.
_ALIGNED = 0.9
# ... and it is nearer than this share of the object's radius, or than its roughness.
_THICKNESS = 0.02
# Of an object that a plane carries, at most this share may seem to lie behind it; more where the
# masks hold the plane too, since they then take in a turntable with its rim.
_MOST_BEHIND, _MOST_BEHIND_VOTED = 0.25, 0.4


@dataclass(frozen=True, eq=False)
class Plane:
    normal: np.ndarray  # (3,) towards the object
    offset: float
    roughness: float  # how far its own surface strays from it

    def heights(self, points: np.ndarray) -> np.ndarray:
        return points @ self.normal - self.offset

    def aligned(self, normals: np.ndarray) -> np.ndarray:
        return normals @ self.normal > _ALIGNED

    def holds(self, surface: Surface) -> np.ndarray:
        """(N,) bool: the elements that lie in the plane."""
        return (np.abs(self.heights(surface.centres)) <= self.roughness) & self.aligned(
            surface.normals
        )


def planes_behind(
    patches: Surface, core: np.ndarray, seen: np.ndarray, nearness: np.ndarray, radius: float
) -> list[Plane]:
    """Planes that have the `core` (P,) in front of them, the most prominent first.

    `nearness` (P,) is 1 at the core and falls away from it: ground is flat only locally.
    Behind a plane that the masks hold, only what is `seen` (P,) bool counts: a turntable has an
    underside too.
    """
    centres, normals = patches.centres, patches.normals
    weights = patches.areas * nearness * np.where(core, 0.2, 1)
    core_areas = patches.areas[core] / patches.areas[core].sum()
    seen_areas = core_areas * seen[core] / (core_areas @ seen[core] or 1.0)

    def carries(behind: np.ndarray, is_voted: np.ndarray) -> np.ndarray:
        """For planes that have these (..., C) of the core's patches behind them."""
        loosely = is_voted & (behind @ seen_areas <= _MOST_BEHIND_VOTED)
        return loosely | (behind @ core_areas <= _MOST_BEHIND)

    thickness = _THICKNESS * radius
    chances = weights * np.linalg.norm(normals, axis=1) ** 8 + 1e-30
    trials = np.random.default_rng(0).choice(len(weights), _TRIALS, p=chances / chances.sum())
    directions = unit(normals[trials])
    heights = directions @ centres.T - (directions * centres[trials]).sum(axis=1)[:, None]
    members = (np.abs(heights) < thickness) & (directions @ normals.T > _ALIGNED)
    members[~carries(heights[:, core] < -thickness, core[trials])] = False
    planes: list[Plane] = []
    least = 0.005 * patches.areas[core].sum()
    for _ in range(3 * _MOST_PLANES):
        best = int(np.argmax(members @ weights))
        if members[best] @ weights <= least or len(planes) == _MOST_PLANES:
            break
        # Only ground can be rough, and what the masks hold is not ground.
        is_voted = members[best] @ (weights * core) > members[best] @ (weights * ~core)
        free = weights * (members[best] if is_voted else ~core)
        plane = _fit(patches, free, members[best], thickness)
        above = plane.heights(centres)
        taken = (np.abs(above) < max(thickness, plane.roughness)) & plane.aligned(normals)
        weights = weights * ~taken
        members[taken[trials]] = False
        members[:, taken | members[best]] = False
        if carries(above[core] < -plane.roughness, is_voted):
            planes.append(plane)
    return planes


def _fit(patches: Surface, weights: np.ndarray, members: np.ndarray, thickness: float) -> Plane:
    """Least squares, widening to take in a rough surface and narrowing to a smooth one."""
    centres, normals = patches.centres, patches.normals
    for _ in range(6):
        shares = weights[members] / weights[members].sum()
        middle, facing = shares @ centres[members], unit(shares[None] @ normals[members])[0]
        offsets = centres[members] - middle
        # The normals settle the tilt that a few patches, or a strip of them, leave open.
        spread = (offsets.T * shares) @ offsets - thickness**2 * np.outer(facing, facing)
        normal = np.linalg.eigh(spread)[1][:, 0]
        normal *= np.sign(normal @ facing) or 1.0
        deviation = float(np.sqrt(shares @ (offsets @ normal) ** 2))
        plane = Plane(normal, float(middle @ normal), max(2.5 * deviation, 0.2 * thickness))
        near = np.abs(plane.heights(centres)) < min(1.2 * plane.roughness, 5 * thickness)
        if not (weights * near * plane.aligned(normals)).any():
            break
        members = near & plane.aligned(normals)
    return plane
