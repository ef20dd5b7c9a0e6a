"""Solves that come as one file to a photo."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pipelines.capture.formats.text import reading_cameras
from pipelines.capture.poses import Shot, Solve
from pipelines.core.errors import InputError


def read_sidecars(files: Sequence[Path], read_one: Callable[[str, Path], Shot | None]) -> Solve:
    """`read_one(photo name, file)` gives None for no pose. A bad file costs only its own photo."""
    solve = Solve()
    for path in files:
        name = path.with_suffix("").as_posix()
        try:
            with reading_cameras(path):
                shot = read_one(name, path)
        except InputError as fault:
            solve.faults.append(fault)
            continue
        if shot:
            solve.shots.append(shot)
        else:
            solve.unaligned.append(name)
    if solve.faults and not solve.shots:
        raise solve.faults[0]
    return solve
