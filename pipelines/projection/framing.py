"""What the cameras say about the photographer's intent: where they aimed, and which way is up."""

from collections.abc import Sequence

import numpy as np

from pipelines.capture.capture import View
from pipelines.files.photos import turn_upright

# A camera that misses the aim by more than this angle (radians) counts for less.
_USUAL_MISS = 0.1
# How much the pictures' rising edges count beside their level ones, which alone leave the
# vertical open when every photo faces the same way.
_RISING_WEIGHT = 0.02
# A photo that is rolled further than this sine is simply crooked.
_GREATEST_TILT = 0.35
# A level ring of cameras has edges square to every horizontal too, but none that all
# rise along it.
_RISING_MERIT = 0.08
# Other things being equal, photos stand as their files say.
_SIDEWAYS = 0.01
_LOOKING_DOWN = 0.25
_MOST_VIEWS = 100


def aim_point(views: Sequence[View]) -> np.ndarray:
    """(3,) the point nearest to the cameras' axes.

    Where the axes are parallel it lies ahead of the cameras, as far as they are spread.
    """
    centres = np.array([view.camera.centre for view in views])
    forwards = np.array([view.camera.forward for view in views])
    middle = centres.mean(axis=0)
    centres = centres - middle
    ahead = forwards.mean(axis=0) * (2 * np.linalg.norm(centres, axis=1).max() or 1.0)
    across = np.eye(3) - forwards[:, :, None] * forwards[:, None, :]
    weights, pull = np.full(len(views), 1 / len(views)), 1e-5
    for _ in range(5):
        aim = np.linalg.solve(
            np.einsum("n,nij->ij", weights, across) + pull * np.eye(3),
            np.einsum("n,nij,nj->i", weights, across, centres) + pull * ahead,
        )
        offsets = aim - centres
        misses = np.arctan2(
            np.linalg.norm(np.cross(offsets, forwards), axis=1), (offsets * forwards).sum(axis=1)
        )
        weights = 1 / (1 + (misses / _USUAL_MISS) ** 2)
        weights /= weights.sum()
    return middle + aim


def up_direction(views: Sequence[View]) -> np.ndarray:
    """(3,) unit vector. Photographers tilt a camera freely but keep one of its edges level.

    Either edge may be the level one: many photos are stored sideways with no word of it in EXIF.
    """
    views = views[:: 1 + len(views) // _MOST_VIEWS]
    rights, tops = np.array([_upright_axes(view) for view in views]).transpose(1, 0, 2)
    trials = [_level_up(start, rights, tops) for start in (*tops, *rights)]
    up, _ = min(trials, key=lambda trial: trial[1])
    upright = np.abs(tops @ up) >= np.abs(rights @ up)
    # Where the files do not say which side is the top, most photos look down.
    backwards = -np.array([view.camera.forward for view in views])
    leaning = (tops[upright] @ up).sum() + _LOOKING_DOWN * (backwards @ up).sum()
    return up if leaning >= 0 else -up


def spread_views(views: Sequence[View], around: np.ndarray, count: int) -> list[int]:
    """Indices of up to `count` views from well-spread directions; every prefix is spread too."""
    directions = np.array([view.camera.centre - around for view in views])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-30
    aimed = -(directions * [view.camera.forward for view in views]).sum(axis=1)
    chosen = [int(aimed.argmax())]
    gaps = np.full(len(views), np.inf)
    while len(chosen) < min(count, len(views)):
        gaps = np.minimum(gaps, np.linalg.norm(directions - directions[chosen[-1]], axis=1))
        gaps[chosen] = -np.inf
        chosen.append(int((gaps + aimed).argmax()))
    return chosen


def _upright_axes(view: View) -> tuple[np.ndarray, np.ndarray]:
    """The world directions of right and up in the photo as people see it."""
    stored = np.stack(np.meshgrid([0, 1], [0, 1]), axis=-1)
    upright = turn_upright(stored, view.photo.orientation)
    axes = view.camera.rotation[:2]
    return (upright[0, 1] - upright[0, 0]) @ axes, (upright[0, 0] - upright[1, 0]) @ axes


def _level_up(up: np.ndarray, rights: np.ndarray, tops: np.ndarray) -> tuple[np.ndarray, float]:
    """The best vertical near `up` for cameras with these axes (N, 3), and how badly it fits."""
    for _ in range(4):
        sideways = (np.abs(rights @ up) > np.abs(tops @ up))[:, None]
        level, rising = np.where(sideways, tops, rights), np.where(sideways, rights, tops)
        up = np.linalg.eigh(level.T @ level - _RISING_WEIGHT * rising.T @ rising)[1][:, 0]
    tilts = np.minimum((level @ up) ** 2, _GREATEST_TILT**2)
    return up, float(np.mean(tilts - _RISING_MERIT * (rising @ up) ** 2 + _SIDEWAYS * sideways.T))
