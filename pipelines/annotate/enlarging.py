"""From a network's small logits to a full-size mask, without ever holding the full-size picture."""

import cv2
import numpy as np

from pipelines.files.labels import Runs


def enlarged_runs(logits: np.ndarray, width: int, height: int) -> Runs:
    """Class 1 wherever `logits` (h, w), enlarged bilinearly, are positive.

    Only the columns are stretched. Along a row, the outline is where the line between two
    neighbouring cells crosses zero.
    """
    cells = logits.shape[1]
    tall = cv2.resize(np.ascontiguousarray(logits, np.float32), (cells, height))
    inside = tall > 0
    rows, lefts = np.divmod(np.flatnonzero(inside[:, 1:] != inside[:, :-1]), max(cells - 1, 1))
    before, after = tall[rows, lefts], tall[rows, lefts + 1]
    crossings = (lefts + 0.5 + before / (before - after)) * (width / cells)
    columns = np.ceil(crossings - 0.5).astype(np.int64)
    wraps = np.flatnonzero(inside[:, 0] != np.append(False, inside[:-1, -1]))
    # Two changes at one pixel cancel.
    places, counts = np.unique(np.append(rows * width + columns, wraps * width), return_counts=True)
    lengths = np.diff(places[counts % 2 == 1], prepend=0, append=width * height)
    classes = (np.arange(len(lengths)) % 2).astype(np.uint8)
    return Runs((height, width), lengths[lengths > 0].astype(np.uint32), classes[lengths > 0])
