"""COCO's run-length encoding: column by column, starting with a run of background.

pycocotools works on whole photos, which is slow for a thousand small objects in a large one.
"""

from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from pipelines.core.errors import InputError
from pipelines.exchange.found import Size
from pipelines.exchange.regions import Region
from pipelines.files.arrays import run_positions


def encode(region: Region, size: Size) -> dict[str, Any]:
    width, height = size
    padded = np.zeros((region.mask.shape[1], len(region.mask) + 2), bool)
    padded[:, 1:-1] = region.mask.T
    columns, rows = np.nonzero(padded[:, 1:] != padded[:, :-1])
    changes = (columns + region.left) * height + rows + region.top
    if len(region.mask) == height:
        # A run that ends at the foot of one column may go on at the head of the next.
        changes, repeats = np.unique(changes, return_counts=True)
        changes = changes[repeats == 1]
    counts = np.diff(np.concatenate([[0], changes[changes < width * height], [width * height]]))
    rle = coco_mask.frPyObjects({"size": [height, width], "counts": counts}, height, width)
    return {"size": [height, width], "counts": rle["counts"].decode()}


def decode(rle: dict[str, Any], size: Size) -> Region:
    width, height = size
    stated = rle["counts"]
    stated = stated.encode() if isinstance(stated, str) else stated
    counts = _unpack(stated) if isinstance(stated, bytes) else np.array(stated, np.int64)
    is_whole = counts.min() >= 0 and counts.max() <= counts.sum() == width * height
    if list(rle["size"]) != [height, width] or not is_whole:
        raise InputError(f"A mask does not cover its photo's {width} x {height} pixels.")
    # Leave out the empty columns on both sides.
    left = int(counts[0]) // height
    counts[0] -= left * height
    if len(counts) % 2:
        counts[-1] %= height
    mask = np.repeat(np.arange(len(counts)) % 2 == 1, counts)
    return Region(mask.reshape(-1, height).T, left).cropped()


def _unpack(text: bytes) -> np.ndarray:
    """Each character holds five bits of a signed number, and a sixth that says "more follow"."""
    codes = np.frombuffer(text, np.uint8).astype(np.int64) - ord("0")
    ends = np.flatnonzero(codes & 0x20 == 0)
    lengths = np.diff(ends, prepend=-1)
    counts = np.add.reduceat((codes & 0x1F) << 5 * run_positions(lengths), ends + 1 - lengths)
    counts -= (codes[ends] >> 4 & 1) << 5 * lengths
    # From the fourth on, a number is the difference from the last but one.
    counts[1::2], counts[2::2] = counts[1::2].cumsum(), counts[2::2].cumsum()
    return counts
