"""Between a photo's pixels and those that a network works on."""

import cv2
import numba
import numpy as np


def zoomed(picture: np.ndarray, zoom: float) -> np.ndarray:
    height, width = (max(1, round(side * zoom)) for side in picture.shape[:2])
    interpolation = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=interpolation)


@numba.njit(cache=True, nogil=True)
def enlarged(
    lumps: np.ndarray, margins: np.ndarray, shape: tuple[int, int], extent: tuple[float, float]
) -> np.ndarray:
    """An instance map (h, w) int32 -> one of `shape`, which covers `extent` of its cells.

    `margins` (h, w) say how far each cell is from changing sides. An outline passes where they
    balance, so it is smooth, and lies neither inside nor outside the network's own.
    """
    large = np.zeros(shape, np.int32)
    last_row, last_column = lumps.shape[0] - 1, lumps.shape[1] - 1
    for row in range(shape[0]):
        y = min(max((row + 0.5) * extent[0] / shape[0] - 0.5, 0.0), last_row)
        top = int(y)
        bottom, down = min(top + 1, last_row), y - top
        for column in range(shape[1]):
            x = min(max((column + 0.5) * extent[1] / shape[1] - 0.5, 0.0), last_column)
            left = int(x)
            right, across = min(left + 1, last_column), x - left
            ids = (lumps[top, left], lumps[top, right], lumps[bottom, left], lumps[bottom, right])
            if ids[0] == ids[1] == ids[2] == ids[3]:
                large[row, column] = ids[0]
                continue
            votes = (
                margins[top, left] * (1 - down) * (1 - across),
                margins[top, right] * (1 - down) * across,
                margins[bottom, left] * down * (1 - across),
                margins[bottom, right] * down * across,
            )
            most = -1.0
            for candidate in ids:
                total = 0.0
                for corner in range(4):
                    total += votes[corner] * (ids[corner] == candidate)
                if total > most:
                    most, large[row, column] = total, candidate
    return large
