"""A building's corner and a camera in front of it. Metres, with x along the wall and y down."""

from dataclasses import dataclass

import cv2
import numpy as np

_SKY = (200, 215, 235)
_SUPERSAMPLING = 1.5


@dataclass(frozen=True)
class Face:
    corner: np.ndarray  # (3,) where its picture starts
    axes: np.ndarray  # (2, 3) along the picture's rows, and down its columns
    size: tuple[float, float]
    picture: np.ndarray

    @property
    def normal(self) -> np.ndarray:
        return np.cross(*self.axes)

    def at(self, flat: np.ndarray) -> np.ndarray:
        return self.corner + flat @ self.axes


@dataclass(frozen=True)
class Shot:
    place: np.ndarray  # (3,)
    axes: np.ndarray  # (3, 3) rows: right, down and forward
    size: tuple[int, int]
    focal: float
    centre: np.ndarray
    # Polynomial, and so on purpose not the model that measuring fits. A barrel's is positive.
    distortion: float = 0.0

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 3) in the world, each of which reaches a depth of 1."""
        flat = (pixels - self.centre.astype(pixels.dtype)) / self.focal
        flat *= self._stretch(flat)
        axes = self.axes.astype(pixels.dtype)
        return flat @ axes[:2] + axes[2]

    def project(self, points: np.ndarray) -> np.ndarray:
        local = (points - self.place) @ self.axes.T
        flat = true = local[..., :2] / local[..., 2:]
        for _ in range(20 if self.distortion else 0):
            flat = true / self._stretch(flat)
        return self.centre + self.focal * flat

    def _stretch(self, flat: np.ndarray) -> np.ndarray:
        return 1 + self.distortion * (flat[..., :1] ** 2 + flat[..., 1:] ** 2)


def trace(shot: Shot, face: Face, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The depths (...) at which `rays` hit, infinite where they miss; and where (..., 2)."""
    start, normal, axes = shot.place - face.corner, face.normal, face.axes.astype(rays.dtype)
    with np.errstate(divide="ignore", invalid="ignore"):
        depths = float(-start @ normal) / (rays @ normal.astype(rays.dtype))
        flat = depths[..., None] * (rays @ axes.T) + (axes @ start).astype(rays.dtype)
    x, y = flat[..., 0], flat[..., 1]
    is_hit = (depths > 0) & (x > 0) & (x < face.size[0]) & (y > 0) & (y < face.size[1])
    return np.where(is_hit, depths, np.inf), flat


def render(shot: Shot, faces: list[Face]) -> tuple[np.ndarray, np.ndarray]:
    """The picture (H, W, 3) uint8, and its depth (H, W) float32, which is 0 in the sky."""
    width, height = (round(_SUPERSAMPLING * side) for side in shot.size)
    columns = (np.arange(width, dtype=np.float32) + 0.5) * (shot.size[0] / width)
    rows = (np.arange(height, dtype=np.float32) + 0.5) * (shot.size[1] / height)
    rays = shot.rays(np.stack(np.meshgrid(columns, rows), axis=-1))
    picture = np.full((height, width, 3), _SKY, np.uint8)
    nearest = np.full((height, width), np.inf, np.float32)
    for face in faces:
        depths, flat = trace(shot, face, rays)
        texels = flat * np.float32(np.divide(face.picture.shape[1::-1], face.size)) - 0.5
        seen = cv2.remap(face.picture, texels, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        cv2.copyTo(seen, (depths < nearest).view(np.uint8), picture)
        nearest = np.minimum(nearest, depths)
    inverse = cv2.resize(1 / nearest, shot.size, interpolation=cv2.INTER_LINEAR)
    depth = np.divide(1, inverse, out=np.zeros_like(inverse), where=inverse > 0)
    return cv2.resize(picture, shot.size, interpolation=cv2.INTER_AREA), depth


def develop(rng: np.random.Generator, picture: np.ndarray, clutter: int) -> np.ndarray:
    """With a lens's softness and a sensor's noise, behind so many branches, wires and bushes."""
    height, width = picture.shape[:2]
    for _ in range(clutter):
        start, colour = rng.uniform(0, [width, height]), rng.uniform(20, 110, 3).tolist()
        steps = rng.normal(0, width / 14, 2) + rng.normal(0, width / 50, (rng.integers(1, 4), 2))
        path = (start + np.cumsum([[0, 0], *steps], axis=0)).astype(np.int32)
        cv2.polylines(picture, [path], False, colour, int(rng.integers(1, 6)), cv2.LINE_AA)
        if rng.random() < 0.15:
            cv2.circle(picture, path[0], int(rng.uniform(0.01, 0.05) * width), colour, -1)
    soft = cv2.GaussianBlur(np.float32(picture), (0, 0), rng.uniform(0.5, 0.9))
    noise = 2.5 * rng.standard_normal((height, width, 1), np.float32)
    return np.clip(soft + noise, 0, 255).astype(np.uint8)
