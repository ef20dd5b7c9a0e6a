"""The black margins that undistorting leaves around photos. The model may reach into them."""

from collections.abc import Sequence

import cv2
import numpy as np

from pipelines.files.photos import Photo

# A margin is darker than this in all of a few photos, read at this size.
_BLACK = 16
_PHOTOS = 4
_SIDE = 1600
# Black that reaches further in than this share of the frame is a backdrop, or the sky.
_WIDEST = 0.15


def find_margin(photos: Sequence[Photo]) -> np.ndarray | None:
    """(H, W) bool, for photos of one size; None where they have no margin."""
    if len(photos) < _PHOTOS:
        return None
    sample = photos[:: len(photos) // _PHOTOS][:_PHOTOS]
    is_black = np.max([photo.read(_SIDE) for photo in sample], axis=0).max(axis=2) < _BLACK
    # The frame around the picture joins all that touches its edge.
    _, regions = cv2.connectedComponents(np.pad(is_black, 1, constant_values=True).view(np.uint8))
    margin = (regions == regions[0, 0])[1:-1, 1:-1]
    rows, columns = (round(_WIDEST * side) for side in margin.shape)
    if not margin.any() or margin[rows:-rows, columns:-columns].any():
        return None
    return cv2.resize(margin.view(np.uint8), (photos[0].width, photos[0].height)).view(bool)
