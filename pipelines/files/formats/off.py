"""OFF, in which shape benchmarks come. Only its positions and faces are read."""

import re
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.arrays import check_indices, fan
from pipelines.files.companions import Companions
from pipelines.files.geometry import Geometry
from pipelines.files.limits import check_geometry_size

# The keyword may be left out, and ModelNet's files have the counts straight after it.
_HEADER = re.compile(r"\s*(?:(?:ST)?C?N?OFF)?\s*(\d+)\s+(\d+).*")


def read(path: Path, companions: Companions) -> Geometry:
    text = re.sub(r"#.*", "", path.read_text("utf-8-sig", errors="replace"))
    if not (header := _HEADER.match(text)):
        raise InputError("This is not an OFF file in text form.")
    points, polygons = map(int, header.groups())
    check_geometry_size(path, points=points, faces=polygons)
    rows = [words for line in text[header.end() :].splitlines() if (words := line.split())]
    if len(rows) < points + polygons:
        raise InputError("This file is truncated.")
    vertices = np.array([row[:3] for row in rows[:points]], np.float64).reshape(points, 3)
    if not polygons:
        return Geometry(vertices)
    rows = rows[points : points + polygons]
    sides = np.array([row[0] for row in rows], np.int64)
    corners = np.array([word for row in rows for word in row[1 : 1 + int(row[0])]], np.int64)
    if sides.min() < 0 or len(corners) != sides.sum():
        raise InputError("A face lacks some of its corners.")
    check_indices(corners, points, "vertices")
    return Geometry(vertices, corners[fan(sides)[0]].astype(np.int32))
