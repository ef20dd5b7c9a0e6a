"""Working out what a folder holds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pycolmap

from pipelines.capture.camera import Camera
from pipelines.capture.capture import Capture, View
from pipelines.capture.choice import CaptureChoice
from pipelines.capture.frames import AS_IT_IS, Frame, candidate_frames, given_frame
from pipelines.capture.lens import Lens
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import GEOMETRY_SUFFIXES, read_geometry
from pipelines.files.photos import PHOTO_SUFFIXES, Photo, open_photo


@dataclass(eq=False)
class Inventory:
    """What was found, however little. Paths given as text are relative to `root`."""

    root: Path
    format: str | None = None
    camera_count: int = 0
    photos: list[Photo] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    geometry: Geometry | None = None
    # The solves and the geometries on offer. The first of each is the one that was taken.
    camera_files: list[str] = field(default_factory=list)
    geometry_files: list[str] = field(default_factory=list)
    # Photo name -> a mask that came with it. These are offered, never used unasked.
    masks: dict[str, Path] = field(default_factory=dict)
    # Path -> why that file is not used.
    ignored: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # Why no job can run on this yet.
    problem: InputError | None = None
    # The frames that the geometry may be in, the most likely first.
    frames: list[Frame] = field(default_factory=list)

    @property
    def photos_alone(self) -> bool:
        """Whether there are photos to align, and no camera file."""
        return self.problem is None and not self.camera_files

    def check(self, progress: Progress) -> None:
        """Raise what stands in a job's way, or else pass the warnings on."""
        if self.problem:
            raise self.problem
        for warning in self.warnings:
            progress.warn(warning)

    def capture(self) -> Capture:
        assert self.geometry is not None
        geometry_file = self.root / self.geometry_files[0]
        files = [geometry_file, *(photo.path for photo in self.photos)]
        suffix = geometry_file.suffix.lower()
        return Capture(self.views, self.photos, self.geometry, suffix, files, self.frames)

    def summary(self) -> dict[str, Any]:
        geometry = self.geometry
        is_mesh = geometry is not None and geometry.faces is not None
        count = 0 if geometry is None else geometry.element_count
        return {
            "format": self.format,
            "cameras": self.camera_count,
            "photos": len(self.photos),
            "faces": count if is_mesh else 0,
            "points": 0 if is_mesh else count,
            "warnings": self.warnings,
        }


def inspect_capture(path: Path, choice: CaptureChoice | None = None) -> Inventory:
    found = Inventory(root=path)
    files = sorted(file for file in path.rglob("*") if file.is_file())
    found.photos = [open_photo(f, f.name) for f in files if f.suffix.lower() in PHOTO_SUFFIXES]
    found.camera_files = [str(f.parent.relative_to(path)) for f in files if f.stem == "cameras"]
    found.geometry_files = [
        str(f.relative_to(path)) for f in files if f.suffix.lower() in GEOMETRY_SUFFIXES
    ]
    if found.photos and not found.camera_files:
        return found
    if not (found.photos and found.camera_files and found.geometry_files):
        found.problem = InputError("A capture needs photos, cameras and geometry.", file=path)
        return found
    photos = {photo.name: photo for photo in found.photos}
    images = pycolmap.Reconstruction(path / found.camera_files[0]).images.values()
    found.format, found.camera_count = "colmap", len(images)
    for image in sorted(images, key=lambda image: image.name):
        pose = image.cam_from_world().matrix()
        camera = Camera(Lens.from_colmap(image.camera), pose[:, :3], pose[:, 3])
        found.views.append(View(photos[image.name], camera))
    found.geometry = read_geometry(path / found.geometry_files[0])
    transform = choice and choice.transform
    found.frames = [given_frame(transform)] if transform else candidate_frames([AS_IT_IS])
    return found


def open_capture(path: Path, choice: CaptureChoice, progress: Progress) -> Capture:
    """Read a capture for a job, or raise an InputError that says what is missing."""
    found = inspect_capture(path, choice)
    found.check(progress)
    return found.capture()
