"""Labels for the elements that have none."""

import numpy as np
from scipy.spatial import KDTree


def nearest(points: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(M,) the index among `points` (N, 3) that is nearest to each of `places` (M, 3)."""
    return KDTree(points, balanced_tree=False).query(places, workers=-1)[1]


def fill_from_nearest(centres: np.ndarray, values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`values` (N,), where each that is not `known` (N,) takes that of the nearest that is."""
    filled = values.copy()
    if not known.all():
        filled[~known] = values[known][nearest(centres[known], centres[~known])]
    return filled
