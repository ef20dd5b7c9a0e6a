"""Looking at a picture through squares of the size that the network learnt from."""

from collections.abc import Callable
from itertools import cycle, product

import cv2
import numpy as np

from pipelines.files.labels import BACKGROUND

# A tile with nothing brighter than this grey level is empty space, and is not looked at.
_BLACK = 6
_PIXELS_AT_ONCE = 8 * 128**2
# Background's head start, which decides only where no tile was looked at.
_UNSEEN_WEIGHT = 1e-11
# How much a first look counts beside the tiles of a closer one, which together count about 1.
_FIRST_WEIGHT = 0.5
# A tile gets a closer look where the first is in doubt between parts on this share of its pixels.
_IN_DOUBT = 0.01
# Overlapping tiles are seen in different flips, whose mistakes differ at no cost.
_FLIPS = ((), (0,), (1,), (0, 1))

# Tiles (B, side, side, 3) -> their probabilities (B, side, side, classes).
Look = Callable[[np.ndarray], np.ndarray]
Window = tuple[slice, ...]


def through_tiles(picture: np.ndarray, side: int, classes: int, look: Look) -> np.ndarray:
    """A picture (H, W, 3) -> probabilities (H, W, classes), blended from half-overlapping tiles."""
    sums = np.zeros((*picture.shape[:2], classes), np.float32)
    sums[..., BACKGROUND] = _UNSEEN_WEIGHT
    return _blended(sums, picture, _windows(picture, side), side, look)


def looked_at_closer(picture: np.ndarray, side: int, first: np.ndarray, look: Look) -> np.ndarray:
    """Probabilities from a `first` look at a smaller copy, refined where they are in doubt."""
    size, parts = picture.shape[1::-1], first[..., 1:]
    doubt = cv2.resize(parts.sum(axis=2) - parts.max(axis=2), size)
    windows = [window for window in _windows(picture, side) if doubt[window].mean() > _IN_DOUBT]
    return _blended(cv2.resize(_FIRST_WEIGHT * first, size), picture, windows, side, look)


def with_black_space(picture: np.ndarray) -> np.ndarray:
    """Where most of a picture (H, W, 3) is nearly black, take off the sensor's level and noise."""
    level = float(np.median(picture[::4, ::4]))
    return cv2.subtract(picture, (2 * level,) * 4) if level <= _BLACK else picture


def _windows(picture: np.ndarray, side: int) -> list[Window]:
    windows = product(*(_spans(max(length, side), side) for length in picture.shape[:2]))
    return [window for window in windows if picture[window].max() > _BLACK]


def _blended(
    sums: np.ndarray, picture: np.ndarray, windows: list[Window], side: int, look: Look
) -> np.ndarray:
    """Add what `look` says of each window to `sums` (H, W, classes), and bring them to one."""
    height, width = (min(length, side) for length in picture.shape[:2])
    padded = np.pad(picture, ((0, side - height), (0, side - width), (0, 0)))
    # A tile knows most about its middle.
    ramp = np.sin(np.pi * (np.arange(side, dtype=np.float32) + 0.5) / side) + 0.05
    weight = np.outer(ramp, ramp)[..., None] ** 2
    tiles, at_once = list(zip(windows, cycle(_FLIPS))), max(1, _PIXELS_AT_ONCE // side**2)
    for first in range(0, len(tiles), at_once):
        batch = tiles[first : first + at_once]
        answers = look(np.stack([np.flip(padded[window], axes) for window, axes in batch]))
        for (window, axes), probabilities in zip(batch, answers, strict=True):
            sums[window] += (weight * np.flip(probabilities, axes))[:height, :width]
    return np.divide(sums, np.einsum("hwc->hw", sums)[..., None], out=sums)


def _spans(length: int, side: int) -> list[slice]:
    """Evenly spread from one end to the other, each at most half a side after the last."""
    count = int(np.ceil(2 * (length - side) / side)) + 1
    return [slice(start, start + side) for start in np.linspace(0, length - side, count, dtype=int)]
