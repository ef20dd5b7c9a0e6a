"""Intrinsics and distortion, in COLMAP's lens models."""

import signal
import threading
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pycolmap

# pycolmap takes SIGTERM over, to print a native stack trace. Only the main thread can take it back.
if threading.current_thread() is threading.main_thread():
    signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGTERM) or signal.SIG_DFL)

# How far from the principal point a distortion polynomial is trusted, where the corners are at 1.
TRUSTED_FIELD = 1.25
# The parameters that are the x and y parts of one vector, in any of the models.
_VECTORS = (("p2", "p1"), ("p0", "p1"), ("sx1", "sy1"), ("s0", "s2"), ("s1", "s3"))


@dataclass(frozen=True)
class Lens:
    model: str
    width: int
    height: int
    params: tuple[float, ...]
    # How far u moves for each pixel that v lies below the principal point. COLMAP has no such term.
    skew: float = 0.0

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
        """The (3, 3) pinhole part. For a panorama, that is the pinhole that fits its middle."""
        camera = self.to_colmap()
        if camera.is_spherical():
            return Lens.pinhole(self.width, self.height, self.width / (2 * np.pi)).matrix
        return camera.calibration_matrix()

    @cached_property
    def is_pinhole(self) -> bool:
        """Whether `matrix` alone describes the lens."""
        camera = self.to_colmap()
        return camera.is_perspective_pinhole() and camera.is_undistorted() and not self.skew

    def project(self, points: np.ndarray) -> np.ndarray:
        """Camera (N, 3) -> pixels (N, 2), NaN where the lens cannot see."""
        pixels = self.to_colmap().img_from_cam(points)
        if not self.is_pinhole:
            # Far off the axis a polynomial folds back, and would put unseen points in the frame.
            lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
            pixels[points[:, 2] < self._least_cosine * lengths] = np.nan
        return self._sheared(pixels, self.skew)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Pixels (N, 2) -> unit directions (N, 3) in the camera's frame."""
        return self.to_colmap().cam_ray_from_img(self._sheared(pixels, -self.skew))

    def resized(self, width: int, height: int) -> "Lens":
        camera = self.to_colmap()
        camera.rescale(width, height)
        stretch = width * self.height / (height * self.width)
        return replace(Lens.from_colmap(camera), skew=self.skew * stretch)

    def turned_left(self) -> "Lens":
        """The lens of this picture after a quarter turn. Skew, a fraction of a pixel, is lost."""
        names = self.to_colmap().params_info.replace(" ", "").split(",")
        old = dict(zip(names, self.params, strict=True))
        new = old | {"cx": old["cy"], "cy": self.width - old["cx"]}
        if "fx" in old:
            new |= {"fx": old["fy"], "fy": old["fx"]}
        for x, y in _VECTORS:
            if x in old:
                new |= {x: old[y], y: -old[x]}
        return Lens(self.model, self.height, self.width, tuple(new.values()))

    def _sheared(self, pixels: np.ndarray, skew: float) -> np.ndarray:
        return pixels + np.outer(pixels[:, 1] - self.matrix[1, 2], (skew, 0)) if skew else pixels

    @cached_property
    def _least_cosine(self) -> float:
        """Walk away from the axis, until the picture folds back or is left well behind."""
        camera = self.to_colmap()
        if camera.is_spherical():
            return -1.0
        centre = self.matrix[:2, 2]
        corner = np.maximum(centre, (self.width, self.height) - centre)
        reach = np.linalg.norm(corner)
        angles = np.geomspace(1e-4, np.pi, 2000)
        directions = np.column_stack([np.outer(np.sin(angles), corner / reach), np.cos(angles)])
        radii = np.linalg.norm(camera.img_from_cam(directions) - centre, axis=1)
        trusted = (np.diff(radii, append=0) > 0) & (radii < TRUSTED_FIELD * reach)
        return float(np.cos(angles[np.argmin(trusted)]))
