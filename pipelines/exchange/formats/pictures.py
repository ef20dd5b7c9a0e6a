"""Masks as pictures: binary, indexed or coloured, loose or in PASCAL VOC's folders."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from pipelines.core.errors import InputError
from pipelines.exchange.formats.legends import Legend, work_out_legend
from pipelines.exchange.formats.marks import INDEXED_NOTE, Marks, read_marks
from pipelines.exchange.found import Found, Sheet, Size, Source
from pipelines.files.kinds import PHOTO_SUFFIXES, is_mask_folder
from pipelines.files.labels import BACKGROUND, MOST_INSTANCES, UNSURE, Labels
from pipelines.files.limits import check_limit
from pipelines.files.masks import is_named_as_mask
from pipelines.files.photos import open_image

MASKS, INSTANCES = "masks", "instances"
VOC_MASKS, VOC_INSTANCES = "SegmentationClass", "SegmentationObject"

_PHOTO_FOLDERS = {"images", "photos", "jpegimages"}
_PNG_HEADER_BYTES = 33  # The signature and the IHDR chunk.
# Enough runs for hundreds of masks, which are then decoded only once.
_MOST_KEPT_RUNS = 4_000_000


def find(source: Source) -> Found | None:
    masks, instances, is_voc = _choose_files(source)
    if not masks:
        return None
    kept: dict[Path, Marks] = {}

    def survey() -> Iterator[tuple[Path, Marks]]:
        room = _MOST_KEPT_RUNS
        for file in masks.values():
            marks = read_marks(file)
            if (room := room - len(marks.lengths)) > 0:
                kept[file] = marks
            yield file, marks

    def marks_of(file: Path) -> Marks:
        return kept.get(file) or read_marks(file)

    legend = work_out_legend(survey(), source.listed)
    sheets = {
        name: Sheet(file, _size(file), partial(_draw, legend, marks_of, file, instances.get(name)))
        for name, file in masks.items()
    }
    is_upright = is_voc or bool(source.listed.colours)
    found = Found(legend.format, legend.classes, sheets, is_upright)
    return replace(found, other_files=list(instances.values()), warnings=legend.warnings)


def write_indexed(path: Path, values: np.ndarray) -> None:
    """Write (H, W) uint8 or uint16 as grey levels."""
    # Pillow always filters grey rows, which makes masks several times slower to write and read.
    options = (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)
    encoded = cv2.imencode(".png", values, options)[1]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(encoded[:_PNG_HEADER_BYTES])
        PngImagePlugin.putchunk(file, b"tEXt", "\0".join(INDEXED_NOTE).encode())
        file.write(encoded[_PNG_HEADER_BYTES:])


def write_coloured(path: Path, values: np.ndarray, colours: list[int]) -> None:
    """Write (H, W) with a palette of 0xRRGGBB, or as plain colours where they are too many."""
    palette = np.array(colours, ">u4").view(np.uint8).reshape(-1, 4)[:, 1:]
    if len(palette) > 256:
        image = Image.fromarray(palette[values])
    else:
        image = Image.fromarray(values.astype(np.uint8, copy=False))
        image.putpalette(palette.tobytes())
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, "PNG", compress_level=3)


def _choose_files(source: Source) -> tuple[dict[str, Path], dict[str, Path], bool]:
    """The masks and the instance maps by name, and whether they lie in VOC's folders."""
    pictures = source.with_suffix(*PHOTO_SUFFIXES)

    def below(is_wanted: Callable[[str], bool]) -> dict[str, Path]:
        """By their paths without the first folder that is wanted."""
        named = {}
        for file in pictures:
            parts = list(file.relative_to(source.root).parts)
            if folder := next(filter(is_wanted, parts[:-1]), None):
                parts.remove(folder)
                named["/".join(parts)] = file
        return named

    if masks := below(VOC_MASKS.__eq__):
        return masks, below(VOC_INSTANCES.__eq__), True
    if masks := below(MASKS.__eq__) or below(is_mask_folder):
        return masks, below(INSTANCES.__eq__), False
    if (source.root / "result.json").exists():
        return {}, {}, False  # Its other pictures are textures and overlays.
    loose = [f for f in pictures if _PHOTO_FOLDERS.isdisjoint(map(str.lower, source.folders_of(f)))]
    chosen = (
        [file for file in loose if is_named_as_mask(file, source.root)]
        or [file for file in loose if file.suffix.lower() == ".png"]
        or loose
    )
    if all(file.suffix.lower() == ".png" for file in loose):
        chosen = loose
    masks = {file.relative_to(source.root).as_posix(): file for file in chosen}
    return masks, {}, source.root.name == VOC_MASKS


def _size(file: Path) -> Size:
    with open_image(file) as image:
        return image.size


def _draw(
    legend: Legend, marks_of: Callable[[Path], Marks], file: Path, objects: Path | None, size: Size
) -> Labels:
    marks = marks_of(file)
    classes = marks.expand(legend.interpret(marks).astype(np.uint8))
    return Labels(classes, _read_instances(objects, classes) if objects else None)


def _read_instances(file: Path, classes: np.ndarray) -> np.ndarray:
    marks = read_marks(file)
    if marks.shape != classes.shape:
        raise InputError("This is not the size of its mask.", file=file, mend="Export both again.")
    numbers = _voc_order(marks.colours) if marks.values is None else marks.values
    if not 0 <= numbers.min() <= numbers.max() <= MOST_INSTANCES:
        numbers = np.unique(np.append(np.abs(numbers), 0), return_inverse=True)[1][:-1]
        check_limit(int(numbers.max()), MOST_INSTANCES, "objects", file, "Label fewer.")
    instances = marks.expand(numbers.astype(np.uint16))
    instances[(classes == BACKGROUND) | (classes == UNSURE)] = 0
    return instances


def _voc_order(colours: np.ndarray) -> np.ndarray:
    """The inverse of `voc_colour`."""
    bits = [(colours >> (23 - 8 * (bit % 3) - bit // 3) & 1) << bit for bit in range(24)]
    return np.sum(bits, axis=0)
