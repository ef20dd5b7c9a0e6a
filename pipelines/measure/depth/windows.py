"""A clicked point in space: the mean over a window of the depth map, less its outliers."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.core.errors import InputError
from pipelines.measure.depth.maps import DepthMap
from pipelines.measure.geometry.scene import Lens


@dataclass(frozen=True)
class Window:
    rays: np.ndarray  # (K, 3), for the pixels that are kept
    values: np.ndarray  # (K,)
    is_inverse: bool
    # The standard deviation of all its values, the outliers too.
    spread: float
    # Whether the point itself was an outlier. The paper then has it picked again.
    is_on_edge: bool

    def points(self, shifts: np.ndarray) -> np.ndarray:
        """(S, 3). `shifts` (S,) are the values at which inverse depth would reach infinity."""
        above = self.values - shifts[:, None]
        return (1 / above if self.is_inverse else above) @ self.rays / len(self.rays)


@dataclass(frozen=True)
class Sampler:
    depth: DepthMap
    lens: Lens
    size: tuple[int, int]  # The photo's.
    radius: int
    z_limit: float

    def window(self, pixel: np.ndarray) -> Window:
        steps = np.arange(-self.radius, self.radius + 1)
        # In this order, each pixel's mirror image is as far from the end as it is from the start.
        pixels = pixel + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        spots = (pixels[None] * self.depth.values.shape[::-1] / self.size - 0.5).astype(np.float32)
        values = cv2.remap(
            self.depth.values, spots, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        values = values[0].astype(float)
        if not (has_value := np.isfinite(values)).any():
            raise InputError(
                f"The depth map has nothing at ({pixel[0]:g}, {pixel[1]:g}).",
                mend="Move the point onto the building.",
            )
        mean, spread = values[has_value].mean(), values[has_value].std()
        is_inlier = np.abs(values - mean) <= self.z_limit * spread + 1e-6 * abs(mean)
        is_kept = is_inlier & is_inlier[::-1]
        is_kept = is_kept if is_kept.any() else is_inlier
        is_on_edge = not is_inlier[len(values) // 2]
        rays = self.lens.rays(pixels[is_kept])
        return Window(rays, values[is_kept], self.depth.is_inverse, spread, is_on_edge)
