"""What the cameras say about the photographer's intent: where they aimed, and which way is up."""

from collections.abc import Sequence

import numpy as np

from pipelines.capture.capture import View
from pipelines.files.photos import turn_upright

# A camera that misses the aim by more than this angle (radians) counts for less.
_USUAL_MISS = 0.1
# How much the pictures' own tops count beside their level edges, which alone leave the vertical
# open when every photo faces the same way.
_TOP_WEIGHT = 0.02
# Photos were taken sideways when their other edges are this many times more level.
_SIDEWAYS_RATIO = 4.0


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
    """(3,) unit vector. Photographers tilt a camera freely but keep one of its edges level."""
    rights, tops = np.array([_upright_axes(view) for view in views]).transpose(1, 0, 2)
    up, tilt = _across(rights, tops)
    sideways_up, sideways_tilt = _across(tops, rights)
    if tilt > _SIDEWAYS_RATIO * sideways_tilt + 0.02:
        # Nothing in the files says which side is the top, but most photos look down.
        backwards = -np.mean([view.camera.forward for view in views], axis=0)
        return sideways_up if sideways_up @ backwards >= 0 else -sideways_up
    return up if up @ tops.mean(axis=0) >= 0 else -up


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


def _across(level: np.ndarray, rising: np.ndarray) -> tuple[np.ndarray, float]:
    """The direction most nearly square to `level` (N, 3), and its mean squared cosine with them."""
    direction = np.linalg.eigh(level.T @ level - _TOP_WEIGHT * rising.T @ rising)[1][:, 0]
    return direction, float(np.mean((level @ direction) ** 2))
