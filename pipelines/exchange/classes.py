"""Class lists: names by value, their colours, and the text files that hold them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.files.faults import reading
from pipelines.files.labels import BACKGROUND, UNSURE
from pipelines.files.limits import check_limit

CLASSES_FILE = "classes.txt"
LABELMAP_FILE = "labelmap.txt"
# Those with colours come first.
CLASS_LIST_FILES = (
    *(LABELMAP_FILE, "label_colors.txt"),
    *(CLASSES_FILE, "class_names.txt", "labels.txt", "obj.names"),
)
BACKGROUND_NAME = "background"
OBJECT_CLASSES = (BACKGROUND_NAME, "object")
# What formats without a value for it call unsure pixels. The name is LabelMe's.
UNSURE_NAME = "__ignore__"

_BACKGROUND_NAMES = {BACKGROUND_NAME, "_background_", "__background__", "bg", "背景"}
_MOST_LIST_BYTES = 1 << 20
# VOC's `name:r,g,b:parts:actions`, and CamVid's `r g b name`.
_COLOURED_LINES = (
    re.compile(r"(?P<name>.+?)\s*:\s*(?P<r>\d+)\s*,\s*(?P<g>\d+)\s*,\s*(?P<b>\d+)\s*(:.*)?"),
    re.compile(r"(?P<r>\d+)\s+(?P<g>\d+)\s+(?P<b>\d+)\s+(?P<name>.+)"),
)


@dataclass(frozen=True)
class ClassList:
    names: tuple[str, ...] = ()  # by value
    colours: dict[int, str] = field(default_factory=dict)  # value -> "#rrggbb"
    file: Path | None = None


def class_key(name: str) -> str:
    """What two names of one class have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_background(name: str) -> bool:
    return class_key(name) in _BACKGROUND_NAMES


def number_classes(
    names: Iterable[str], known: Sequence[str] = (BACKGROUND_NAME,)
) -> tuple[tuple[str, ...], list[int]]:
    """`known` with the new ones of `names` after it, and the value of each of `names` in that."""
    table = list(known)
    values = {class_key(name): value for value, name in reversed(list(enumerate(table)))}
    values |= dict.fromkeys(("", *_BACKGROUND_NAMES), BACKGROUND) | {UNSURE_NAME: UNSURE}
    numbers = []
    for name in names:
        if (key := class_key(name)) not in values:
            values[key] = len(table)
            table.append(" ".join(name.split()))
        numbers.append(values[key])
    check_limit(len(table) - 1, UNSURE - 1, "classes", None, "Merge or leave out some.")
    return tuple(table), numbers


def unnamed_classes(highest: int) -> tuple[str, ...]:
    """Names for the values up to `highest`, where no list came with the labels."""
    if highest <= 1:
        return OBJECT_CLASSES
    return (BACKGROUND_NAME, *(f"class {value}" for value in range(1, highest + 1)))


def voc_colour(value: int) -> int:
    """0xRRGGBB in PASCAL VOC's colour map, which deals a value's bits out to the three channels."""
    return sum((value >> bit & 1) << (23 - 8 * (bit % 3) - bit // 3) for bit in range(24))


def read_class_list(path: Path) -> ClassList:
    with reading(path, "class list", _MOST_LIST_BYTES):
        lines = [line.strip() for line in path.read_text("utf-8-sig").rstrip().split("\n")]
        if path.name.lower() == LABELMAP_FILE:
            lines = [line for line in lines if line and not line.startswith("# ")]
        if not any(lines):
            raise InputError("This list names no class.", mend="Put one name on each line.")
        for pattern in _COLOURED_LINES:
            if all(matches := [pattern.fullmatch(line) for line in lines]):
                return _coloured_list([match for match in matches if match], path)
        names = tuple(lines[1:] if lines[0] == UNSURE_NAME else lines)
        check_limit(len(names) - 1, UNSURE, "classes", path, "Merge or leave out some.")
        return ClassList(names, file=path)


def write_class_list(path: Path, names: Iterable[str]) -> None:
    path.write_text("".join(f"{' '.join(name.split())}\n" for name in names), "utf-8")


def _coloured_list(lines: list[re.Match], path: Path) -> ClassList:
    """Colours say which class is which, so the background may be on any line, or on none."""
    colours = ["#" + bytes(int(line[part]) for part in "rgb").hex() for line in lines]
    names = [line["name"] for line in lines]
    if colours[0] == "#000000" and not any(map(is_background, names)):
        names[0] = BACKGROUND_NAME
    table, values = number_classes(names)
    return ClassList(table, dict(zip(values, colours, strict=True)), path)
