"""The marked-up photo, and the scale under a rectified one."""

from collections.abc import Iterable, Mapping
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pipelines.core.arithmetic import round_up
from pipelines.core.units import Unit
from pipelines.measure.markup import Markup
from pipelines.measure.sizes import Reading
from pipelines.measure.upright import Upright
from pipelines.reporting import fonts

# From the Okabe-Ito palette. static/measure/drawing.ts uses the same.
_MEASURED, _KNOWN, _GUIDE = (230, 159, 0), (0, 158, 115), (86, 180, 233)
_INK, _PAPER = (20, 22, 28), (255, 255, 255)
# A small photo is enlarged to this, so that its labels can be read.
_LEAST_SIDE = 1200
_SHIFT = 4  # Bits of a pixel's fraction, for OpenCV's drawing.
_LAST_LATIN = "\u2e7f"


def marked_up(
    photo: Upright, markup: Markup, readings: Mapping[str, Reading], grid: Iterable[np.ndarray]
) -> np.ndarray:
    """(H, W, 3) RGB."""
    growth = max(1, _LEAST_SIDE / max(photo.picture.shape))
    picture = cv2.resize(photo.picture, None, fx=growth, fy=growth)
    zoom, pen = photo.zoom * growth, max(picture.shape) / 1000

    def draw(points: Iterable, colour: tuple, width: float, is_closed: bool = False) -> None:
        fixed = np.rint((np.array(points) * zoom - 0.5) * 2**_SHIFT).astype(np.int32)
        cv2.polylines(picture, [fixed], is_closed, colour, round(width) or 1, cv2.LINE_AA, _SHIFT)

    for line in grid:
        draw(line, _GUIDE, 0.3 * pen)
    parallels = [line for lines in markup.parallels or () for line in lines]
    for ends in [*parallels, *(plane.edge for plane in markup.planes)]:
        draw(ends, _GUIDE, 1.5 * pen)
    shapes = [
        (
            r.points,
            _KNOWN,
            not r.length,
            " \N{MULTIPLICATION SIGN} ".join(f"{s:.4g}" for s in r.sides) + f" {markup.unit}",
        )
        for r in markup.references
        if r.points
    ]
    shapes += [
        (
            m.points,
            _MEASURED,
            m.is_area,
            f"{m.name}: {readings[m.name].text(markup.unit, m.is_area)}",
        )
        for m in markup.wanted
        if m.name in readings
    ]
    for points, colour, is_closed, _ in shapes:
        for ink, width in ((_INK, 2.6), (colour, 1.4)):
            draw(points, ink, width * pen, is_closed)
            for point in points:
                draw([point, point], ink, (width + 3) * pen)
    image = Image.fromarray(picture)
    _label(image, [(np.array(points) * zoom, text) for points, _, _, text in shapes], pen)
    return np.asarray(image)


def with_scale(picture: np.ndarray, pitch: float, unit: Unit) -> np.ndarray:
    """With a bar below it. `pitch` is the length that a pixel covers."""
    height, width = picture.shape[:2]
    size = max(14, width // 70)
    margins = 0, 3 * size, 0, max(0, 30 * size - width)
    image = Image.fromarray(
        cv2.copyMakeBorder(picture, *margins, cv2.BORDER_CONSTANT, value=_PAPER)
    )
    length, pen = round_up(pitch * image.width / 12), ImageDraw.Draw(image)
    end = size + length / pitch
    pen.rectangle((size, height + 1.25 * size, end - 1, height + 1.75 * size), _INK)
    text = f"{length:g} {unit}      1 pixel = {pitch:g} {unit}"
    pen.text((end + size / 2, height + 1.5 * size), text, _INK, _font(size, True), "lm")
    return np.asarray(image)


def _label(image: Image.Image, labels: list[tuple[np.ndarray, str]], pen: float) -> None:
    """Each at the first place along its longest side where it covers no other."""
    canvas, taken = ImageDraw.Draw(image), np.empty((0, 4))
    for points, text in labels:
        font = _font(round(13 * pen), max(text) <= _LAST_LATIN)
        half = np.array([font.getlength(text) / 2 + 4 * pen, 9 * pen])
        side = np.linalg.norm(np.diff(points, axis=0), axis=1).argmax()
        shares = np.array([[0.5], [0.35], [0.65], [0.2], [0.8]])
        places = points[side] + shares * (points[side + 1] - points[side])
        places = np.clip(places, half, np.maximum(image.size - half, half))
        gaps = np.abs(places[:, None] - taken[:, :2]) - taken[:, 2:] - half
        place = places[(gaps < 0).all(axis=2).sum(axis=1).argmin()]
        taken = np.vstack([taken, [*place, *half]])
        canvas.rounded_rectangle([*(place - half), *(place + half)], round(4 * pen), _INK)
        canvas.text(tuple(place), text, _PAPER, font, "mm")


@cache
def _font(size: int, is_latin: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(fonts.LATIN if is_latin else fonts.CJK, size)
