"""Coordinate systems on the Earth: "EPSG:32610", or a local "ENU:latitude,longitude[,height]".

Only codes are taken from files, never whole definitions, which could name other files. Datums and
geoids are left as they are: a tool exports its cameras and its mesh on the same ones.
"""

import re
from functools import cache
from typing import Any

import numpy as np

from pipelines.capture.frames import similarity
from pipelines.files.rotations import about

EARTH_CENTRED = "EPSG:4978"
_WGS84 = 4326
_EPSG = re.compile(r"EPSG:(\d{1,6})(\+\d+)?")
_ENU = re.compile(r"ENU:(-?[\d.]+),\s*(-?[\d.]+)(?:,\s*(-?[\d.]+))?")
_EARTH_RADII = (6.3e6, 6.4e6)
# In metres: long enough for float64, and short enough for a map to be flat.
_STEP = 10.0


def is_on_earth(point: np.ndarray) -> bool:
    """Whether `point` (3,) can be Earth-centred coordinates of a place on the ground."""
    return _EARTH_RADII[0] < float(np.linalg.norm(point)) < _EARTH_RADII[1]


def is_known(crs: str | None) -> bool:
    return bool(crs and (_ENU.fullmatch(crs) or _look_up(crs)))


def is_in_degrees(crs: str | None) -> bool:
    return bool(crs and (system := _look_up(crs)) and system.is_geographic)


def convert(points: np.ndarray, source: str | None, target: str | None) -> np.ndarray:
    """(N, 3) from one known system to another, with x east and y north."""
    return _through(target, _through(source, points, "FORWARD"), "INVERSE")


def move_pose(
    centre: np.ndarray, source: str | None, target: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """A place (3,) in another system, and how its axes turn (3, 3).

    The axes of a system in degrees are east, north and up at the place itself.
    """
    moved = convert(centre[None], source, target)[0]
    if is_in_degrees(source):
        source = f"ENU:{centre[1]:.12f},{centre[0]:.12f}"
    linear = local_similarity(source, target, moved)[:3, :3]
    return moved, linear / np.cbrt(np.linalg.det(linear))


def local_similarity(source: str | None, target: str | None, near: np.ndarray) -> np.ndarray:
    """The (4, 4) that best takes `source` to `target` around `near` (3,), a place in `target`."""
    steps = convert(near + _STEP * np.vstack([np.zeros(3), np.eye(3)]), target, source)
    if not np.isfinite(steps).all():
        return np.full((4, 4), np.nan)
    left, scales, right = np.linalg.svd(np.linalg.inv((steps[1:] - steps[0]).T / _STEP))
    # A map stretches its two level axes alike, and the median picks their scale.
    linear = left @ right * np.median(scales)
    return similarity(linear, near - linear @ steps[0])


def utm_zone(crs: str | None, point: np.ndarray) -> str:
    longitude, latitude, _ = convert(point[None], crs, f"EPSG:{_WGS84}")[0]
    return f"EPSG:{(32601 if latitude >= 0 else 32701) + int(longitude + 180) // 6 % 60}"


@cache
def _look_up(crs: str) -> Any:
    if not (code := _EPSG.fullmatch(crs)):
        return None
    import pyproj  # Most captures are not georeferenced, and need not wait for it.

    try:
        system = pyproj.CRS.from_epsg(int(code[1]))
    except pyproj.exceptions.CRSError:
        return None
    return system if system.ellipsoid else None


@cache
def _steps_to_earth_centred(crs: str) -> list[Any]:
    import pyproj

    system = _look_up(crs)
    if system.is_geocentric:
        return []
    axes = f"+a={system.ellipsoid.semi_major_metre} +b={system.ellipsoid.semi_minor_metre}"
    height_unit = system.axis_info[0].unit_conversion_factor if system.is_projected else 1
    return [
        pyproj.Transformer.from_pipeline(f"+proj=affine +s33={height_unit}"),
        pyproj.Transformer.from_crs(system.to_2d(), system.geodetic_crs.to_2d(), always_xy=True),
        pyproj.Transformer.from_pipeline(f"+proj=cart {axes}"),
    ]


def _through(crs: str | None, points: np.ndarray, direction: str) -> np.ndarray:
    """Take (N, 3) "FORWARD" from `crs` to Earth-centred coordinates, or "INVERSE"."""
    assert crs
    is_forward = direction == "FORWARD"
    if local := _ENU.fullmatch(crs):
        latitude, longitude, height = (float(value or 0) for value in local.groups())
        origin = _through(f"EPSG:{_WGS84}", np.array([[longitude, latitude, height]]), "FORWARD")
        axes = about("z", longitude + 90) @ about("x", 90 - latitude)
        return points @ axes.T + origin if is_forward else (points - origin) @ axes
    for step in _steps_to_earth_centred(crs)[:: 1 if is_forward else -1]:
        points = np.column_stack(step.transform(*points.T.tolist(), direction=direction))
    return points
