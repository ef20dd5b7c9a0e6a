"""Small pictures of photos and their masks."""

from pathlib import Path

import cv2
import numpy as np

from pipelines.files.masks import read_mask
from pipelines.files.photos import Photo, turn_upright

# From the Okabe-Ito palette, which colour-blind people can tell apart. The viewer uses the same.
OBJECT_COLOUR = (230, 159, 0)
BACKDROP = np.array([32, 36, 44], np.float32)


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


def _spotlight(picture: np.ndarray, mask: np.ndarray) -> np.ndarray:
    shown = 0.25 + mask[..., None] * np.float32(0.75 / 255)
    lit = (picture * shown + BACKDROP * (1 - shown)).astype(np.uint8)
    outlines, _ = cv2.findContours(
        (mask > 127).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    thickness = max(1, round(max(mask.shape) / 700))
    return cv2.polylines(lit, outlines, True, OBJECT_COLOUR, thickness, cv2.LINE_AA)
