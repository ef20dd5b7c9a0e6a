"""COLMAP's text and binary models, whose conventions are ours.

pycolmap's own reader would load every keypoint, insists on the points, and names no line.
"""

import mmap
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import numpy as np
import pycolmap

from pipelines.capture.formats.text import at_line, content_lines, read_text, reading_cameras
from pipelines.capture.lens import Lens
from pipelines.capture.poses import Shot, Solve, cloud
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry
from pipelines.files.rotations import from_quaternion

_MODELS = {
    int(model): name
    for name, model in pycolmap.CameraModelId.__members__.items()
    if int(model) >= 0
}
_WHOLE_NUMBER = re.compile(r"-?\d+")


def read(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    # Sorting puts .txt last, and reversing lets .bin win, as it does in COLMAP.
    parts = {file.stem.lower(): file for file in sorted(files, reverse=True)}
    for part in ("cameras", "images"):
        if part not in parts:
            raise InputError(
                f"This COLMAP model has no {part}{files[0].suffix}.",
                mend="Copy the model's whole folder.",
            )
    with reading_cameras(path := parts["cameras"]):
        lenses = dict((_binary_lenses if _is_binary(path) else _text_lenses)(path))
    solve = Solve()
    with reading_cameras(path := parts["images"]):
        poses = _binary_poses(path) if _is_binary(path) else _text_poses(path, solve.warnings)
        for name, pose, lens_id in poses:
            if lens_id not in lenses:
                raise InputError(
                    f"{name} uses camera {lens_id}, which {parts['cameras'].name} lacks."
                )
            rotation = from_quaternion(*np.array(pose[:4]))
            solve.shots.append(Shot(name, rotation, -rotation.T @ pose[4:], lenses[lens_id]))
    if "points3d" in parts:
        solve.points = partial(_read_points, parts["points3d"])
    return [solve]


def _is_binary(path: Path) -> bool:
    return path.suffix.lower() == ".bin"


@cache
def _parameter_count(model: str) -> int:
    if model not in _MODELS.values():
        raise InputError(
            f"The lens model “{model}” is not known.",
            mend="Run `colmap image_undistorter` and use its model and photos.",
        )
    return len(pycolmap.Camera.create_from_model_name(0, model, 1.0, 1, 1).params)


def _text_lenses(path: Path) -> Iterator[tuple[int, Lens]]:
    for number, line in content_lines(read_text(path)):
        with at_line(number, line):
            lens_id, model, width, height, *params = line.split()
            lens = Lens(model.upper(), int(width), int(height), tuple(map(float, params)))
            if len(params) != _parameter_count(lens.model):
                raise ValueError
            yield int(lens_id), lens


def _text_poses(path: Path, warnings: list[str]) -> Iterator[tuple[str, Sequence[float], int]]:
    text, count = read_text(path), 0
    for number, line in content_lines(text):
        words = line.split(maxsplit=9)
        # Editors drop the empty line that stands for no keypoints, so lines go by their content.
        if _WHOLE_NUMBER.fullmatch(line.rsplit(maxsplit=1)[-1]) and (
            len(words) in (3, 6, 9) or (len(words) == 10 and len(words[9].split(maxsplit=2)) == 3)
        ):
            continue
        with at_line(number, line):
            yield words[9], [float(word) for word in words[1:8]], int(words[8])
        count += 1
    stated = re.search(r"# Number of images: (\d+)", text[:1000])
    if stated and int(stated[1]) > count:
        warnings.append(
            f"{path.name} may be truncated: it holds {count} of its {stated[1]} images."
        )


class _Records:
    """A cursor in a binary file, which starts with its number of records."""

    def __init__(self, data: mmap.mmap) -> None:
        self._data, self._position = data, 0

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.take("<Q")[0]))

    def take(self, layout: str) -> tuple:
        values = struct.unpack_from(layout, self._data, self._position)
        self._position += struct.calcsize(layout)
        return values

    def take_name(self) -> str:
        length = self._data.find(b"\0", self._position) - self._position
        return self.take(f"{length}sx")[0].decode(errors="replace")

    def skip_list(self, item_bytes: int) -> None:
        length = self.take("<Q")[0]
        self._position += length * item_bytes
        if self._position > len(self._data):
            raise EOFError


@contextmanager
def _records(path: Path) -> Iterator[_Records]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield _Records(data)


def _binary_lenses(path: Path) -> Iterator[tuple[int, Lens]]:
    with _records(path) as records:
        for _ in records:
            lens_id, model_id, width, height = records.take("<IiQQ")
            model = _MODELS.get(model_id, str(model_id))
            yield lens_id, Lens(model, width, height, records.take(f"<{_parameter_count(model)}d"))


def _binary_poses(path: Path) -> Iterator[tuple[str, Sequence[float], int]]:
    with _records(path) as records:
        for _ in records:
            _, *pose, lens_id = records.take("<I7dI")
            yield records.take_name(), pose, lens_id
            records.skip_list(24)


def _read_points(path: Path) -> Geometry:
    rows: list[Sequence] = []
    with reading_cameras(path, may_be_empty=True):
        if not _is_binary(path):
            rows = [line.split(maxsplit=7)[1:7] for _, line in content_lines(read_text(path))]
        elif path.stat().st_size:
            with _records(path) as records:
                for _ in records:
                    rows.append(records.take("<8x3d3B8x"))
                    records.skip_list(8)
        table = np.array(rows, dtype=float).reshape(len(rows), 6)
    return cloud(table[:, :3], table[:, 3:])
