"""Masks for photos without a pose, from what the masked photos say about the object.

The object has the same colours as in the photos that were taken just before and after, and is
probably framed much as it is there. That gives a guess, which the network turns into an outline.
"""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from scipy.special import logit

from pipelines.core.progress import Progress
from pipelines.files.masks import mask_names, read_mask, write_mask
from pipelines.files.photos import Photo, turn_back, turn_upright
from pipelines.networks.prompts import Segmenter
from pipelines.projection.shots import best_mask

_PICTURE_SIDE = 672
_SIDE = _PICTURE_SIDE // 4
_EXAMPLES = 6
# Colours are counted in this many steps of L, a and b.
_LEVELS = (16, 64, 64)


def mask_unaligned(
    photos: list[Photo],
    aligned: Collection[Photo],
    masks: Path,
    segmenter: Segmenter,
    progress: Progress,
) -> None:
    """Complete the folder `masks`, which has one for each aligned photo."""
    names = mask_names(photo.name for photo in photos)

    @lru_cache(4 * _EXAMPLES)
    def example(photo: Photo) -> tuple[np.ndarray, np.ndarray]:
        mask = read_mask(masks / names[photo.name]).view(np.uint8)
        return _square(photo, photo.read(2 * _SIDE), _SIDE), _square(photo, mask, _SIDE) > 0

    known = [index for index, photo in enumerate(photos) if photo in aligned]
    for index in progress.each(sorted(set(range(len(photos))) - set(known))):
        photo = photos[index]
        nearest = sorted(known, key=lambda other: abs(other - index))[:_EXAMPLES]
        pictures, shapes = map(np.array, zip(*(example(photos[i]) for i in nearest), strict=True))
        picture = _square(photo, photo.read(2 * _PICTURE_SIDE), _PICTURE_SIDE)
        small = cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        logits = np.full((_SIDE, _SIDE), -1, np.float32)
        if (guess := guess_object(small, pictures, shapes)).any():
            [embedding] = segmenter.embed([picture])
            logits, _ = best_mask(segmenter, embedding, guess.astype(np.float32))
        stored = np.ascontiguousarray(turn_back(logits, photo.orientation))
        write_mask(masks / names[photo.name], cv2.resize(stored, (photo.width, photo.height)) > 0)


def guess_object(picture: np.ndarray, examples: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """(S, S) bool: one region of `picture` (S, S, 3), from examples (K, S, S, 3) with masks."""
    colours, side = _colour_bins(examples), len(picture)
    inside, outside = (_histogram(colours[masks == part]) for part in (True, False))
    by_colour = np.log(inside / outside)[_colour_bins(picture)]
    by_place = logit(ndimage.gaussian_filter(masks.mean(axis=0), side / 16).clip(0.15, 0.9))
    regions, _ = ndimage.label(ndimage.gaussian_filter(by_colour, side / 80) + by_place > 0)
    sizes = np.bincount(regions.ravel(), weights=regions.ravel() > 0)
    return ndimage.binary_fill_holes((regions == sizes.argmax()) & (regions > 0))


def _colour_bins(colours: np.ndarray) -> np.ndarray:
    """RGB (..., 3) -> (...) indices into a histogram."""
    lab = cv2.cvtColor(colours.reshape(1, -1, 3), cv2.COLOR_RGB2LAB)[0].astype(int)
    return np.ravel_multi_index(tuple((lab * _LEVELS // 256).T), _LEVELS).reshape(
        colours.shape[:-1]
    )


def _histogram(bins: np.ndarray) -> np.ndarray:
    """Each colour's share, smoothed, and never zero."""
    counts = np.bincount(bins, minlength=np.prod(_LEVELS)).reshape(_LEVELS).astype(float)
    return ndimage.gaussian_filter(counts, 0.6).ravel() / max(len(bins), 1) + 1e-5


def _square(photo: Photo, stored: np.ndarray, side: int) -> np.ndarray:
    """As the network sees it: upright, and squeezed into a square."""
    square = cv2.resize(stored, (side, side), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(turn_upright(square, photo.orientation))
