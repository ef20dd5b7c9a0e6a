"""A belt and what lies on it, as heights and colours seen from above. Lengths are in pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

Colour = tuple[float, float, float]

# The lumps' diameters. The largest is also at most this share of the picture's shorter side.
_SMALLEST, _LARGEST, _LARGEST_SHARE = 16, 170, 0.45
# There is a heap, and an attempt to place a lump, for about so many pixels.
_AREA_A_HEAP, _AREA_A_LUMP = 50_000, 4_500
_ATTEMPTS = 6
# No lump hides more of another than this.
_MOST_HIDDEN = 0.2


@dataclass(frozen=True, eq=False)
class Load:
    heights: np.ndarray  # (H, W) float32
    colours: np.ndarray  # (H, W, 3) float32: the share of the light that is returned
    lumps: np.ndarray  # (H, W) uint16: the lump that is seen at each pixel, or 0


def loaded_belt(
    chance: np.random.Generator, shape: tuple[int, int], rock: Colour, rubber: Colour
) -> Load:
    load = _bare_belt(chance, shape, rubber)
    _heap_fines(chance, load, rock)
    largest = min(_LARGEST, _LARGEST_SHARE * min(shape))
    count = max(3, round(chance.uniform(0.5, 1.4) * shape[0] * shape[1] / _AREA_A_LUMP))
    # Small lumps are many and large ones few, as after crushing. The large are laid first.
    shares = np.sort(chance.random(count) ** 2.2)[::-1]
    whole_areas, hidden = np.ones(count + 1), np.zeros(count + 1)
    for number, diameter in enumerate(_SMALLEST * (largest / _SMALLEST) ** shares, 1):
        _lay_lump(chance, load, number, _lump(chance, diameter), rock, whole_areas, hidden)
    return load


def _mottle(chance: np.random.Generator, shape: tuple[int, ...], *grain: float) -> np.ndarray:
    """(H, W) noise of about unit variance, with one size of grain, or one down and one across."""
    cells = np.ceil(np.divide(shape, grain)).astype(int) + 1
    coarse = chance.standard_normal(cells, np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def _bare_belt(chance: np.random.Generator, shape: tuple[int, int], rubber: Colour) -> Load:
    """It runs down the picture, scored and dusty along its length."""
    wear = sum(0.13 * _mottle(chance, shape, *grain) for grain in ((400, 3), (300, 40), (60, 60)))
    colours = np.exp(wear)[..., None] * np.array(rubber, np.float32)
    return Load(0.15 * _mottle(chance, shape, 200, 4), colours, np.zeros(shape, np.uint16))


def _heap_fines(chance: np.random.Generator, load: Load, rock: Colour) -> None:
    """Mounds of the rock's own colour, as large as its largest lumps, and spilt grains."""
    shape = load.lumps.shape
    depth = np.zeros(shape, np.float32)
    for _ in range(1 + chance.poisson(depth.size / _AREA_A_HEAP)):
        radius = chance.uniform(25, 95)
        centre = chance.uniform(0, shape[1]), chance.uniform(0, shape[0])
        axes = 2 * radius * chance.uniform(0.75, 1.3, 2)
        foot = np.zeros(shape, np.uint8)
        cv2.ellipse(foot, (centre, tuple(axes), chance.uniform(0, 180)), 1, cv2.FILLED)
        depth = np.maximum(depth, cv2.distanceTransform(foot, cv2.DIST_L2, 5).clip(0, radius))
    depth = cv2.GaussianBlur(depth, (0, 0), 5) * np.exp(0.15 * _mottle(chance, shape, 30))
    grain = chance.uniform(2, 4.5)
    grains = _mottle(chance, shape, grain)
    is_covered = grains + 0.6 * depth + 0.5 * _mottle(chance, shape, 70) > 2.3
    load.heights[is_covered] += (0.6 * depth + 0.3 * grain * np.abs(grains))[is_covered]
    tones = chance.uniform(0.7, 1) * np.exp(0.15 * _mottle(chance, shape, grain))
    load.colours[is_covered] = tones[is_covered, None] * rock


def _lump(chance: np.random.Generator, diameter: float) -> np.ndarray:
    """(S, S) heights of a block with steep sides and a few sloping tops; negative outside it."""
    radius, stretch = diameter / 2, chance.uniform(1, 1.35)
    reach = int(1.5 * radius * stretch) + 2
    turn = cv2.getRotationMatrix2D((0, 0), chance.uniform(0, 180), 1)[:, :2]
    places = np.moveaxis(np.indices((2 * reach,) * 2, np.float32) - reach, 0, -1)
    places = places @ (turn * (1 / stretch, stretch)).astype(np.float32)
    sides = chance.integers(5, 10)
    angles = 2 * np.pi * (np.arange(sides) + chance.uniform(-0.25, 0.25, sides)) / sides
    inward = radius * chance.uniform(0.78, 1.05, sides) - places @ [np.cos(angles), np.sin(angles)]
    flanks = (inward * chance.uniform(0.9, 3, sides)).min(axis=2)
    tops = (radius * chance.uniform(0.5, 0.75, 3) + places @ chance.normal(0, 0.25, (2, 3))).min(2)
    block = np.minimum(flanks, tops.clip(0.15 * radius)).astype(np.float32)
    rough = 0.025 * radius * _mottle(chance, block.shape, radius / 3)
    return cv2.GaussianBlur(block, (0, 0), 0.8) + rough + 0.15 * _mottle(chance, block.shape, 3)


def _lay_lump(
    chance: np.random.Generator,
    load: Load,
    number: int,
    block: np.ndarray,
    rock: Colour,
    whole_areas: np.ndarray,
    hidden: np.ndarray,
) -> None:
    """Lay it where it hides little, if such a place is found. Its centre is within the frame."""
    side, shape = len(block), load.lumps.shape
    for _ in range(_ATTEMPTS):
        corner = chance.integers(shape) - side // 2
        first, last = corner.clip(0), np.minimum(corner + side, shape)
        window = tuple(map(slice, first, last))
        heights = block[tuple(map(slice, first - corner, last - corner))]
        own = heights > 0
        covers = np.bincount(load.lumps[window][own], minlength=len(hidden))
        covers[0] = 0
        if max(((hidden + covers) / whole_areas).max(), covers.sum() / own.sum()) > _MOST_HIDDEN:
            continue
        hidden += covers
        whole_areas[number] = own.sum()
        load.lumps[window][own] = number
        # It rests on the highest thing under it.
        load.heights[window][own] = heights[own] + load.heights[window][own].max() + 1
        blotches = 0.1 * _mottle(chance, own.shape, side / 6) + 0.06 * _mottle(chance, own.shape, 2)
        tint = np.exp(chance.normal(0, 0.15) + chance.normal(0, 0.015, 3))
        load.colours[window][own] = np.exp(blotches[own, None]) * tint * rock
        return
