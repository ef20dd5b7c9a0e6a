"""OpenSfM's and OpenDroneMap's reconstruction.json, a list of solves."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pipelines.capture.calibrations import Calibration, panorama
from pipelines.capture.formats.text import floats, read_json
from pipelines.capture.lens import Lens
from pipelines.capture.poses import Shot, Solve, cloud
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry
from pipelines.files.rotations import from_angle_axis


def read(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    return [_read_solve(reconstruction) for reconstruction in read_json(files[0])]


def _read_solve(reconstruction: dict[str, Any]) -> Solve:
    lenses = {name: _read_lens(camera) for name, camera in reconstruction["cameras"].items()}
    solve = Solve(points=partial(_read_points, reconstruction.get("points", {})))
    for name, shot in reconstruction["shots"].items():
        rotation = from_angle_axis(floats(shot["rotation"], 3))
        centre = -rotation.T @ floats(shot["translation"], 3)
        solve.shots.append(Shot(name, rotation, centre, lenses[shot["camera"]]))
    place = reconstruction.get("reference_lla", {})
    if place.get("latitude") or place.get("longitude"):
        solve.crs = f"ENU:{place['latitude']},{place['longitude']},{place.get('altitude', 0)}"
    return solve


def _read_lens(camera: dict[str, Any]) -> Lens:
    def terms(*names: str) -> list[float]:
        return [float(camera.get(name, 0)) for name in names]

    width, height = int(camera["width"]), int(camera["height"])
    kind = camera.get("projection_type", "perspective")
    if kind in ("spherical", "equirectangular"):
        return panorama(width, height)
    # Lengths are fractions of the longer side, and count from the middle.
    fx = float(camera.get("focal_x") or camera["focal"])
    fx, fy, x, y = floats([fx, camera.get("focal_y", fx), *terms("c_x", "c_y")], 4) * max(
        width, height
    )
    pinhole = Calibration.centred(width, height, fx, fy, (x, y))
    if kind in ("perspective", "brown", "radial", "simple_radial"):
        return pinhole.brown(terms("k1", "k2", "k3"), terms("p1", "p2"))
    if kind in ("fisheye", "fisheye_opencv"):
        return pinhole.fisheye(terms("k1", "k2", "k3", "k4"))
    raise InputError(
        f"OpenSfM's “{kind}” lens model is not supported.",
        mend="Use the undistorted photos and their reconstruction.json.",
    )


def _read_points(points: dict[str, Any]) -> Geometry:
    entries = points.values()
    return cloud([point["coordinates"] for point in entries], [point["color"] for point in entries])
