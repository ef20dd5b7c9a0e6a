"""From one photo to its lumps, for a run and for a camera's frame alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.photos import Photo, turn_back, turn_upright
from pipelines.fragments.lumps import Lumps, measure_lumps
from pipelines.fragments.overlay import draw_overlay
from pipelines.fragments.plane import Plane, plane_of
from pipelines.fragments.spec import Sizing

# From an upright picture (H, W, 3) to each pixel's lump (H, W) uint16, with 0 for none.
Find = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Sized:
    outlined: np.ndarray  # What was found, within the region.
    lumps: Lumps
    overlay: bytes  # JPEG


def size_photo(photo: Photo, find: Find, sizing: Sizing) -> Sized:
    plane = plane_for(photo, sizing)
    picture = np.ascontiguousarray(turn_upright(photo.read(), photo.orientation))
    outlined = find(picture) * plane.inside
    lumps = measure_lumps(outlined, plane, sizing)
    return Sized(outlined, lumps, draw_overlay(picture, outlined, plane.inside, lumps, sizing))


def unseen(photo: Photo, sizing: Sizing) -> np.ndarray:
    """(H, W) bool, as the photo is stored: where no lump is looked for."""
    return turn_back(~plane_for(photo, sizing).inside, photo.orientation)


def plane_for(photo: Photo, sizing: Sizing) -> Plane:
    try:
        return plane_of(sizing, *photo.upright_size)
    except InputError as error:
        raise InputError(error.cause, file=photo.path, mend=error.mend) from error
