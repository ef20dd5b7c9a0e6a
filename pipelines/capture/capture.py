"""A capture, read and ready for a job."""

from dataclasses import dataclass, field
from pathlib import Path

from pipelines.capture.camera import Camera
from pipelines.capture.frames import AS_IT_IS, Frame
from pipelines.files.geometry import Geometry
from pipelines.files.photos import Photo


@dataclass(frozen=True, eq=False)
class View:
    """A photo with its pose. The camera has the photo's size."""

    photo: Photo
    camera: Camera


@dataclass(frozen=True, eq=False)
class Capture:
    views: list[View]
    # Every photo that was found, those without a pose too.
    photos: list[Photo]
    geometry: Geometry
    # The extension that the object is written with, such as ".ply".
    geometry_suffix: str
    # The files that were read, for the result's record of its inputs.
    files: list[Path]
    # The frames that the geometry may be in, the most likely first. None is applied yet.
    frames: list[Frame] = field(default_factory=lambda: [AS_IT_IS])
    # Whether the geometry is a solve's own tie points, which cover only what has texture.
    is_sparse: bool = False
