"""A photo with its lumps in their grades' colours, and the key to those below it."""

from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont, ImageOps

from pipelines.fragments.lumps import Lumps
from pipelines.fragments.records import GRADE_COLOURS, grade_names
from pipelines.fragments.spec import Sizing
from pipelines.preview.pictures import BACKDROP, encode_jpeg

# A photo's longer side is brought to within these, in pixels.
_SIDES = (512, 2048)
_COLOURS = np.array([(0, 0, 0), *map(ImageColor.getrgb, GRADE_COLOURS)], np.uint8)
# How fully its colour covers a whole lump, and how bright the outside of the region stays.
_TINT, _OUTSIDE = 0.4, 0.35
# How much of its surroundings a close-up shows on each side, by the lump's size, and how bright.
_CONTEXT, _SURROUNDINGS = 0.35, 0.5
_CLOSE_UP_SIDE = 360


def draw_overlay(
    picture: np.ndarray, outlined: np.ndarray, inside: np.ndarray, lumps: Lumps, sizing: Sizing
) -> bytes:
    """A JPEG, from the upright photo (H, W, 3), its lumps' numbers and its region (H, W).

    A cut lump has an outline but no tint, and an oversize lump has a white box.
    """
    zoom = np.clip(max(outlined.shape), *_SIDES) / max(outlined.shape)
    size = [max(1, round(zoom * side)) for side in outlined.shape[::-1]]
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    # Grey keeps the rock's own hues from passing for grades.
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), size, interpolation=method)
    shown = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    outlined, outside = (
        cv2.resize(layer, size, interpolation=cv2.INTER_NEAREST_EXACT)
        for layer in (outlined, (~inside).view(np.uint8))
    )
    grades, is_whole = np.zeros((2, lumps.numbers.max(initial=0) + 1), np.uint8)
    grades[lumps.numbers], is_whole[lumps.numbers] = lumps.grades, ~lumps.is_cut
    colours = _COLOURS[grades].take(outlined, axis=0)
    cv2.copyTo(cv2.addWeighted(shown, 1 - _TINT, colours, _TINT, 0), is_whole.take(outlined), shown)
    cv2.copyTo(cv2.convertScaleAbs(shown, alpha=_OUTSIDE), outside, shown)
    stroke = max(1, round(max(size) / 700))
    changes = cv2.morphologyEx(outlined, cv2.MORPH_GRADIENT, np.ones((2 * stroke + 1,) * 2, "u1"))
    cv2.copyTo(colours, ((changes > 0) & (outlined > 0)).view(np.uint8), shown)
    for box in np.rint(zoom * lumps.boxes[lumps.is_oversize]).astype(int).tolist():
        cv2.rectangle(shown, box, (255, 255, 255), 2 * stroke)
    names = tuple(grade_names(sizing.grade_limits, sizing.unit))
    return encode_jpeg(np.vstack([shown, _key(size[0], names)]))


def close_up(overlay: bytes, photo_size: tuple[int, int], box: tuple[int, ...]) -> bytes:
    """A square JPEG in which a lump's `box`, in the pixels of the photo, is lit."""
    picture = cv2.imdecode(np.frombuffer(overlay, np.uint8), cv2.IMREAD_COLOR_RGB)
    zoom = picture.shape[1] / photo_size[0]
    bounds, (corner, sides) = zoom * np.array(photo_size), zoom * np.reshape(box, (2, 2))
    wanted = np.minimum(sides.max() * (1 + 2 * _CONTEXT), bounds)
    start = (corner + (sides - wanted) / 2).clip(0, bounds - wanted)
    shown = cv2.convertScaleAbs(picture, alpha=_SURROUNDINGS)
    shown[_window(corner, sides)] = picture[_window(corner, sides)]
    cut = Image.fromarray(shown[_window(start, wanted)])
    return encode_jpeg(np.asarray(ImageOps.pad(cut, (_CLOSE_UP_SIDE,) * 2)))


def _window(corner: np.ndarray, sides: np.ndarray) -> tuple[slice, slice]:
    (left, top), (right, bottom) = corner.astype(int), np.ceil(corner + sides).astype(int)
    return slice(top, bottom), slice(left, right)


@lru_cache(4)
def _key(width: int, names: tuple[str, ...]) -> np.ndarray:
    height, step = max(round(width / 22), 1), width / len(names)
    key = Image.new("RGB", (width, height), tuple(BACKDROP.astype(int).tolist()))
    pen, font = ImageDraw.Draw(key), ImageFont.load_default(max(height / 2, 1))
    for index, (name, colour) in enumerate(zip(names, GRADE_COLOURS, strict=True)):
        pen.circle((index * step + height / 2, height / 2), height / 4, colour)
        pen.text((index * step + 0.9 * height, height / 2), name, "white", font, anchor="lm")
    return np.asarray(key)
