"""From one photo to its lumps, for a run and for a camera's frame alike."""

from dataclasses import dataclass

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.photos import Photo, turn_upright
from pipelines.fragments.finding import Finder
from pipelines.fragments.lumps import Lumps, measure_lumps
from pipelines.fragments.overlay import draw_overlay
from pipelines.fragments.plane import Plane, plane_of
from pipelines.fragments.spec import Sizing


@dataclass(frozen=True, eq=False)
class Sized:
    outlined: np.ndarray  # (H, W) uint16, upright: each lump's number
    lumps: Lumps
    overlay: bytes  # JPEG


def size_photo(photo: Photo, finder: Finder, sizing: Sizing) -> Sized:
    plane = plane_for(photo, sizing)
    picture = np.ascontiguousarray(turn_upright(photo.read(), photo.orientation))
    outlined = finder.find(picture) * plane.inside
    lumps = measure_lumps(outlined, plane, sizing)
    return Sized(outlined, lumps, draw_overlay(picture, outlined, plane.inside, lumps, sizing))


def plane_for(photo: Photo, sizing: Sizing) -> Plane:
    try:
        return plane_of(sizing, *upright_size(photo))
    except InputError as error:
        raise InputError(error.cause, file=photo.path, mend=error.mend) from error


def upright_size(photo: Photo) -> tuple[int, int]:
    return (photo.height, photo.width) if photo.is_sideways else (photo.width, photo.height)
