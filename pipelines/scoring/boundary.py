"""How closely a photo's outlines follow the true ones."""

import math

import numpy as np
from scipy.spatial import KDTree

from pipelines.files.labels import UNSURE
from pipelines.scoring.overlap import ratio

# Outlines match within this share of the photo's diagonal, as in the DAVIS benchmark.
TOLERANCE = 0.008


def boundary_f(predicted: np.ndarray, truth: np.ndarray, tolerance: float = TOLERANCE) -> float:
    """The F score of the lines between classes, for two arrays (H, W).

    A line that touches UNSURE truth is not scored, but may match the other's line.
    """
    reach = max(1.0, tolerance * math.hypot(*truth.shape))
    ours, is_ours_scored = _outline(predicted, truth)
    true, is_true_scored = _outline(truth, truth)
    precision = _share_near(ours[is_ours_scored], true, reach)
    recall = _share_near(true[is_true_scored], ours, reach)
    if precision == 0 or recall == 0:
        return 0.0
    return 2 * precision * recall / (precision + recall)


def _outline(labels: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The midpoints (P, 2) between unlike neighbours, and whether (P,) both have a truth."""
    height, width = labels.shape
    points, is_scored = [], []
    for down, right in ((0, 1), (1, 0)):
        differs = labels[: height - down, : width - right] != labels[down:, right:]
        rows, columns = np.unravel_index(np.flatnonzero(differs), differs.shape)
        points.append(np.column_stack([rows + down / 2, columns + right / 2]))
        sides = truth[[rows, rows + down], [columns, columns + right]]
        is_scored.append((sides != UNSURE).all(axis=0))
    return np.concatenate(points), np.concatenate(is_scored)


def _share_near(points: np.ndarray, others: np.ndarray, reach: float) -> float:
    # The tree leaves out what lies exactly at its bound.
    bound = np.nextafter(reach, np.inf)
    distances, _ = KDTree(others, balanced_tree=False).query(points, distance_upper_bound=bound)
    return ratio(np.isfinite(distances).sum(), len(points))
