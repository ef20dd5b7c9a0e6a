"""Small pictures of photos and their masks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ImageColor

from pipelines.files.masks import read_mask
from pipelines.files.photos import Photo, turn_upright

# From the Okabe-Ito palette, which colour-blind people can tell apart. The viewer uses the same.
OBJECT_COLOUR = (230, 159, 0)
BACKDROP = np.array([32, 36, 44], np.float32)
# How fully a label's colour covers the photo, and the backdrop covers the rest.
_TINT, _DIMMING = 0.7, 0.45


def encode_jpeg(picture: np.ndarray) -> bytes:
    """From (H, W, 3) uint8 RGB."""
    bgr = np.ascontiguousarray(picture[..., ::-1])
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 86))[1].tobytes()


def photo_picture(
    photo: Photo, longest_side: int, *, upright: bool, mask_file: Path | None = None
) -> np.ndarray:
    """(H, W, 3) uint8. With a mask, the object is outlined and the rest is dimmed."""
    picture = photo.read(longest_side)
    if mask_file:
        mask = read_mask(mask_file, photo).view(np.uint8) * np.uint8(255)
        picture = _spotlight(
            picture, cv2.resize(mask, picture.shape[1::-1], None, 0, 0, cv2.INTER_AREA)
        )
    return turn_upright(picture, photo.orientation) if upright else picture


def colour_table(palette: Mapping[Any, str]) -> np.ndarray:
    """(256, 3) by value, from "#rrggbb" colours. Values that have none get the backdrop's."""
    table = np.tile(BACKDROP, (256, 1))
    for value, colour in palette.items():
        table[value] = ImageColor.getrgb(colour)
    return table


def tinted(picture: np.ndarray, labels: np.ndarray, palette: Mapping[Any, str]) -> np.ndarray:
    """(H, W, 3) uint8: `picture` in grey, under the "#rrggbb" colours of `labels` (of any size).

    Grey keeps the photo's own hues from passing for labels. Values with no colour are dimmed.
    """
    colours, strengths = colour_table(palette), np.full(256, _DIMMING)
    strengths[list(palette)] = _TINT
    labels = cv2.resize(labels, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    grey = cv2.cvtColor(np.ascontiguousarray(picture), cv2.COLOR_RGB2GRAY)
    # For each label and grey level.
    mixes = np.arange(256)[:, None] * (1 - strengths)[:, None, None]
    return (mixes + (colours * strengths[:, None])[:, None]).astype(np.uint8)[labels, grey]


def _spotlight(picture: np.ndarray, mask: np.ndarray) -> np.ndarray:
    shown = 0.25 + mask[..., None] * np.float32(0.75 / 255)
    lit = (picture * shown + BACKDROP * (1 - shown)).astype(np.uint8)
    outlines, _ = cv2.findContours(
        (mask > 127).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    thickness = max(1, round(max(mask.shape) / 700))
    return cv2.polylines(lit, outlines, True, OBJECT_COLOUR, thickness, cv2.LINE_AA)
