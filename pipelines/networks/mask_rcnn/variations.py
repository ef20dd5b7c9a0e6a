"""Variations of a square picture (S, S, 3) uint8 and its instances (S, S)."""

import cv2
import numpy as np

_SCALES = (0.65, 1.6)
# How far a picture is shifted at most, as a share of its side.
_SHIFT = 0.1


def moved(
    picture: np.ndarray, instances: np.ndarray, chance: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Scaled, flipped and mirrored."""
    side = len(picture)
    scales = np.exp(chance.uniform(*np.log(_SCALES))) * chance.choice([-1, 1], 2)
    shifts = (side - 1) / 2 * (1 - scales) + side * chance.uniform(-_SHIFT, _SHIFT, 2)
    matrix = np.column_stack([np.diag(scales), shifts])
    return (
        cv2.warpAffine(picture, matrix, (side, side), borderValue=cv2.mean(picture)),
        cv2.warpAffine(instances, matrix, (side, side), flags=cv2.INTER_NEAREST),
    )


def restyled(picture: np.ndarray, mask: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """In other colours and textures, so that neither alone tells the `mask` from the rest."""
    thing, rest = picture, picture
    if chance.random() < 0.25:
        thing = cv2.medianBlur(thing, 5)
    if chance.random() < 0.3:
        thing = _recoloured(thing, chance)
    if chance.random() < 0.12:
        thing = _mottled(thing, chance)
    if chance.random() < 0.45:
        rest = _mottled(rest, chance)
    share = mask.astype(np.float32)
    return _recoloured(cv2.blendLinear(thing, rest, share, 1 - share), chance)


def _recoloured(picture: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """Other hues, saturation, contrast and brightness."""
    grey, hues = np.full((3, 3), 1 / 3), np.eye(3)[chance.permutation(3)]
    mixed = cv2.transform(picture, grey + chance.uniform(0, 1.4) * (hues - grey))
    levels = chance.uniform(0.7, 1.4) * np.linspace(0, 1, 256) ** np.exp(chance.uniform(-0.6, 0.5))
    return cv2.LUT(mixed, np.clip(255 * levels, 0, 255).astype(np.uint8))


def _mottled(picture: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """Under blotches or veins of a random grain."""
    side = len(picture)
    cells = np.ceil(side / chance.uniform(1.2, 4) / np.exp(chance.uniform(0, 1, 2))).astype(int)
    is_veined = chance.random() < 0.3
    noise = chance.standard_normal(cells // 3 + 1 if is_veined else cells, np.float32)
    noise = cv2.resize(noise, (side, side), interpolation=cv2.INTER_CUBIC)
    if is_veined:
        noise = chance.choice([-2, 2]) * np.exp(-np.square(noise / 0.2))
    shades = np.exp(chance.uniform(0.08, 0.4) * noise)
    return np.clip(picture * shades[..., None], 0, 255).astype(np.uint8)
