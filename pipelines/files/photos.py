"""The one photo reader.

Pixels come as they are stored, because poses and masks refer to that frame. EXIF rotation is
applied only for people and networks, through `turn_upright` and `turn_back`.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png")

# EXIF orientation -> whether to mirror the stored pixels, then how many quarter turns to the left.
_MIRROR_AND_TURNS = {
    1: (False, 0),
    2: (True, 0),
    3: (False, 2),
    4: (True, 2),
    5: (True, 1),
    6: (False, 3),
    7: (True, 3),
    8: (False, 1),
}


@dataclass(frozen=True)
class Photo:
    name: str  # its path below the photos' common folder
    path: Path
    width: int
    height: int
    orientation: int = 1  # EXIF, 1 to 8

    def read(self, longest_side: int | None = None) -> np.ndarray:
        """(H, W, 3) uint8 RGB as stored, reduced to `longest_side` where it is larger."""
        with Image.open(self.path) as image:
            if longest_side:
                image.thumbnail((longest_side, longest_side), reducing_gap=1.0)
            return np.asarray(image.convert("RGB"))


def open_photo(path: Path, name: str) -> Photo:
    """Read only the header."""
    with Image.open(path) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        return Photo(name, path, *image.size, orientation if orientation in range(1, 9) else 1)


def turn_upright(stored: np.ndarray, orientation: int) -> np.ndarray:
    mirror, turns = _MIRROR_AND_TURNS[orientation]
    return np.rot90(stored[:, ::-1] if mirror else stored, turns)


def turn_back(upright: np.ndarray, orientation: int) -> np.ndarray:
    mirror, turns = _MIRROR_AND_TURNS[orientation]
    stored = np.rot90(upright, -turns)
    return stored[:, ::-1] if mirror else stored
