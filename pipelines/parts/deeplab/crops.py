"""The varied crops that the network learns from."""

import cv2
import numpy as np

from pipelines.files.labels import BACKGROUND, UNSURE
from pipelines.networks.training.data import Sample

# A class is chosen in proportion to its area to this power, so small parts are seen most.
_RARITY = -0.25
# Only every so many rows and columns are searched for the class.
_SEARCH_STEP = 3
# How far the chosen pixel may be from the crop's centre, as a share of its side.
_LARGEST_SHIFT = 0.4
# The largest factors, either way.
_ZOOM, _EXPOSURE, _TINT, _CONTRAST = 1.4, 1.5, 1.15, 1.25


def varied_crop(
    sample: Sample, side: int, border_share: float, chance: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A picture (side, side, 3) and its classes (side, side), at any angle and in other light."""
    at_border = border_share > 0 and chance.random() < border_share
    focus = _pixel_of_any_class(sample.labels.classes, at_border, chance)
    matrix = cv2.getRotationMatrix2D(focus, chance.uniform(0, 360), _ZOOM ** chance.uniform(-1, 1))
    matrix[:, 2] += side * (0.5 + chance.uniform(-_LARGEST_SHIFT, _LARGEST_SHIFT, 2)) - focus
    picture = cv2.warpAffine(sample.picture, matrix, (side, side))
    # Beyond its edge a photo is black background, as it is when the network looks at it.
    classes = cv2.warpAffine(
        sample.labels.classes, matrix, (side, side), flags=cv2.INTER_NEAREST, borderValue=BACKGROUND
    )
    return _relit(picture, chance), classes


def _pixel_of_any_class(
    classes: np.ndarray, at_border: bool, chance: np.random.Generator
) -> tuple[float, float]:
    coarse = classes[::_SEARCH_STEP, ::_SEARCH_STEP]
    areas = np.bincount(coarse.ravel())
    present = np.flatnonzero(areas[:UNSURE]) if areas[:UNSURE].any() else np.array([UNSURE])
    odds = areas[present] ** _RARITY
    is_chosen = coarse == chance.choice(present, p=odds / odds.sum())
    if at_border:
        is_other = ~is_chosen & (coarse != BACKGROUND) & (coarse != UNSURE)
        is_touching = is_chosen & cv2.dilate(is_other.view(np.uint8), np.ones((3, 3))).view(bool)
        is_chosen = is_touching if is_touching.any() else is_chosen
    row, column = _SEARCH_STEP * chance.choice(np.argwhere(is_chosen))
    return float(column), float(row)


def _relit(picture: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    gains = _EXPOSURE ** chance.uniform(-1, 1) * _TINT ** chance.uniform(-1, 1, 3)
    levels = np.linspace(0, 1, 256)[:, None, None] ** (_CONTRAST ** chance.uniform(-1, 1))
    return cv2.LUT(picture, (255 * levels * gains).clip(0, 255).round().astype(np.uint8))
