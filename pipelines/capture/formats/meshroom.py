"""Meshroom's (AliceVision's) cameras.sfm, in which every number is a string."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.capture.calibrations import Calibration
from pipelines.capture.formats.text import floats, read_json
from pipelines.capture.frames import MESHROOM_FLIP
from pipelines.capture.lens import Lens
from pipelines.capture.poses import Shot, Solve, cloud
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry


def read(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    scene = read_json(files[0])
    version = tuple(map(int, scene["version"]))
    poses = {pose["poseId"]: pose["pose"]["transform"] for pose in scene.get("poses") or ()}
    intrinsics = {entry["intrinsicId"]: entry for entry in scene.get("intrinsics") or ()}
    rigs = {rig["rigId"]: rig["subPoses"] for rig in scene.get("rigs") or ()}
    solve = Solve()
    for view in scene["views"]:
        if view.get("poseId") not in poses:
            solve.unaligned.append(view["path"])
            continue
        rotation, centre = _read_pose(poses[view["poseId"]])
        if str(view.get("isPoseIndependant")).lower() in ("false", "0") and "rigId" in view:
            turn, offset = _read_pose(rigs[view["rigId"]][int(view["subPoseId"])]["pose"])
            rotation, centre = turn @ rotation, centre + rotation.T @ offset
        lens = _read_lens(intrinsics[view["intrinsicId"]], version)
        solve.shots.append(Shot(view["path"], rotation, centre, lens))
    if version >= (1, 2, 3):
        solve.frames.insert(0, MESHROOM_FLIP)
    if landmarks := scene.get("structure"):
        solve.points = partial(_read_points, landmarks)
    return [solve]


def _read_pose(transform: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    # The rotation is stored column by column.
    return floats(transform["rotation"], 3, 3).T, floats(transform["center"], 3)


def _read_lens(entry: dict[str, Any], version: tuple[int, ...]) -> Lens:
    width, height = int(entry["width"]), int(entry["height"])
    cx, cy = floats(entry["principalPoint"], 2)
    if version >= (1, 2, 1):
        cx, cy = cx + width / 2, cy + height / 2
    pinhole = Calibration(width, height, *_read_focal(entry, version), cx, cy)
    terms = floats(entry.get("distortionParams") or [], -1).tolist()
    kind = entry["type"]
    if kind == "pinhole":
        kind = entry.get("distortionType", "none")
    if kind in ("none", "radial1", "radial3", "radialk1", "radialk3"):
        return pinhole.brown(terms)
    if kind == "brown":
        return pinhole.brown(terms[:3], terms[3:5])
    if kind in ("fisheye", "fisheye4"):
        return pinhole.fisheye(terms)
    if kind == "fisheye1":
        return pinhole.lens("FOV", terms[0])
    raise InputError(
        f"Meshroom's “{kind}” lens model is not supported.",
        mend="Solve with a radial, Brown or fisheye model.",
    )


def _read_focal(entry: dict[str, Any], version: tuple[int, ...]) -> tuple[float, float]:
    if version < (1, 2, 2):
        pixels = floats(entry["pxFocalLength"], -1)
        return pixels[0], pixels[-1]
    focal = float(entry["focalLength"]) * int(entry["width"]) / float(entry["sensorWidth"])
    ratio = float(entry.get("pixelRatio", 1))
    if version < (1, 2, 5):
        return focal, focal / ratio
    return (focal, focal * ratio) if version < (1, 2, 11) else (focal / ratio, focal)


def _read_points(landmarks: list[dict[str, Any]]) -> Geometry:
    return cloud([point["X"] for point in landmarks], [point["color"] for point in landmarks])
