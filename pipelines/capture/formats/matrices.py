"""Projection matrices: one 3x4 file to a photo, as for PMVS, or Middlebury's list of K, R and t."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from pipelines.capture.calibrations import Calibration
from pipelines.capture.formats.sidecars import read_sidecars
from pipelines.capture.formats.text import at_line, content_lines, floats, read_text
from pipelines.capture.lens import Lens
from pipelines.capture.poses import Shot, Solve, solved_size
from pipelines.core.errors import InputError
from pipelines.files.arrays import parse_numbers

_NAME_ENDING = re.compile(r"[._-](p|proj|projection|cam|camera)$", re.IGNORECASE)
# Skew below this moves no pixel of any photo by a hundredth, and is only rounding.
_NEGLIGIBLE_SKEW = 1e-6


def read_singles(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    return [read_sidecars(files, _read_single)]


def read_list(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    (_, count), *lines = content_lines(read_text(files[0]))
    solve = Solve()
    for number, line in lines:
        with at_line(number, line):
            name, *words = line.rsplit(maxsplit=21)
            values = floats(words, 7, 3)
        solve.shots.append(_decompose(name, values[:3] @ np.column_stack([values[3:6], values[6]])))
    if len(solve.shots) < int(count):
        raise InputError(f"This file is truncated: it holds {len(lines)} of its {count} cameras.")
    return [solve]


def _read_single(name: str, path: Path) -> Shot:
    text = " ".join(line for _, line in content_lines(read_text(path)))
    numbers = parse_numbers(text.removeprefix("CONTOUR ").encode())
    if len(numbers) != 12:
        raise InputError(f"This file holds {len(numbers)} numbers, and a 3x4 matrix has 12.")
    return _decompose(_NAME_ENDING.sub("", name), numbers.reshape(3, 4))


def _decompose(name: str, projection: np.ndarray) -> Shot:
    """Split P = K [R | t], which is known only up to a factor of either sign."""
    left = projection[:, :3] * np.sign(np.linalg.det(projection[:, :3]))
    # K K' = left left', and K is upper triangular: Cholesky's factor with its axes reversed.
    pinhole = np.linalg.cholesky((left @ left.T)[::-1, ::-1])[::-1, ::-1]
    centre = -np.linalg.solve(projection[:, :3], projection[:, 3])
    return Shot(
        name, np.linalg.solve(pinhole, left), centre, partial(_lens, pinhole / pinhole[2, 2])
    )


def _lens(matrix: np.ndarray, width: int, height: int) -> Lens:
    (fx, shear, cx), (_, fy, cy), _ = matrix.tolist()
    skew = shear / fy if abs(shear / fy) > _NEGLIGIBLE_SKEW else 0.0
    return Calibration(*solved_size(width, height, cx, cy), fx, fy, cx, cy, skew).brown()
