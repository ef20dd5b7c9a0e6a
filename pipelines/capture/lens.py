"""Intrinsics and distortion, in COLMAP's lens models."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pycolmap

# How far past the frame's corners a distortion polynomial is still trusted.
_TRUSTED_FIELD = 1.25


@dataclass(frozen=True)
class Lens:
    model: str
    width: int
    height: int
    params: tuple[float, ...]

    @classmethod
    def pinhole(cls, width: int, height: int, focal: float) -> "Lens":
        return cls("PINHOLE", width, height, (focal, focal, width / 2, height / 2))

    @classmethod
    def from_colmap(cls, camera: pycolmap.Camera) -> "Lens":
        return cls(camera.model.name, camera.width, camera.height, tuple(camera.params.tolist()))

    def to_colmap(self) -> pycolmap.Camera:
        return pycolmap.Camera(
            model=self.model, width=self.width, height=self.height, params=self.params
        )

    @cached_property
    def matrix(self) -> np.ndarray:
        """The (3, 3) pinhole part."""
        return self.to_colmap().calibration_matrix()

    @cached_property
    def is_pinhole(self) -> bool:
        """Whether `matrix` alone describes the lens."""
        camera = self.to_colmap()
        return camera.is_perspective_pinhole() and camera.is_undistorted()

    def project(self, points: np.ndarray) -> np.ndarray:
        """Camera (N, 3) -> pixels (N, 2), NaN where the lens cannot see."""
        pixels = self.to_colmap().img_from_cam(points)
        if not self.is_pinhole:
            # Far off the axis a polynomial folds back, and would put unseen points in the frame.
            pixels[points[:, 2] < self._least_cosine * np.linalg.norm(points, axis=1)] = np.nan
        return pixels

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Pixels (N, 2) -> unit directions (N, 3) in the camera's frame."""
        return self.to_colmap().cam_ray_from_img(pixels)

    def resized(self, width: int, height: int) -> "Lens":
        camera = self.to_colmap()
        camera.rescale(width, height)
        return Lens.from_colmap(camera)

    @cached_property
    def _least_cosine(self) -> float:
        corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * (float(self.width), self.height)
        widest = np.arccos(np.nanmin(self.rays(corners)[:, 2]))
        return float(np.cos(min(widest * _TRUSTED_FIELD, np.pi)))
