"""What an element's colour says of its class, learnt from those that are clearly labelled."""

import numpy as np
from scipy.ndimage import gaussian_filter

_LEVELS = 32
# A colour that is rarer in a class than this share of its greatest frequency speaks against it.
_FOREIGN = 0.06
# No colour rules a class out further than this.
_LEAST_SHARE = 0.02
# Where photos see an element but its outline is too near to trust, any difference counts.
_TIE_BREAKING = 1.5


def colour_logits(
    colours: np.ndarray, columns: np.ndarray, leads: np.ndarray, known: np.ndarray, classes: int
) -> np.ndarray:
    """(N, classes), at most 0. Parts often share a colour, so this mostly only rules some out.

    `colours` (N, 3) have the classes `columns` (N,), as surely as their `leads` (N,) say.
    `known` (N,) is how well photos see each element.
    """
    # The root gives dark colours, which shade crowds together, more of the bins.
    levels = (np.sqrt(colours / 256) * _LEVELS).astype(np.intp)
    bins = np.ravel_multi_index(tuple(levels.T), (_LEVELS,) * 3)
    counts = np.bincount(bins * classes + columns, leads.clip(min=0) ** 2, _LEVELS**3 * classes)
    counts = gaussian_filter(counts.reshape(*[_LEVELS] * 3, classes), 1, axes=(0, 1, 2))
    frequencies = counts.reshape(-1, classes) / (counts.sum(axis=(0, 1, 2)) + 1) + 1e-9
    shares = (frequencies / frequencies.max(axis=1, keepdims=True)).astype(np.float32)
    vetoes, leanings = (np.log((shares / scale).clip(_LEAST_SHARE, 1)) for scale in (_FOREIGN, 1))
    return vetoes[bins] + _TIE_BREAKING * known[:, None] * leanings[bins]
