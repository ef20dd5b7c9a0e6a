"""What a folder holds, however little, and the capture that it makes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipelines.capture.capture import Capture, View
from pipelines.capture.frames import Frame
from pipelines.capture.geometry_files import is_named_as_sparse
from pipelines.capture.wording import FORMAT_TITLES
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.files.photos import Photo


@dataclass(eq=False)
class Inventory:
    """Paths given as text are relative to `root`."""

    root: Path
    format: str | None = None
    camera_count: int = 0
    photos: list[Photo] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    geometry: Geometry | None = None
    # The solves and the geometries on offer. The first of each is the one that was taken. There
    # are no geometry files where the solve's sparse points serve.
    camera_files: list[str] = field(default_factory=list)
    geometry_files: list[str] = field(default_factory=list)
    # Photo name -> a mask that came with it. These are offered, never used unasked.
    masks: dict[str, Path] = field(default_factory=dict)
    # Path -> why that file is not used.
    ignored: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # Those of the warnings that are about the geometry's own materials and textures.
    geometry_warnings: list[str] = field(default_factory=list)
    # Why no job can run on this yet.
    problem: InputError | None = None
    is_single_file: bool = False
    # The frames that the geometry may be in, the most likely first.
    frames: list[Frame] = field(default_factory=list)
    # The files that the cameras came from, and those that the geometry and its textures came from.
    camera_sources: list[Path] = field(default_factory=list)
    geometry_sources: list[Path] = field(default_factory=list)

    @property
    def photos_alone(self) -> bool:
        """Whether there are photos to align, and no camera file."""
        return self.problem is None and not self.camera_files

    @property
    def format_title(self) -> str | None:
        return FORMAT_TITLES[self.format] if self.format else None

    @property
    def geometry_suffix(self) -> str:
        """The extension that the object is written with."""
        return Path(self.geometry_files[0]).suffix.lower() if self.geometry_files else ".ply"

    def check(self, progress: Progress) -> None:
        """Raise what stands in a job's way, or else pass the warnings on."""
        if self.problem:
            raise self.problem
        for warning in self.warnings:
            progress.warn(warning)

    def capture(self) -> Capture:
        if self.geometry is None or not self.views:
            raise self.problem or InputError(
                "This capture has no camera file.",
                file=self.root,
                mend="Export the cameras from your photogrammetry tool, and add that file.",
            )
        files = [*self.geometry_sources, *self.camera_sources, *(p.path for p in self.photos)]
        files = list(dict.fromkeys(files))
        is_sparse = self.geometry.faces is None and (
            not self.geometry_files or is_named_as_sparse(self.geometry_sources[0])
        )
        suffix = self.geometry_suffix
        return Capture(
            self.views, self.photos, self.geometry, suffix, files, self.frames, is_sparse
        )

    def summary(self) -> dict[str, Any]:
        geometry = self.geometry
        is_mesh = geometry is not None and geometry.faces is not None
        count = 0 if geometry is None else geometry.element_count
        problems = (
            [self.problem.describe(self.root)] if self.problem and not self.is_single_file else []
        )
        return {
            "format": self.format,
            "cameras": self.camera_count,
            "photos": len(self.photos),
            "faces": count if is_mesh else 0,
            "points": 0 if is_mesh else count,
            "warnings": list(dict.fromkeys(problems + self.warnings)),
        }
