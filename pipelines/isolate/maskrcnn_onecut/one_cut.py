"""One Cut (Tang et al. 2013), seeded from the network's mask."""

import cv2
import numpy as np

from pipelines.projection.graph import Graph

# Of each channel. A bin's pixels pay for being on different sides.
COLOUR_BINS = 128
# The paper's beta, lambda, and tie between a seed and its side.
COLOUR_WEIGHT = 1.0
BORDER_WEIGHT = 1.0
SEED_WEIGHT = 1000.0
# The seeds' circle, as a share of the box's diagonal, and the box's growth on each side.
_RADIUS = 0.25
_GROWTH = 0.05


def find_seeds(mask: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """(H, W) bool -> (H, W) int8: 1 for the object, -1 for background, else 0."""
    across, down, width, height = _from_the_centre(mask)
    inner = mask & (np.hypot(across, down) <= _RADIUS * np.hypot(width, height))
    outer = ~grown_box(mask)
    count = min(np.count_nonzero(inner), np.count_nonzero(outer))
    seeds = inner.astype(np.int8)
    seeds.flat[chance.choice(np.flatnonzero(outer), count, replace=False)] = -1
    return seeds


def grown_box(mask: np.ndarray) -> np.ndarray:
    """(H, W) bool: the mask's box, with room for what the network may have cropped."""
    across, down, width, height = _from_the_centre(mask)
    return (np.abs(across) <= (0.5 + _GROWTH) * width) & (np.abs(down) <= (0.5 + _GROWTH) * height)


def one_cut(picture: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """(H, W, 3) uint8 and its seeds -> the (H, W) bool mask of the least energy."""
    pixels = np.arange(seeds.size, dtype=np.int32).reshape(seeds.shape)
    neighbours = np.hstack(
        [
            [pixels[:, :-1].ravel(), pixels[:, 1:].ravel()],
            [pixels[:-1].ravel(), pixels[1:].ravel()],
        ]
    )
    colours = picture.reshape(-1, 3).astype(np.int32)
    steps = np.square(colours[neighbours[0]] - colours[neighbours[1]]).sum(axis=1)
    border_costs = BORDER_WEIGHT * np.exp(-steps / (2 * steps.mean() or 1))
    codes = np.ravel_multi_index((colours * COLOUR_BINS // 256).T, (COLOUR_BINS,) * 3)
    used, bins = np.unique(codes, return_inverse=True)
    graph = Graph(
        seeds.size + len(used),
        np.hstack([neighbours, np.array([pixels.ravel(), seeds.size + bins])], dtype=np.int32),
        np.concatenate([border_costs, np.full(seeds.size, COLOUR_WEIGHT)]),
    )
    gains = np.concatenate([SEED_WEIGHT * seeds.ravel(), np.zeros(len(used))])
    return graph.cut(gains)[: seeds.size].reshape(seeds.shape)


def _from_the_centre(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, int, int]:
    """Each column's (1, W) and row's (H, 1) offset from the centre of the box, and its size."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows, columns = np.ogrid[: mask.shape[0], : mask.shape[1]]
    return columns + 0.5 - (left + width / 2), rows + 0.5 - (top + height / 2), width, height
