"""Bundler's .out file, whose photos are named by a list beside it."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pipelines.capture.calibrations import Calibration
from pipelines.capture.formats.text import content_lines, read_text
from pipelines.capture.formats.tracks import read_tracks, size_within_reach
from pipelines.capture.lens import Lens
from pipelines.capture.poses import GL_AXES, Shot, Solve
from pipelines.core.errors import InputError
from pipelines.files.arrays import parse_numbers
from pipelines.files.kinds import PHOTO_SUFFIXES
from pipelines.files.masks import is_named_as_mask
from pipelines.files.paths import shared_length

_CAMERA_NUMBERS = 15
_LIST_NAME = re.compile(r".*list.*\.txt|.*\.lst", re.IGNORECASE)
# A list may give a 0 and the EXIF focal length after each name.
_FOCAL_PRIOR = re.compile(r"\s+0\s+[\d.eE+]+$")


def read(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    lines = content_lines(read_text(files[0]))
    numbers = parse_numbers("\n".join(line for _, line in lines).encode())
    count, point_count = int(numbers[0]), int(numbers[1])
    end = 2 + count * _CAMERA_NUMBERS
    if end > len(numbers):
        raise InputError(f"This file is truncated: it ends before the last of its {count} cameras.")
    cameras = numbers[2:end].reshape(count, _CAMERA_NUMBERS)
    tracks = read_tracks(numbers[end:], point_count)
    solve = Solve(points=tracks.cloud)
    names = _photo_names(files[0], count, others, solve)
    for name, row, reach in zip(names, cameras, tracks.reaches(cameras[:, 0]), strict=True):
        if not row[0]:
            solve.unaligned.append(name)
            continue
        # The pose is world to camera, with OpenGL's axes.
        rotation = row[3:12].reshape(3, 3)
        lens = partial(_lens, focal=row[0], radial=row[1:3].tolist(), reach=reach)
        solve.shots.append(Shot(name, GL_AXES @ rotation, -rotation.T @ row[12:], lens))
    return [solve]


def _lens(width: int, height: int, *, focal: float, radial: list[float], reach: float) -> Lens:
    return Calibration.centred(*size_within_reach(width, height, reach), focal, focal).brown(radial)


def _photo_names(path: Path, count: int, others: Sequence[Path], solve: Solve) -> list[str]:
    lists = [file for file in others if _LIST_NAME.fullmatch(file.name)]
    lists.sort(
        key=lambda f: (-shared_length(f.parts, path.parts), not f.name.startswith(path.stem))
    )
    for file in lists:
        if len(lines := content_lines(read_text(file))) == count:
            solve.extra_files.append(file)
            return [_FOCAL_PRIOR.sub("", line) for _, line in lines]
    # Metashape writes no list unless asked to, and keeps photos in the order of their names.
    folders: dict[Path, list[str]] = {}
    for file in others:
        if file.suffix.lower() in PHOTO_SUFFIXES and not is_named_as_mask(file, file.parent.parent):
            folders.setdefault(file.parent, []).append(file.as_posix())
    lacking = f"{path.name} has no list.txt that names its {count} photos"
    if names := next((names for names in folders.values() if len(names) == count), None):
        solve.warnings.append(f"{lacking}, so they were taken in the order of their names.")
        return names
    solve.warnings.append(f"{lacking}. Add the list, with one name on each line.")
    return [f"photo {number + 1}" for number in range(count)]
