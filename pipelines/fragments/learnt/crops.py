"""The varied crops that the networks learn from."""

import cv2
import numpy as np

from pipelines.files.labels import UNSURE
from pipelines.networks.training.data import Sample

# In a crop's instance map, where the labels are unsure or the photo has ended.
UNKNOWN = -1
# The largest factors, either way.
_ZOOM, _STRETCH, _EXPOSURE, _TINT, _CONTRAST, _SATURATION = 1.35, 1.2, 1.4, 1.1, 1.3, 1.4
# The other crops are turned by right angles, so that lumps are also seen cut by a straight frame.
_ANY_ANGLE = 0.5
_NEAR = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def varied_crop(
    sample: Sample, side: int, chance: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A picture (side, side, 3) and its instance map (side, side) int32, in another light."""
    matrix, size = _any_view(sample.picture.shape[:2], side, chance), (side, side)
    picture = cv2.warpAffine(sample.picture, matrix, size, flags=cv2.INTER_CUBIC)
    assert sample.labels.instances is not None
    classes, lumps = (
        cv2.warpAffine(layer, matrix, size, flags=cv2.INTER_NEAREST, borderValue=UNSURE)
        for layer in (sample.labels.classes, sample.labels.instances)
    )
    return _relit(picture, chance), np.where(classes == UNSURE, UNKNOWN, lumps.astype(np.int32))


def rims_of(lumps: np.ndarray) -> np.ndarray:
    """A crop's instance map (H, W) -> (H, W) bool: where a known pixel of another id is near."""
    ids = lumps.astype(np.float32)
    return cv2.dilate(ids, _NEAR) > cv2.erode(np.where(lumps == UNKNOWN, np.inf, ids), _NEAR)


def _any_view(shape: tuple[int, ...], side: int, chance: np.random.Generator) -> np.ndarray:
    """(2, 3): from a picture's pixels to a crop's."""
    angle = 90 * (chance.uniform(0, 4) if chance.random() < _ANY_ANGLE else chance.integers(4))
    scales = _ZOOM ** chance.uniform(-1, 1) * _STRETCH ** chance.uniform(-0.5, 0.5, 2)
    linear = cv2.getRotationMatrix2D((0, 0), float(angle), 1)[:, :2] * scales
    linear[0] *= chance.choice([-1, 1])
    size = np.array(shape[::-1])
    room = (size - side / scales).clip(0) / 2
    # Drawn from a wider range and pushed back, or the photo's rim would seldom be seen.
    centre = (size - 1) / 2 + (chance.uniform(-1, 1, 2) * (room + side / 4)).clip(-room, room)
    return np.column_stack([linear, (side - 1) / 2 - linear @ centre])


def _relit(picture: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    saturation = _SATURATION ** chance.uniform(-1, 1)
    picture = cv2.transform(picture, saturation * np.eye(3) + (1 - saturation) / 3)
    gains = _EXPOSURE ** chance.uniform(-1, 1) * _TINT ** chance.uniform(-1, 1, 3)
    levels = np.linspace(0, 1, 256)[:, None, None] ** (_CONTRAST ** chance.uniform(-1, 1))
    return cv2.LUT(picture, (255 * levels * gains).clip(0, 255).round().astype(np.uint8))
