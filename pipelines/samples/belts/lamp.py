"""Photographing a loaded belt from above, under one slanting lamp."""

import cv2
import numpy as np

from pipelines.samples.belts.load import Load

# Shadows are at most two to this power pixels long.
_SHADOW_DOUBLINGS = 6
# The camera sets its exposure so that nine tenths of the picture are darker than this.
_BRIGHT = 0.5
_GAMMA = 2.2


def photograph(chance: np.random.Generator, load: Load) -> np.ndarray:
    """(H, W, 3) uint8. Sides that face away from the lamp have only the room's light."""
    bearing, rise = chance.uniform(0, 2 * np.pi), np.tan(np.radians(chance.uniform(45, 70)))
    towards = np.cos(bearing), np.sin(bearing)
    down, across = (slopes.clip(-4, 4) for slopes in np.gradient(load.heights))
    facing = rise - across * towards[0] - down * towards[1]
    facing /= np.sqrt((1 + rise**2) * (1 + across**2 + down**2))
    hollow = (cv2.GaussianBlur(load.heights, (0, 0), 4) - load.heights).clip(0)
    room = chance.uniform(0.15, 0.35) / (1 + 0.25 * hollow)
    light = room + facing.clip(0) * _unshadowed(load.heights, towards, rise)
    seen = (load.colours * light[..., None]).astype(np.float32)
    seen = cv2.GaussianBlur(seen, (0, 0), chance.uniform(0.5, 1))
    seen *= _BRIGHT * chance.uniform(0.7, 1.3) / np.quantile(seen[::4, ::4], 0.9)
    noise = chance.uniform(1.5, 4) * chance.standard_normal(seen.shape, np.float32)
    return (255 * seen ** (1 / _GAMMA) + noise).clip(0, 255).round().astype(np.uint8)


def _unshadowed(heights: np.ndarray, towards: tuple[float, float], rise: float) -> np.ndarray:
    """(H, W) from 0 in a cast shadow to 1 in the lamp's light."""
    shade = heights
    for reach in 2 ** np.arange(_SHADOW_DOUBLINGS):
        shift = np.column_stack([np.eye(2), -reach * np.array(towards)])
        nearer = cv2.warpAffine(shade, shift, heights.shape[::-1])
        shade = np.maximum(shade, nearer - np.float32(reach * rise))
    return (1 - (shade - heights) / 4).clip(0)
