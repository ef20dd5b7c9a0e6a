"""transforms.json, as nerfstudio, instant-ngp and the NeRF data sets write it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.capture.calibrations import Calibration, panorama
from pipelines.capture.formats.text import floats, read_json, reading_cameras
from pipelines.capture.frames import Frame, similarity
from pipelines.capture.lens import Lens
from pipelines.capture.poses import GL_AXES, Shot, Solve, solved_size


def read(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    solve = Solve()
    for path in files:  # Several are one scene's training and test frames.
        with reading_cameras(path):
            scene = read_json(path)
            solve.shots += [_read_shot(scene | frame) for frame in scene["frames"]]
            if "applied_transform" in scene:
                applied = floats(scene["applied_transform"][:3], 3, 4)
                matrix = similarity(applied[:, :3], applied[:, 3])
                solve.frames.append(Frame("in the frame of the original solve", matrix))
    return [solve]


def _read_shot(frame: dict[str, Any]) -> Shot:
    to_world = floats(frame["transform_matrix"][:3], 3, 4)
    rotation = GL_AXES @ to_world[:, :3].T / np.cbrt(abs(np.linalg.det(to_world[:, :3])))
    has_size = "w" in frame and "h" in frame
    lens = _lens(frame, *(int(float(frame[side])) if has_size else 1 for side in "wh"))
    return Shot(
        frame["file_path"],
        rotation,
        to_world[:, 3],
        lens if has_size else partial(_unsized_lens, frame),
    )


def _unsized_lens(frame: dict[str, Any], width: int, height: int) -> Lens:
    if "cx" in frame and "cy" in frame:
        width, height = solved_size(width, height, float(frame["cx"]), float(frame["cy"]))
    return _lens(frame, width, height)


def _lens(frame: dict[str, Any], width: int, height: int) -> Lens:
    def term(name: str, default: float = 0) -> float:
        return float(frame.get(name, default))

    def focal(axis: str, side: int) -> float:
        angle = term(f"camera_angle_{axis}")
        return term(f"fl_{axis}", side / 2 / np.tan(angle / 2) if angle else 0)

    model = frame.get("camera_model", "")
    if model == "EQUIRECTANGULAR":
        return panorama(width, height)
    fx, fy = focal("x", width), focal("y", height)
    if not (fx or fy):
        raise KeyError("fl_x")
    centre = term("cx", width / 2), term("cy", height / 2)
    pinhole = Calibration(width, height, fx or fy, fy or fx, *centre)
    distort = pinhole.fisheye if "FISHEYE" in model or frame.get("is_fisheye") else pinhole.brown
    return distort([term(f"k{order}") for order in range(1, 5)], (term("p1"), term("p2")))
