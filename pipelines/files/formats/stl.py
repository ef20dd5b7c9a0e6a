"""STL, which holds bare triangles."""

import re
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.arrays import distinct_rows, fits_float32, parse_numbers
from pipelines.files.companions import Companions
from pipelines.files.geometry import Geometry
from pipelines.files.limits import check_geometry_size

_TITLE_BYTES = 80
_BODY_START = 84
_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])
_TEXT_TRIANGLE = (
    "facet normal %.7g %.7g %.7g\nouter loop\n" + "vertex %r %r %r\n" * 3 + "endloop\nendfacet\n"
)
_TRIANGLES_PER_CHUNK = 20_000


def read(path: Path, companions: Companions) -> Geometry:
    data = path.read_bytes()
    # Binary files may start with "solid" too, but their triangle counts and padding hold zeros.
    is_text = b"solid" in data[:_TITLE_BYTES].lower() and b"\0" not in data[:1024]
    corners = _read_text(data) if is_text else _read_binary(data, path)
    # Adding zero makes -0.0 and 0.0 one corner.
    chosen, places = distinct_rows(corners + 0.0)
    return Geometry(corners[chosen].astype(np.float64), places.reshape(-1, 3))


def write(path: Path, geometry: Geometry) -> None:
    """Binary, or text where binary's float32 would move the corners."""
    if geometry.faces is None:
        raise InputError("STL cannot hold a point cloud.", mend="Choose PLY or LAS.")
    vertices = np.ascontiguousarray(geometry.vertices)
    is_binary = fits_float32(vertices)
    with path.open("wb") as file:
        count = len(geometry.faces).to_bytes(4, "little")
        file.write(b"Facetry".ljust(_TITLE_BYTES) + count if is_binary else b"solid Facetry\n")
        for start in range(0, len(geometry.faces), _TRIANGLES_PER_CHUNK):
            corners = vertices.take(geometry.faces[start:][:_TRIANGLES_PER_CHUNK], axis=0)
            normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
            normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(np.finfo(float).tiny)
            if is_binary:
                rows = np.zeros(len(corners), _TRIANGLE)
                rows["normal"], rows["corners"] = normals, corners
                file.write(rows.data)
            else:
                numbers = np.hstack([normals, corners.reshape(-1, 9)]).ravel().tolist()
                file.write((_TEXT_TRIANGLE * len(corners) % tuple(numbers)).encode())
        if not is_binary:
            file.write(b"endsolid Facetry\n")


def _read_binary(data: bytes, path: Path) -> np.ndarray:
    count = int.from_bytes(data[_TITLE_BYTES:_BODY_START], "little")
    if len(data) < _BODY_START + count * _TRIANGLE.itemsize:
        raise InputError("This file is truncated, or it is not an STL file.")
    check_geometry_size(path, faces=count)
    return np.frombuffer(data, _TRIANGLE, count, _BODY_START)["corners"].reshape(-1, 3)


def _read_text(data: bytes) -> np.ndarray:
    data = data.lower()
    if data.rfind(b"endsolid") < data.rfind(b"endfacet"):
        raise InputError("This file is truncated: it has no closing “endsolid”.")
    lines = re.findall(rb"vertex\s+([-+.\dni][^\r\n]*)", data)
    return parse_numbers(b" ".join(lines)).reshape(len(lines), 3)
