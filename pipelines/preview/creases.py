"""How sharply a surface bends between neighbouring elements, which is where a fill stops."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from pipelines.projection.surface import Surface, dot, unit

# An element wider than this share of the whole model is a designed facet, not a scan's grain.
_FACET_WIDTH = 0.01
# Rounds of averaging with neighbours: first to quieten noise, then to take in a rounded crease.
_QUIETING_ROUNDS, _GATHERING_ROUNDS = 3, 8
# Noise seldom turns neighbours against each other by more degrees than this.
_PLAINLY_SHARP = 40


def crease_angles(surface: Surface, *, is_cloud: bool) -> np.ndarray:
    """(E,) uint8 degrees for the links of `surface.graph`.

    Between facets it is their own angle. A scan rounds a crease off over several elements and is
    noisy everywhere, so there it is the whole bend nearby. Each element's lowest link is then made
    free, which lets a fill climb to the middle of a crease from either side, but not cross it.
    """
    first, second = surface.graph.edges
    cosines = dot(surface.normals[first], surface.normals[second])
    own = np.degrees(np.arccos((np.abs(cosines) if is_cloud else cosines).clip(-1, 1)))
    extent = np.linalg.norm(np.ptp(surface.centres, axis=0))
    is_grain = surface.areas < (_FACET_WIDTH * extent) ** 2
    in_grain = is_grain[first] & is_grain[second]
    bends = _bends(surface, _averaging(surface, in_grain))
    angles = np.where(in_grain, (bends[first] + bends[second]) / 2, own)
    ranks = np.where(own > _PLAINLY_SHARP, angles + own, angles)
    lowest = np.full(len(bends), np.inf)
    for end in (first, second):
        np.minimum.at(lowest, end, ranks)
    is_free = ((ranks == lowest[surface.graph.edges]) & is_grain[surface.graph.edges]).any(axis=0)
    # A knife's edge looks flat to `_bends`.
    angles = np.where(own > 90, own, angles)
    return np.where(is_free, 0, angles.round()).astype(np.uint8)


def _averaging(surface: Surface, is_used: np.ndarray) -> csr_array:
    """(N, N): the mean by area over each element and its neighbours across the used links (E,)."""
    count, (first, second) = len(surface.areas), surface.graph.edges[:, is_used]
    own = np.arange(count, dtype=first.dtype)
    rows, columns = np.concatenate([first, second, own]), np.concatenate([second, first, own])
    weights = csr_array((surface.areas[columns], (rows, columns)), (count, count))
    return (diags_array(1 / weights.sum(axis=1)) @ weights).astype(np.float32)


def _bends(surface: Surface, averaging: csr_array) -> np.ndarray:
    """(N,) degrees: the angle between two planes whose normals vary as much as those nearby."""

    def tensors(normals: np.ndarray, rounds: int) -> np.ndarray:
        """(N, 3, 3) means of outer products, to which it is all one which way a normal points."""
        flat = (normals[:, :, None] * normals[:, None]).reshape(-1, 9)
        for _ in range(rounds):
            flat = averaging @ flat
        return flat.reshape(-1, 3, 3)

    normals = surface.normals.astype(np.float32)
    quiet = unit(np.einsum("nij,nj->ni", tensors(normals, _QUIETING_ROUNDS), normals))
    agreement = np.square(tensors(quiet, _GATHERING_ROUNDS)).sum(axis=(1, 2))
    return np.degrees(np.arcsin(np.sqrt(2 * (1 - agreement).clip(0, 0.5))))
