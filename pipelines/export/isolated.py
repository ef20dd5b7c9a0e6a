"""A result of isolation, together with the capture that it was made from."""

from pathlib import Path

import numpy as np

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import inspect_capture
from pipelines.capture.wording import counted, some
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import file_sha256, read_result
from pipelines.files.geometry import Geometry
from pipelines.files.masks import mask_names
from pipelines.files.photos import Photo
from pipelines.projection.threads import in_threads

_RUN_AGAIN = "Give the capture that it was made from, or isolate this one again."


class Isolated:
    def __init__(self, source: Path, result: Path) -> None:
        self._source, self._result = source, result
        record = read_result(result)
        self._hashes: dict[str, str] = record["inputs"]
        choice = {name: record["settings"].get(name) for name in ("cameras", "geometry")}
        self._found = inspect_capture(source, CaptureChoice(**choice))
        if self._found.problem:
            raise self._found.problem
        self.suffix = ".ply" if self._found.photos_alone else self._found.geometry_suffix
        # The capture's files that the export depends on. Only these are compared with the result's.
        self.inputs: list[Path] = []

    def labelled_geometry(self, progress: Progress) -> tuple[Geometry, np.ndarray]:
        """The whole geometry, and whether each element (N,) is object."""
        found = self._found
        if found.photos_alone:
            self._require_unchanged([photo.path for photo in found.photos])
            geometry = self._solved_points()
        else:
            # Labels depend on the model's own file. A texture may be added or retouched later.
            self._require_unchanged(found.geometry_sources[: 1 if found.geometry_files else None])
            self.inputs = found.geometry_sources
            geometry = found.capture().geometry
        for warning in found.geometry_warnings:
            progress.warn(warning)
        path = self._result / "labels.npy"
        try:
            labels = np.load(path)
        except (OSError, ValueError, EOFError) as error:
            raise InputError("This is missing or damaged.", file=path, mend=_RUN_AGAIN) from error
        if labels.shape != (geometry.element_count,):
            raise InputError("These labels are for another model.", file=path, mend=_RUN_AGAIN)
        return geometry, labels == 1

    def masks(self, progress: Progress) -> dict[Photo, Path]:
        """Each photo that has a mask in the result, and that mask."""
        photos = self._found.photos
        self._require_unchanged([photo.path for photo in photos])
        names = mask_names(photo.name for photo in photos)
        paths = {photo: self._result / "masks" / names[photo.name] for photo in photos}
        masks = {photo: path for photo, path in paths.items() if path.is_file()}
        if not masks:
            raise InputError("This result has no masks.", file=self._result, mend=_RUN_AGAIN)
        if lacking := [photo.name for photo in photos if photo not in masks]:
            progress.warn(
                f"There is no mask for {counted(len(lacking), 'photo')}: {some(lacking)}."
            )
        return masks

    def _solved_points(self) -> Geometry:
        """The cloud of a capture that was only photos, which its result holds as a COLMAP model."""
        points = inspect_capture(self._result / "sparse").geometry
        if points is None:
            raise InputError("This result has no points.", file=self._result, mend=_RUN_AGAIN)
        return points

    def _require_unchanged(self, files: list[Path]) -> None:
        self.inputs = files
        for file, sha256 in zip(files, in_threads(file_sha256, files), strict=True):
            name = file.relative_to(self._source).as_posix()
            if self._hashes.get(name) != sha256:
                how = "has changed" if name in self._hashes else "was not among them"
                raise InputError(
                    f"This result was made from other inputs: {name} {how}.",
                    file=self._result,
                    mend=_RUN_AGAIN,
                )
