"""Mistakes drawn over a photo and on a surface. Pictures are (H, W, 3) uint8."""

import cv2
import numpy as np
from PIL import Image, ImageOps
from safetensors.numpy import load

from pipelines.capture.inventory import Inventory
from pipelines.exchange.label_set import resized
from pipelines.files.labels import Labels
from pipelines.files.photos import Photo, turn_upright
from pipelines.preview.packing import pack
from pipelines.preview.pictures import BACKDROP, colour_table, tinted
from pipelines.preview.portrait import portrait
from pipelines.preview.reduction import reduce
from pipelines.projection.framing import up_direction
from pipelines.scoring.matches import PALETTES, Match, matches

_SIDE = 480
# Photos are read at this size, so that a small object is still sharp once it is cut out.
_READ_SIDE = 2000
# More would not show in so small a picture, and their normals take seconds.
_MOST_POINTS = 120_000
# The room left around the labels, as a share of their extent.
_MARGIN = 0.12


def photo_mistakes(
    predicted: np.ndarray, truth: np.ndarray, photo: Photo | None, palette: str
) -> np.ndarray:
    """Upright, and cut to what either labels."""
    if photo:
        pixels = photo.read(_READ_SIDE)
    else:
        scale = min(1, _READ_SIDE / max(truth.shape))
        pixels = np.full((*np.ceil(np.multiply(truth.shape, scale)).astype(int), 3), 128, np.uint8)
    found = resized(Labels(matches(predicted, truth)), (pixels.shape[1], pixels.shape[0])).classes
    picture = tinted(pixels, found, PALETTES[palette])
    orientation = photo.orientation if photo else 1
    return _framed(turn_upright(picture, orientation)[_window(turn_upright(found, orientation))])


def surface_mistakes(
    predicted: np.ndarray,
    truth: np.ndarray,
    capture: Inventory,
    up: list[float] | None,
    palette: str,
) -> np.ndarray:
    """From three sides."""
    assert capture.geometry is not None
    geometry, sources = reduce(capture.geometry, most_points=_MOST_POINTS)
    found = matches(predicted[sources], truth[sources])
    # Unscored background would hide the object, and take it out of the frame.
    shown = np.where(found == Match.NOT_SCORED, predicted[sources], found)
    preview = load(pack(geometry, capture.views, capture.root))
    upwards = up_direction(capture.views) if up is None else np.array(up)
    return portrait(preview, shown, upwards, colour_table(PALETTES[palette])[found])


def _window(found: np.ndarray) -> tuple[slice, ...]:
    """The rows and columns of a square around the labels, as far as the photo goes."""
    labelled = (found != Match.BACKGROUND) & (found != Match.NOT_SCORED)
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(labelled).view(np.uint8))
    spans = np.minimum(round(max(width, height, _SIDE / 10) * (1 + _MARGIN)), found.shape)
    starts = np.clip([top + height // 2, left + width // 2] - spans // 2, 0, found.shape - spans)
    return tuple(slice(start, start + span) for start, span in zip(starts, spans, strict=True))


def _framed(picture: np.ndarray) -> np.ndarray:
    backdrop = tuple(BACKDROP.astype(int).tolist())
    return np.asarray(ImageOps.pad(Image.fromarray(picture), (_SIDE, _SIDE), color=backdrop))
