"""Looking at a picture through squares of the size that the network learnt from."""

from collections.abc import Callable
from itertools import product

import cv2
import numpy as np

from pipelines.files.labels import BACKGROUND

# A tile with nothing brighter than this grey level is empty space, and is not looked at.
_BLACK = 6
_PIXELS_AT_ONCE = 8 * 128**2
# Background's head start, which decides only where no tile was looked at.
_UNSEEN_WEIGHT = 1e-6


def through_tiles(
    picture: np.ndarray, side: int, classes: int, look: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """A picture (H, W, 3) -> probabilities (H, W, classes), blended from half-overlapping tiles.

    `look` takes tiles (B, side, side, 3) to their probabilities (B, side, side, classes).
    """
    height, width = picture.shape[:2]
    padded = np.pad(picture, ((0, max(side - height, 0)), (0, max(side - width, 0)), (0, 0)))
    windows = product(*(_spans(length, side) for length in padded.shape[:2]))
    shown = [window for window in windows if padded[window].max() > _BLACK]
    # A tile knows most about its middle.
    ramp = np.sin(np.pi * (np.arange(side, dtype=np.float32) + 0.5) / side) + 0.05
    weight = np.outer(ramp, ramp)[..., None] ** 2
    sums = np.zeros((*padded.shape[:2], classes), np.float32)
    sums[..., BACKGROUND] = _UNSEEN_WEIGHT * weight.min()
    at_once = max(1, _PIXELS_AT_ONCE // side**2)
    for first in range(0, len(shown), at_once):
        batch = shown[first : first + at_once]
        answers = look(np.stack([padded[window] for window in batch]))
        for window, probabilities in zip(batch, answers, strict=True):
            sums[window] += weight * probabilities
    sums = sums[:height, :width]
    return sums / np.einsum("hwc->hw", sums)[..., None]


def with_black_space(picture: np.ndarray) -> np.ndarray:
    """Where most of a picture (H, W, 3) is nearly black, take off the sensor's level and noise."""
    level = float(np.median(picture[::4, ::4]))
    return cv2.subtract(picture, (2 * level,) * 4) if level <= _BLACK else picture


def _spans(length: int, side: int) -> list[slice]:
    """Evenly spread from one end to the other, each at most half a side after the last."""
    count = int(np.ceil(2 * (length - side) / side)) + 1
    return [slice(start, start + side) for start in np.linspace(0, length - side, count, dtype=int)]
