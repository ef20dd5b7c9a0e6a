"""BlocksExchange XML, from ContextCapture, iTwin Capture and DJI Terra."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from pipelines.capture import geodesy
from pipelines.capture.calibrations import Calibration
from pipelines.capture.formats.text import number_at, parse_xml
from pipelines.capture.lens import Lens
from pipelines.capture.poses import Shot, Solve, cloud
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry
from pipelines.files.limits import MAX_CAMERA_FILE_BYTES, check_limit
from pipelines.files.rotations import about

_DIRECTIONS = {"Right": (1, 0, 0), "Left": (-1, 0, 0), "Down": (0, 1, 0), "Up": (0, -1, 0)}
_POSITION = re.compile(rb"<Position>\s*<x>(.*?)</x>\s*<y>(.*?)</y>\s*<z>(.*?)</z>")
_COLOUR = re.compile(rb"<Red>(.*?)</Red>\s*<Green>(.*?)</Green>\s*<Blue>(.*?)</Blue>")


def read(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    # Tie points can be nearly all of a file of gigabytes, and are seldom needed.
    before, _, rest = _read_bytes(files[0]).partition(b"<TiePoints>")
    tie_points, _, after = rest.rpartition(b"</TiePoints>")
    document = parse_xml(before + after)
    systems = {
        (system.findtext("Id") or "").strip(): (system.findtext("Definition") or "").strip()
        for system in document.iterfind("SpatialReferenceSystems/SRS")
    }

    def system_of(element: Element, default: str | None) -> str | None:
        return systems.get((element.findtext("SRSId") or "").strip(), default)

    solves = []
    for block in document.iterfind("Block"):
        block_crs = system_of(block, None)
        components: dict[str, list[tuple[Shot, str | None]]] = defaultdict(list)
        unaligned = []
        for group in block.iterfind("Photogroups/Photogroup"):
            for photo in group.iterfind("Photo"):
                name = (photo.findtext("ImagePath") or "").strip()
                component = (photo.findtext("Component") or "1").strip()
                # Component 0 holds the photos that were left out, whose poses are only GPS's.
                if component == "0" or None in map(photo.find, ("Pose/Rotation", "Pose/Center")):
                    unaligned.append(name)
                else:
                    shot = _read_shot(name, photo, group)
                    components[component].append((shot, system_of(group, block_crs)))
        for placed in components.values() or [[]]:
            solve = _in_one_system(placed)
            solve.unaligned, solve.other_crs = unaligned, list(systems.values())
            if tie_points:
                solve.points = partial(_read_points, tie_points, block_crs, solve.crs)
            solves.append(solve)
    return solves


def _read_bytes(path: Path) -> bytes:
    if path.suffix.lower() != ".xmlz":
        return path.read_bytes()
    try:
        with zipfile.ZipFile(path) as archive:
            member = max(archive.infolist(), key=lambda member: member.file_size)
            mend = "Export it without tie points."
            check_limit(member.file_size, MAX_CAMERA_FILE_BYTES, "bytes unpacked", path, mend)
            with archive.open(member) as file:
                return file.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError("This zipped XML is truncated or damaged.") from error


def _read_shot(name: str, photo: Element, group: Element) -> Shot:
    if photo.find("Pose/Rotation/M_00") is not None:
        entries = [number_at(photo, f"Pose/Rotation/M_{i}{j}") for i in "012" for j in "012"]
        rotation = np.reshape(entries, (3, 3))
    else:
        angles = (number_at(photo, f"Pose/Rotation/{a}") for a in ("Omega", "Phi", "Kappa"))
        omega, phi, kappa = map(about, "xyz", angles)
        rotation = (omega @ phi @ kappa).T
    # "XRightYUp" says where the camera's x and y point in the picture.
    orientation = (group.findtext("CameraOrientation") or "XRightYDown").strip()
    x, y = (_DIRECTIONS[way] for way in orientation.removeprefix("X").split("Y"))
    centre = np.array([number_at(photo, f"Pose/Center/{axis}") for axis in "xyz"])
    return Shot(name, np.column_stack([x, y, np.cross(x, y)]) @ rotation, centre, _read_lens(group))


def _read_lens(group: Element) -> Lens:
    def term(path: str, default: float | None = 0) -> float:
        return number_at(group, path, default)

    width, height = (int(term(f"ImageDimensions/{side}", None)) for side in ("Width", "Height"))
    pixel_mm = term("SensorSize") / max(width, height) or term("PixelSize")
    focal = term("FocalLengthPixels") or term("FocalLength", None) / pixel_mm
    # The first pixel's centre is at (0, 0) here.
    cx = term("PrincipalPoint/x", width / 2 - 0.5) + 0.5
    cy = term("PrincipalPoint/y", height / 2 - 0.5) + 0.5
    if group.find("PrincipalPoint/xmm") is not None:
        cx, cy = (
            cx + term("PrincipalPoint/xmm") / pixel_mm,
            cy + term("PrincipalPoint/ymm") / pixel_mm,
        )
    if (group.findtext("CameraModelType") or "").strip() == "Fisheye":
        raise InputError(
            "ContextCapture's fisheye model is not supported.",
            mend="Export the block with undistorted photos.",
        )
    fy = focal * term("AspectRatio", 1)
    radial = [term(f"Distortion/K{order}") for order in (1, 2, 3)]
    # P1 is OpenCV's p2.
    tangential = (term("Distortion/P2"), term("Distortion/P1"))
    return Calibration(width, height, focal, fy, cx, cy, term("Skew") / fy).brown(
        radial, tangential
    )


def _in_one_system(placed: list[tuple[Shot, str | None]]) -> Solve:
    """Degrees are no frame for cameras, and photogroups may each have a system of their own."""
    if not placed:
        return Solve()
    first, crs = placed[0]
    if geodesy.is_in_degrees(crs):
        crs = f"ENU:{first.centre[1]},{first.centre[0]}"
    shots = []
    for shot, system in placed:
        if system != crs and geodesy.is_known(system) and geodesy.is_known(crs):
            centre, turn = geodesy.move_pose(shot.centre, system, crs)
            shot = replace(shot, centre=centre, rotation=shot.rotation @ turn.T)
        shots.append(shot)
    return Solve(shots, crs=crs)


def _read_points(xml: bytes, stated_crs: str | None, crs: str | None) -> Geometry:
    positions, colours = (
        np.array(_POSITION.findall(xml), float),
        np.array(_COLOUR.findall(xml), float),
    )
    if stated_crs != crs and geodesy.is_known(stated_crs) and positions.size:
        positions = geodesy.convert(positions, stated_crs, crs)
    return cloud(positions, colours * 255 if len(colours) == len(positions) else None)
