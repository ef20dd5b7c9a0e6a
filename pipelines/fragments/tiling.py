"""Looking at a large picture in tiles.

What is joined is a network's maps, never its lumps. Those are taken from the joined maps, so no
seam can cut one.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

# Networks halve a picture five times, so tiles start and end on multiples of this.
GRAIN = 32


def padded(picture: np.ndarray) -> np.ndarray:
    """A picture (H, W, 3), with black at its right and bottom up to a multiple of `GRAIN`."""
    return np.pad(picture, [*((0, -side % GRAIN) for side in picture.shape[:2]), (0, 0)])


def through_tiles(
    picture: np.ndarray, side: int, overlap: int, look: Callable[[np.ndarray], list[np.ndarray]]
) -> list[np.ndarray]:
    """A padded picture (H, W, 3) -> maps (C, H / stride, W / stride), each at its own stride.

    `look` gives the maps of one tile. Tiles are at most `side` long, and fade into each other.
    """
    height, width = picture.shape[:2]
    tiles = list(product(_spans(height, side, overlap), _spans(width, side, overlap)))
    if len(tiles) == 1:
        return look(picture)
    joined: dict[int, np.ndarray] = {}
    for rows, columns in tiles:
        for level, maps in enumerate(look(picture[rows, columns])):
            stride = (rows.stop - rows.start) // maps.shape[1]
            if level not in joined:
                joined[level] = np.zeros((len(maps), height // stride, width // stride), maps.dtype)
            down, across = (
                _fade(span, length, overlap, stride)
                for span, length in ((rows, height), (columns, width))
            )
            top, left = rows.start // stride, columns.start // stride
            window = joined[level][:, top : top + len(down), left : left + len(across)]
            window += np.outer(down, across) * maps
    return list(joined.values())


def _spans(length: int, side: int, overlap: int) -> list[slice]:
    """As few as will do, of nearly one size, each sharing exactly `overlap` with the next."""
    count = max(1, -(-(length - overlap) // (side - overlap)))
    starts = GRAIN * (np.arange(count + 1) * ((length - overlap) // GRAIN) // count)
    return [slice(starts[index], starts[index + 1] + overlap) for index in range(count)]


def _fade(span: slice, length: int, overlap: int, stride: int) -> np.ndarray:
    """A tile's weight along one axis. Its outermost part, where it knows least, counts for none."""
    places = np.arange(span.start + stride / 2, span.stop, stride, dtype=np.float32)
    from_start = places - span.start if span.start else np.inf
    from_end = span.stop - places if span.stop < length else np.full_like(places, np.inf)
    return (2 * np.minimum(from_start, from_end) / overlap - 0.5).clip(0, 1)
