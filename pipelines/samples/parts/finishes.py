"""What a piece is covered with. Textures are small, since training wants hundreds of objects."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

SIDE = 64

WHITE, GREY, BLACK = (225, 225, 220), (135, 135, 140), (55, 55, 60)
SILVER, GOLD, COPPER = (185, 188, 195), (215, 160, 50), (170, 100, 60)


@dataclass(frozen=True, eq=False)
class Finish:
    texture: np.ndarray  # (SIDE, SIDE, 3) sRGB in 0..255, which tiles
    size: float  # its width on the piece
    gloss: float


def painted(rng: np.random.Generator, colour: ArrayLike) -> Finish:
    texture = _tinted(rng, colour) * _mottle(rng, 8, rng.uniform(0.01, 0.08))
    return Finish(texture, rng.uniform(1, 3), rng.uniform(0, 0.3))


def foil(rng: np.random.Generator, colour: ArrayLike) -> Finish:
    """A crinkled insulating blanket, with or without seams."""
    texture = _tinted(rng, colour) * _mottle(rng, 16, rng.uniform(0.05, 0.18))
    texture[0] *= rng.choice([0.6, 1])
    return Finish(texture * _mottle(rng, 32, 0.05), rng.uniform(1, 3), rng.uniform(0.2, 0.9))


def gridded(rng: np.random.Generator, colour: ArrayLike) -> Finish:
    """Solar cells or mirror tiles, between lines that may be too faint to see."""
    texture = _tinted(rng, colour) * _mottle(rng, 8, rng.uniform(0.02, 0.15))
    lines = (np.indices((SIDE, SIDE)) % rng.choice([8, 16, 32], (2, 1, 1)) == 0).any(axis=0)
    texture[lines] += rng.uniform(0, 0.6) * (rng.uniform(0, 220) - texture[lines])
    return Finish(texture, rng.uniform(1, 2.5), rng.uniform(0.1, 0.8))


def _tinted(rng: np.random.Generator, colour: ArrayLike) -> np.ndarray:
    return np.asarray(colour) * rng.uniform(0.8, 1.1) * rng.normal(1, 0.04, 3)


def _mottle(rng: np.random.Generator, blotches: int, strength: float) -> np.ndarray:
    """(SIDE, SIDE, 1) factors about one."""
    coarse = rng.normal(1, strength, (blotches, blotches))
    return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)[..., None]
