"""What the user and the photo's file say about the camera."""

import math
from dataclasses import dataclass
from typing import Literal

from PIL import ExifTags

from pipelines.files.photos import Photo, open_image
from pipelines.measure.markup import Markup

_FILM_DIAGONAL_MM = math.hypot(36, 24)
# By EXIF's FocalPlaneResolutionUnit.
_UNIT_MM = {2: 25.4, 3: 10.0, 4: 1.0}
_CAMERA_SHAPES = (1, 5 / 4, 4 / 3, 3 / 2, 16 / 9)
_SHAPE_TOLERANCE = 0.008


@dataclass(frozen=True)
class Optics:
    width: int  # Of the upright photo.
    height: int
    focal: float | None = None  # In pixels.
    source: Literal["user", "exif"] | None = None
    # Not so where it was converted from millimetres, which takes the photo to be whole.
    is_focal_exact: bool = False
    centre: tuple[float, float] | None = None
    crop_chance: float = 0.0


def read_optics(photo: Photo, markup: Markup) -> Optics:
    with open_image(photo.path) as image:
        tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
    return optics_from(*photo.upright_size, markup, tags)


def optics_from(width: int, height: int, markup: Markup, tags: dict) -> Optics:
    numbers = {ExifTags.TAGS.get(tag): value for tag, value in tags.items() if _is_positive(value)}
    sensor = numbers.get("ExifImageWidth", width), numbers.get("ExifImageHeight", height)
    is_whole = any(_has_shape(width, height, shape) for shape in _CAMERA_SHAPES)
    is_whole &= _has_shape(width, height, max(sensor) / min(sensor))
    # A file with no camera's tags may be a scan, cut to a usual shape.
    crop_chance = (0.01 if "FocalLength" in numbers else 0.06) if is_whole else 0.9
    if markup.principal_point or markup.cropped is not None:
        crop_chance = float(bool(markup.cropped) and not markup.principal_point)
    diagonal = math.hypot(width, height)
    if markup.focal_px or markup.focal_35mm:
        focal = markup.focal_px or (markup.focal_35mm or 0) * diagonal / _FILM_DIAGONAL_MM
        source: Literal["user", "exif"] | None = "user"
    else:
        focal = _exif_focal(numbers, math.hypot(*sensor)) * diagonal
        source = "exif" if focal else None
    is_exact = bool(markup.focal_px)
    return Optics(
        width, height, focal or None, source, is_exact, markup.principal_point, crop_chance
    )


def _exif_focal(numbers: dict, sensor_diagonal: float) -> float:
    """In diagonals of the photo; 0 where EXIF does not tell."""
    if equivalent := numbers.get("FocalLengthIn35mmFilm"):
        return float(equivalent) / _FILM_DIAGONAL_MM
    unit = _UNIT_MM.get(numbers.get("FocalPlaneResolutionUnit", 2), math.inf)
    pixels_per_mm = float(numbers.get("FocalPlaneXResolution", 0)) / unit
    return float(numbers.get("FocalLength", 0)) * pixels_per_mm / sensor_diagonal


def _is_positive(value: object) -> bool:
    return hasattr(value, "__float__") and 0 < float(value) < math.inf


def _has_shape(width: int, height: int, shape: float) -> bool:
    return abs(max(width, height) / min(width, height) / shape - 1) < _SHAPE_TOLERANCE
