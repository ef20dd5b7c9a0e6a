"""VisualSFM's NVM, and its look-alikes from COLMAP and OpenSfM. Each model in it is a solve."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from pipelines.capture.calibrations import Calibration
from pipelines.capture.formats.text import at_line, content_lines, floats, read_text
from pipelines.capture.formats.tracks import Tracks, read_tracks, size_within_reach
from pipelines.capture.lens import Lens
from pipelines.capture.poses import Shot, Solve, likely_reduction, solved_size
from pipelines.core.errors import InputError
from pipelines.files.arrays import parse_numbers
from pipelines.files.rotations import from_quaternion

# Sightings that lie this many focal lengths off their projections count from the corner.
_LEAST_CORNER_OFFSET = 0.05


def read(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    lines = iter(content_lines(read_text(files[0])))
    header = next(lines)[1].split()
    if not header[0].startswith("NVM_V3"):
        raise InputError("This is not an NVM file: it does not start with NVM_V3.")
    # FixedK is followed by fx, cx, fy and cy.
    fixed = floats(header[2:6], 4) if header[1:2] == ["FixedK"] else None
    solves = []
    while count := _read_count(lines):
        solves.append(_read_model(lines, count, header[0].endswith("R9T"), fixed))
    return solves


def _read_count(lines: Iterator[tuple[int, str]]) -> int:
    number, line = next(lines, (0, "0"))
    with at_line(number, line):
        return int(line)


def _read_model(
    lines: Iterator[tuple[int, str]], count: int, has_matrices: bool, fixed: np.ndarray | None
) -> Solve:
    cameras = [_read_camera(*next(lines), has_matrices) for _ in range(count)]
    names, rotations, centres, focals, terms = map(np.array, zip(*cameras, strict=True))
    point_count = _read_count(lines)
    text = "\n".join(line for _, line in islice(lines, point_count))
    tracks = read_tracks(parse_numbers(text.encode()), point_count)
    middles = _middles(tracks, rotations, centres, focals, terms)
    reaches = tracks.reaches(focals)
    solve = Solve(points=tracks.cloud)
    for index, name in enumerate(names.tolist()):
        if fixed is not None:
            lens = partial(_fixed_lens, fixed=fixed, r=terms[index])
        elif middles is not None:
            lens = partial(_corner_lens, focal=focals[index], r=terms[index], middle=middles[index])
        else:
            lens = partial(_centred_lens, focal=focals[index], r=terms[index], reach=reaches[index])
        solve.shots.append(Shot(name, rotations[index], centres[index], lens))
    return solve


def _read_camera(number: int, line: str, has_matrices: bool) -> tuple:
    """Its name, rotation, centre, focal length and radial term."""
    length = 15 if has_matrices else 10
    with at_line(number, line):
        name, *words = line.rsplit(maxsplit=length)
        values = floats(words, length)
    if has_matrices:
        rotation = values[1:10].reshape(3, 3)
        centre = -rotation.T @ values[10:13]
    else:
        rotation, centre = from_quaternion(*values[1:5]), values[5:8]
    # VisualSFM writes a quotation mark for each space in a name.
    return name.strip('"').replace('"', " "), rotation, centre, values[0], values[-2]


def _middles(
    tracks: Tracks, rotations: np.ndarray, centres: np.ndarray, focals: np.ndarray, r: np.ndarray
) -> np.ndarray | None:
    """Half of each camera's picture width (C,), if sightings count from the corner.

    Only x is used, because OpenSfM writes y out of scale.
    """
    seen_by = tracks.cameras
    offsets = tracks.heads[tracks.points, :3] - centres[seen_by]
    local = np.einsum("sij,sj->si", rotations[seen_by], offsets)
    x, y = local[:, :2].T / local[:, 2]
    shifts = tracks.pixels[:, 0] - focals[seen_by] * x * (1 - r[seen_by] * (x * x + y * y))
    if not shifts.size or (usual := np.nanmedian(shifts)) < _LEAST_CORNER_OFFSET * focals.min():
        return None
    ends = np.cumsum(np.bincount(seen_by, minlength=len(focals)))
    by_camera = np.split(shifts[np.argsort(seen_by)], ends[:-1])
    return np.array([np.median(own) if own.size else usual for own in by_camera])


def _centred_lens(width: int, height: int, *, focal: float, r: float, reach: float) -> Lens:
    size = size_within_reach(width, height, reach)
    return Calibration.centred(*size, focal, focal).inverse_radial(r)


def _corner_lens(width: int, height: int, *, focal: float, r: float, middle: float) -> Lens:
    factor = likely_reduction(2 * middle / width)
    # COLMAP stores its own radial term, negated.
    return Calibration.centred(round(width * factor), round(height * factor), focal, focal).brown(
        [-r]
    )


def _fixed_lens(width: int, height: int, *, fixed: np.ndarray, r: float) -> Lens:
    fx, cx, fy, cy = fixed
    return Calibration(*solved_size(width, height, cx, cy), fx, fy, cx, cy).inverse_radial(r)
