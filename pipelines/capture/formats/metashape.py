"""Metashape's and PhotoScan's camera XML. Each component of each chunk is a solve."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from pipelines.capture.calibrations import Calibration, panorama
from pipelines.capture.formats.text import floats, number_at, parse_xml
from pipelines.capture.frames import Frame, similarity
from pipelines.capture.geodesy import EARTH_CENTRED, is_on_earth
from pipelines.capture.lens import Lens
from pipelines.capture.poses import Shot, Solve
from pipelines.core.errors import InputError

# A definition in WKT ends with the code of the whole; a compound one starts with the map's.
_PROJECTION_CODE = re.compile(r'PROJCS\[.*?"EPSG","(\d+)"\]\](?=$|,VERT_CS)', re.DOTALL)


def read(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    document = parse_xml(files[0].read_bytes())
    return [solve for chunk in document.iter("chunk") for solve in _read_chunk(chunk)]


def _read_chunk(chunk: Element) -> Iterator[Solve]:
    sensors = {sensor.get("id"): sensor for sensor in chunk.iterfind("sensors/sensor")}
    lenses: dict[str | None, Lens] = {}
    aligned, unaligned = defaultdict(list), []
    for name, camera in _named_cameras(chunk.find("cameras")):
        if (camera.findtext("transform") or "").strip():
            aligned[camera.get("component_id")].append((name, camera))
        else:
            unaligned.append(name)
    if not aligned:
        yield Solve(unaligned=unaligned)
    components = {component.get("id"): component for component in chunk.iter("component")}
    for component_id, cameras in aligned.items():
        # The component's transform, where there is one, repeats the chunk's.
        holders = (components.get(component_id), chunk)
        transforms = (holder.find("transform") for holder in holders if holder is not None)
        to_world = next((_read_transform(t) for t in transforms if t is not None), similarity())
        solve = Solve(unaligned=unaligned)
        solve.frames.append(Frame("in the chunk's own coordinates", to_world))
        for name, camera in cameras:
            if (sensor_id := camera.get("sensor_id")) not in lenses:
                lenses[sensor_id] = _read_lens(sensors[sensor_id])
            pose = to_world @ floats(camera.findtext("transform"), 4, 4)  # camera to world
            rotation = pose[:3, :3].T / np.cbrt(np.linalg.det(pose[:3, :3]))
            solve.shots.append(Shot(name, rotation, pose[:3, 3], lenses[sensor_id]))
        if is_on_earth(to_world[:3, 3]):
            definitions = (child.text or "" for child in chunk if child.tag.endswith("reference"))
            codes = (_PROJECTION_CODE.search(definition.strip()) for definition in definitions)
            solve.crs, solve.other_crs = EARTH_CENTRED, [f"EPSG:{c[1]}" for c in codes if c]
        yield solve


def _named_cameras(holder: Element | None, folder: str = "") -> Iterator[tuple[str, Element]]:
    """Groups are mostly made from folders, so they tell photos of one name apart."""
    for child in () if holder is None else holder:
        label = child.get("label", "")
        if child.tag == "group":
            yield from _named_cameras(child, f"{folder}{label}/")
        elif child.tag == "camera" and child.get("type") != "keyframe":
            yield label if re.search(r"[/\\]", label) else folder + label, child


def _read_transform(transform: Element) -> np.ndarray:
    rotation, shift = transform.findtext("rotation"), transform.findtext("translation")
    linear = (floats(rotation, 3, 3) if rotation else np.eye(3)) * number_at(transform, "scale", 1)
    return similarity(linear, floats(shift or "0 0 0", 3))


def _read_lens(sensor: Element) -> Lens:
    calibrations = sensor.findall("calibration")
    stated = max(calibrations, key=lambda c: c.get("class") == "adjusted", default=Element(""))
    size = [*stated.findall("resolution"), *sensor.findall("resolution")][0].attrib
    width, height = int(size["width"]), int(size["height"])
    kind = stated.get("type") or sensor.get("type", "frame")
    if kind == "spherical":
        return panorama(width, height)
    if kind not in ("frame", "fisheye", "equidistant_fisheye"):
        raise InputError(
            f"Metashape's “{kind}” camera type is not supported.",
            mend="Export undistorted photos with their cameras, in COLMAP's format.",
        )

    def term(name: str) -> float:
        return number_at(stated, name, 0)

    if fx := term("fx"):  # Before version 1.2, the principal point counts from the corner.
        fy = term("fy") or fx
        pinhole = Calibration(width, height, fx, fy, term("cx"), term("cy"), term("skew") / fy)
    else:
        f = term("f") or _nominal_focal(sensor)
        cx, cy = width / 2 + term("cx"), height / 2 + term("cy")
        pinhole = Calibration(width, height, f + term("b1"), f, cx, cy, term("b2") / f)
    distort = pinhole.brown if kind == "frame" else pinhole.fisheye
    # Metashape's p1 is OpenCV's p2.
    return distort([term(f"k{order}") for order in range(1, 5)], (term("p2"), term("p1")))


def _nominal_focal(sensor: Element) -> float:
    """In pixels, for a sensor whose calibration was fixed at what EXIF says."""
    stated = {entry.get("name"): entry.get("value", "") for entry in sensor.iterfind("property")}
    if "focal_length" not in stated or "pixel_width" not in stated:
        raise InputError(
            f"The sensor “{sensor.get('label', sensor.get('id'))}” has no calibration.",
            mend="Align the photos in Metashape, and export the cameras again.",
        )
    return float(stated["focal_length"]) / float(stated["pixel_width"])
