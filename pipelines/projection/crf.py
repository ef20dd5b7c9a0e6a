"""The fully connected CRF of Krähenbühl and Koltun (2011), over any elements."""

from collections.abc import Iterable

import numpy as np
from pydensecrf.densecrf import DenseCRF

_LEAST_CHANCE = 1e-5


def dense_crf(
    chances: np.ndarray, kernels: Iterable[tuple[np.ndarray, float]], steps: int = 5
) -> np.ndarray:
    """Class probabilities (N, C) after mean-field `steps` under a Potts model.

    Each Gaussian kernel is its features (N, D), in units of its width, and its weight.
    """
    field = DenseCRF(*chances.shape)
    field.setUnaryEnergy(_by_column(-np.log(np.maximum(chances, _LEAST_CHANCE))))
    for features, weight in kernels:
        # The lattice holds 16-bit coordinates, so they must be near the origin.
        field.addPairwiseEnergy(_by_column(features - features.mean(axis=0)), compat=weight)
    return np.array(field.inference(steps)).T


def _by_column(rows: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(rows.T, np.float32)
