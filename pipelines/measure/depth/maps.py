"""A photo's depth, from a file or a network."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.faults import reading
from pipelines.files.limits import GIB
from pipelines.files.photos import open_image
from pipelines.measure.upright import Upright

# Networks round their pictures' sides to whole patches.
_SHAPE_TOLERANCE = 0.04
_MAP_ERROR = 0.005


@dataclass(frozen=True)
class DepthMap:
    values: np.ndarray  # (H, W) float32, of any size; NaN where there is none
    # Then the values are a / depth + b, for an unknown a and b.
    is_inverse: bool
    # The standard deviation of a depth, as a share of it.
    error: float
    weights: dict[str, str] = field(default_factory=dict)


def read_depth(path: Path, is_inverse: bool, photo: Upright) -> DepthMap:
    with reading(path, "depth map", 2 * GIB):
        values = np.squeeze(_read_array(path))
        if values.ndim == 3 and np.all(values[..., 1:3] == values[..., :1]):
            values = values[..., 0]
        if values.ndim != 2 or values.dtype.kind not in "fiu":
            raise InputError(
                "This does not hold one number for each pixel.",
                mend="Save the depth itself, and not a coloured picture of it.",
            )
        height, width = values.shape
        if abs(width * photo.height / (height * photo.width) - 1) > _SHAPE_TOLERANCE:
            raise InputError(
                f"This is {width} wide and {height} high, and the photo {photo.width} and "
                f"{photo.height}.",
                mend="Give a map of the whole photo, turned as the photo is shown.",
            )
        values = values.astype(np.float32)
    has_value = np.isfinite(values) & (is_inverse | (values > 0))
    return DepthMap(np.where(has_value, values, np.nan), is_inverse, _MAP_ERROR)


def _read_array(path: Path) -> np.ndarray:
    """By content, since a server does not keep the name of a run's input."""
    with path.open("rb") as file:
        if file.read(len(np.lib.format.MAGIC_PREFIX)) == np.lib.format.MAGIC_PREFIX:
            return np.load(path, mmap_mode="r", allow_pickle=False)
    with open_image(path) as image:
        return np.asarray(image.convert("RGB") if image.mode == "P" else image)
