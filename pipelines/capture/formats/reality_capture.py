"""RealityScan's (RealityCapture's) XMP files, one to a photo, and its CSV of camera parameters."""

import csv
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from pipelines.capture.calibrations import Calibration
from pipelines.capture.formats.sidecars import read_sidecars
from pipelines.capture.formats.text import at_line, floats, parse_xml, read_text
from pipelines.capture.lens import Lens
from pipelines.capture.poses import GL_AXES, Shot, Solve
from pipelines.core.errors import InputError
from pipelines.files.rotations import about

# Focal lengths are stated for film of this width, in millimetres, along the photo's longer side.
_FILM_WIDTH = 36
_COEFFICIENTS = ("k1", "k2", "k3", "k4", "t1", "t2")
_COLUMN_SYNONYMS = {"z": "alt", "yaw": "heading", "f_35mm": "f", "px_norm": "px", "py_norm": "py"}
_NEEDED_COLUMNS = ("name", "x", "y", "alt", "heading", "pitch", "roll", "f")
# A line with these titles, in any order.
CSV_HEADER = re.compile(
    r"^(?=.*\b(heading|yaw)\b)(?=.*\bpitch\b)(?=.*\b(f_35mm|px|px_norm|k1)\b).*",
    re.I | re.MULTILINE,
)


def read_xmp(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    return [read_sidecars(files, _read_sidecar)]


def read_csv(files: Sequence[Path], others: Sequence[Path]) -> list[Solve]:
    text = read_text(files[0])
    header = CSV_HEADER.search(text)
    assert header  # That is how the file was recognised.
    delimiter, lines_above = max(",;\t|", key=header[0].count), text.count("\n", 0, header.start())
    rows = csv.reader(text.split("\n")[lines_above:], delimiter=delimiter, skipinitialspace=True)
    titles = [title.strip(" #").lower() for title in next(rows)]
    titles = [_COLUMN_SYNONYMS.get(title, title) for title in titles]
    if missing := [title for title in _NEEDED_COLUMNS if title not in titles]:
        raise InputError(
            f"This table has no column for {', '.join(missing)}.",
            mend="In RealityScan, export the registration as Internal/External camera parameters.",
        )
    solve = Solve()
    for row in rows:
        # A spreadsheet may add empty rows and notes.
        if not any(cell.strip() for cell in row[1:]) or row[0].startswith("#"):
            continue
        with at_line(lines_above + rows.line_num, delimiter.join(row)):
            cells = {title: row[place].strip() for place, title in enumerate(titles) if title}
            if not cells["name"]:
                raise ValueError
            solve.shots.append(_read_row(cells))
    return [solve]


def _read_sidecar(name: str, path: Path) -> Shot | None:
    values = {}
    for element in parse_xml(path.read_bytes()).iter():
        # A value may be an attribute or an element.
        for key, value in (*element.attrib.items(), (element.tag, element.text or "")):
            if "capturingreality" in key:
                values[key.rpartition("}")[2]] = value
    if "Rotation" not in values or "Position" not in values:
        return None
    lens = partial(
        _lens,
        focal=float(values["FocalLength35mm"]),
        offset=floats([values.get(f"PrincipalPoint{axis}", 0) for axis in "UV"], 2),
        coefficients=floats(values.get("DistortionCoeficients", [0] * 6), 6),
        is_division=values.get("DistortionModel") == "division",
        aspect=float(values.get("AspectRatio", 1)),
        skew=float(values.get("Skew", 0)),
    )
    return Shot(name, floats(values["Rotation"], 3, 3), floats(values["Position"], 3), lens)


def _read_row(cells: dict[str, str]) -> Shot:
    def numbers(*titles: str) -> np.ndarray:
        # Spreadsheets in many countries save decimal commas.
        return floats([cells.get(title, "0").replace(",", ".") for title in titles], -1)

    heading, pitch, roll, focal = numbers("heading", "pitch", "roll", "f")
    to_world = about("z", -heading) @ about("x", pitch) @ about("y", roll)
    coefficients = numbers(*_COEFFICIENTS)
    # The table names no model, but only "division" has a single coefficient.
    is_division = bool(coefficients[0]) and not coefficients[1:].any()
    lens = partial(
        _lens,
        focal=focal,
        offset=numbers("px", "py"),
        coefficients=coefficients,
        is_division=is_division,
    )
    return Shot(cells["name"], GL_AXES @ to_world.T, numbers("x", "y", "alt"), lens)


def _lens(
    width: int,
    height: int,
    *,
    focal: float,
    offset: np.ndarray,
    coefficients: np.ndarray,
    is_division: bool,
    aspect: float = 1,
    skew: float = 0,
) -> Lens:
    longer = max(width, height)
    fx, (cx, cy) = focal * longer / _FILM_WIDTH, offset * longer + (width / 2, height / 2)
    pinhole = Calibration(width, height, fx, fx * aspect, cx, cy, skew * longer / (fx * aspect))
    *radial, t1, t2 = coefficients
    # t1 is OpenCV's p2.
    return pinhole.lens("DIVISION", radial[0]) if is_division else pinhole.brown(radial, (t2, t1))
