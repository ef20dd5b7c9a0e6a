"""The lists of points that Bundler and NVM files share.

Neither format stores a picture's size, and the observations are the only sign of it.
"""

from dataclasses import dataclass

import numpy as np

from pipelines.capture.poses import cloud, likely_reduction
from pipelines.core.errors import InputError
from pipelines.files.arrays import run_positions
from pipelines.files.geometry import Geometry

# A point is x, y, z, red, green, blue and a count; then camera, feature, x and y for each sighting.
_HEAD, _SIGHTING = 7, 4
# Cameras whose focal lengths differ by less than this share are taken to have one picture size.
_SAME_CAMERA = 0.15
# Sightings may lie this far out, in half pictures, since the principal point is not the middle.
_OVERHANG = 1.15


@dataclass(frozen=True, eq=False)
class Tracks:
    heads: np.ndarray  # (P, 6)
    # For each sighting:
    points: np.ndarray  # (S,)
    cameras: np.ndarray  # (S,)
    pixels: np.ndarray  # (S, 2)

    def cloud(self) -> Geometry:
        return cloud(self.heads[:, :3], self.heads[:, 3:])

    def reaches(self, focals: np.ndarray) -> np.ndarray:
        """How far (C,) each kind of camera saw from its middle, along either axis, in pixels."""
        own = np.zeros(len(focals))
        np.maximum.at(own, self.cameras, np.abs(self.pixels).max(axis=1, initial=0))
        return np.array([own[abs(focals - f) <= _SAME_CAMERA * f].max(initial=0) for f in focals])


def read_tracks(numbers: np.ndarray, count: int) -> Tracks:
    offsets: list[int] = []
    position = 0
    while len(offsets) < count and position + _HEAD <= len(numbers):
        offsets.append(position)
        position += _HEAD + _SIGHTING * abs(int(numbers[position + _HEAD - 1]))
    if len(offsets) < count or position > len(numbers):
        raise InputError(
            f"This file is truncated: it ends before the last of its {count:,} points."
        )
    starts = np.array(offsets, dtype=np.intp)
    lengths = numbers[starts + _HEAD - 1].astype(np.intp)
    sightings = np.repeat(starts + _HEAD, lengths) + _SIGHTING * run_positions(lengths)
    return Tracks(
        heads=numbers[starts[:, None] + np.arange(6)],
        points=np.repeat(np.arange(len(starts)), lengths),
        cameras=numbers[sightings].astype(np.intp),
        pixels=numbers[sightings[:, None] + (2, 3)],
    )


def size_within_reach(width: int, height: int, reach: float) -> tuple[int, int]:
    """The size that a photo had when it was solved, if sightings lie `reach` from its middle."""
    needed = 2 * reach / max(width, height)
    factor = likely_reduction(needed) if needed > _OVERHANG else 1
    return round(width * factor), round(height * factor)
