"""What a camera file says, before it has met the photos."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pipelines.capture.camera import Camera
from pipelines.capture.frames import AS_IT_IS, Frame
from pipelines.capture.lens import Lens
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry

# Turns OpenGL's camera axes (y up, looking along -z) into ours, and back.
GL_AXES = np.diag([1.0, -1.0, -1.0])
# A guessed reduction this near a whole number is taken to be that number.
_SNAP = 0.1
# A principal point may be off the middle by so much that it implies this many times the size.
_OFF_CENTRE = 1.25

# For formats that store no picture size: a photo's width and height -> the lens that was solved.
LensForSize = Callable[[int, int], Lens]


@dataclass(frozen=True, eq=False)
class Shot:
    name: str  # the photo, as the file spells it
    rotation: np.ndarray  # (3, 3), world to camera
    centre: np.ndarray  # (3,)
    lens: Lens | LensForSize

    def camera(self, width: int, height: int) -> Camera:
        """The camera as it was solved, given the size that its photo has now."""
        lens = self.lens if isinstance(self.lens, Lens) else self.lens(width, height)
        # Stored rotations are rounded, which far from the origin would move the camera.
        left, _, right = np.linalg.svd(self.rotation)
        rotation = left @ right
        return Camera(lens, rotation, -rotation @ self.centre)


@dataclass(eq=False)
class Solve:
    """Cameras that share one frame."""

    shots: list[Shot] = field(default_factory=list)
    # The photos that the file lists without a pose.
    unaligned: list[str] = field(default_factory=list)
    # Reads the sparse points, which are needed only where there is no other geometry.
    points: Callable[[], Geometry] | None = None
    # The frames that this tool exports geometry in, the most likely first.
    frames: list[Frame] = field(default_factory=lambda: [AS_IT_IS])
    # The cameras' coordinate system, as "EPSG:4978" or "ENU:latitude,longitude", and others that
    # the file mentions.
    crs: str | None = None
    other_crs: list[str] = field(default_factory=list)
    # Files that were read besides those that the reader was given.
    extra_files: list[Path] = field(default_factory=list)
    # Files of a single photo's camera that could not be read.
    faults: list[InputError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def cloud(positions: object, colours: object = None) -> Geometry:
    """Sparse points from (N, 3) positions and colours to 255, as arrays or lists, even of text."""
    vertices = np.array(positions, dtype=float).reshape(-1, 3)
    if colours is None:
        return Geometry(vertices)
    levels = np.array(colours, dtype=float).reshape(vertices.shape)
    return Geometry(vertices, colours=levels.round().clip(0, 255).astype(np.uint8))


def likely_reduction(estimate: float) -> float:
    """People mostly halve or quarter their photos, so an estimate near such a factor means it."""
    return round(estimate) if abs(round(estimate) - estimate) <= _SNAP * estimate else estimate


def solved_size(width: int, height: int, cx: float, cy: float) -> tuple[int, int]:
    """The size that a photo had when it was solved, given a principal point near its middle."""
    estimate = 2 * (cx + cy) / (width + height)
    factor = likely_reduction(estimate) if estimate > _OFF_CENTRE else 1
    # A solve on reduced copies is by a whole factor. Any other shortfall is from cropping.
    if 0 < estimate < 1 / _OFF_CENTRE and likely_reduction(1 / estimate) % 1 == 0:
        factor = 1 / round(1 / estimate)
    middle = np.array([2 * cx, 2 * cy]) / factor
    if np.abs(middle - (height, width)).sum() < np.abs(middle - (width, height)).sum() / 4:
        width, height = height, width  # It was solved on its side.
    return round(width * factor), round(height * factor)
