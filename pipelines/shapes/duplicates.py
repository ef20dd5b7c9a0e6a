"""Parts that have the same shape, whatever their pose, scale and meshing."""

import numpy as np
from scipy.spatial import KDTree

# Between fingerprints: about 1% in any proportion.
SAME_SHAPE = 0.01


def near_duplicates(fingerprints: np.ndarray) -> list[np.ndarray]:
    """Groups of indices into `fingerprints` (N, K), the largest first.

    Each is near its group's first, so a family of sizes that grow by small steps is not one group.
    """
    # A tree cannot split equal points, and would compare them all with each other.
    distinct, firsts, places, counts = np.unique(
        fingerprints, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    tree, leaders = KDTree(distinct), np.full(len(distinct), -1)
    gaps = tree.query(distinct, [2], distance_upper_bound=SAME_SHAPE, workers=-1)[0][:, 0]
    crowded = np.flatnonzero(np.isfinite(gaps) | (counts > 1))
    for leader in crowded[np.argsort(firsts[crowded])]:
        if leaders[leader] < 0:
            near = np.array(tree.query_ball_point(distinct[leader], SAME_SHAPE))
            leaders[near[leaders[near] < 0]] = firsts[leader]
    leaders = leaders[places]
    members = np.flatnonzero(leaders >= 0)
    members = members[np.argsort(leaders[members], kind="stable")]
    groups = np.split(members, np.flatnonzero(np.diff(leaders[members])) + 1)
    return sorted((group for group in groups if len(group) > 1), key=len, reverse=True)
