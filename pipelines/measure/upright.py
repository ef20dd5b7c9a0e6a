"""The photo as people see it. All of measuring works in these upright pixels."""

from dataclasses import dataclass

import numpy as np

from pipelines.files.photos import Photo, turn_upright

# No more detail than this is used; a larger photo's points keep their own coordinates.
LONGEST_SIDE = 3200


@dataclass(frozen=True)
class Upright:
    picture: np.ndarray  # (H, W, 3) uint8 RGB, perhaps reduced
    width: int  # Of the whole photo.
    height: int

    @classmethod
    def read(cls, photo: Photo) -> "Upright":
        picture = turn_upright(photo.read(LONGEST_SIDE), photo.orientation)
        return cls(np.ascontiguousarray(picture), *photo.upright_size)

    @property
    def zoom(self) -> np.ndarray:
        """(2,) the picture's pixels for each of the photo's."""
        return np.divide(self.picture.shape[1::-1], (self.width, self.height))
