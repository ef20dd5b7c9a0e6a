"""95% intervals for scores that are pooled over photos, by drawing the photos again."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from pipelines.scoring.sizes import FEWEST_PHOTOS

_DRAWS = 400

Item = TypeVar("Item")


def resampled_intervals(
    photos: Sequence[Item], score: Callable[[list[Item]], Mapping[str, float]]
) -> dict[str, tuple[float, float]]:
    """The percentile bootstrap, seeded. A score that no draw changes gets no interval."""
    if len(photos) < FEWEST_PHOTOS:
        return {}
    draws = np.random.default_rng(0).integers(len(photos), size=(_DRAWS, len(photos)))
    scores = [score([photos[index] for index in draw]) for draw in draws]
    intervals = {}
    for key in scores[0]:
        defined = [one[key] for one in scores if not np.isnan(one[key])]
        low, high = np.quantile(defined, (0.025, 0.975)).tolist() if defined else (0, 0)
        if low < high:
            intervals[key] = low, high
    return intervals
