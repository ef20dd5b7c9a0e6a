"""YOLO segmentation: a text file for each upright photo, and in it a line for each object."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import yaml

from pipelines.core.errors import InputError
from pipelines.exchange.classes import ClassList, number_classes, unnamed_classes
from pipelines.exchange.formats.polygons import fill, joined, outlines
from pipelines.exchange.found import Found, Sheet, Size, Source, parsing
from pipelines.exchange.regions import paint, regions_of
from pipelines.files.labels import UNSURE, Labels
from pipelines.files.paths import read_head

LABELS, SETTINGS_FILE = "labels", "data.yaml"

_KIND = "YOLO file"
# A class, then coordinates from 0 to 1.
_HEAD = re.compile(r"\s*\d+([ \t]+-?([01](\.\d*)?|\.\d+|\d(\.\d+)?e-\d+)(?!\S)){4}")
_BOX_NUMBERS = 5


def find(source: Source) -> Found | None:
    heads = {file: read_head(file, 256) for file in source.with_suffix(".txt")}
    folders = {file.parent for file, head in heads.items() if _HEAD.match(head)}
    # An empty file stands for a photo with nothing in it.
    files = [
        file
        for file, head in heads.items()
        if _HEAD.match(head)
        or (not head.strip() and file.parent in folders)
        or LABELS in source.folders_of(file)
    ]
    files = [file for file in files if file != source.listed.file]
    if not files:
        return None
    settings, listed = _read_names(source)
    if not listed:
        highest = max((int(row[0]) for file in files for row in _read_rows(file)), default=0)
        listed = list(unnamed_classes(min(highest + 1, UNSURE))[1:])
    names, values = number_classes(listed)
    sheets = {}
    for file in files:
        parts = [part for part in file.relative_to(source.root).parts if part != LABELS]
        name = Path(*parts).with_suffix(".png").as_posix()
        sheets[name] = Sheet(file, None, partial(_draw, file, values), is_scalable=True)
    return Found("yolo", ClassList(names), sheets, is_upright=True, other_files=settings)


def write_settings(folder: Path, names: tuple[str, ...]) -> None:
    settings = {"train": "images", "val": "images", "names": dict(enumerate(names))}
    text = yaml.safe_dump(settings, allow_unicode=True, sort_keys=False)
    (folder / SETTINGS_FILE).write_text(text, "utf-8")


def write(path: Path, upright: Labels) -> None:
    """YOLO counts classes from 0, and has no background. Each line is one object."""
    lines = []
    for region in regions_of(upright):
        if region.value == UNSURE:
            continue
        pieces = outlines(region)
        for polygon in [joined(pieces)] if region.instance else pieces:
            shares = (polygon / upright.classes.shape[::-1]).ravel().tolist()
            lines.append(f"{region.value - 1}{' %.6f' * len(shares) % tuple(shares)}\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))


def _read_names(source: Source) -> tuple[list[Path], list[str]]:
    """The settings file that names the classes, if there is one, and the names by number."""
    for file in source.with_suffix(".yaml", ".yml"):
        with parsing(file, _KIND):
            try:
                settings = yaml.safe_load(file.read_bytes())
            except yaml.YAMLError as error:
                raise ValueError from error
            if isinstance(settings, dict) and (names := settings.get("names")):
                by_number = names if isinstance(names, dict) else dict(enumerate(names))
                ordered = [by_number[number] for number in range(len(by_number))]
                if any(isinstance(name, list | dict) for name in ordered):
                    raise TypeError
                return [file], [*map(str, ordered)]
    return [], list(source.listed.names)


def _read_rows(file: Path) -> list[np.ndarray]:
    with parsing(file, _KIND):
        lines = file.read_text("utf-8-sig").splitlines()
        rows = [np.array(line.split(), float) for line in lines if line.strip()]
        if not all(row[0].is_integer() and row[0] >= 0 for row in rows):
            raise ValueError
    return rows


def _draw(file: Path, values: list[int], size: Size) -> Labels:
    regions = []
    for number, row in enumerate(_read_rows(file), 1):
        if len(row) <= _BOX_NUMBERS + 1:
            raise InputError("This holds boxes, not outlines.", mend="Export YOLO segmentation.")
        if row[0] >= len(values):
            raise InputError(
                f"This has the class {row[0]:g}, and the classes end at {len(values) - 1}.",
                mend=f"Add the class to {SETTINGS_FILE}.",
            )
        # A prediction ends with its confidence.
        shares = row[1 : len(row) - (len(row) + 1) % 2].reshape(-1, 2)
        region = fill([shares * size], size)
        regions.append(replace(region, value=values[int(row[0])], instance=number))
    return paint(size, regions)
