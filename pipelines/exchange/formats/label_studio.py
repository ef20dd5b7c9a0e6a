"""Label Studio's JSON export, with polygons and brushes, in the upright frame."""

import json
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from pipelines.core.errors import InputError
from pipelines.exchange.classes import BACKGROUND_NAME, ClassList, number_classes
from pipelines.exchange.formats.polygons import fill
from pipelines.exchange.found import Found, Sheet, Size, Source, checked_size, parsing
from pipelines.exchange.names import plain_name
from pipelines.exchange.regions import Region, paint
from pipelines.files.labels import Labels
from pipelines.files.paths import read_head

_KIND = "Label Studio file"
_HEAD = re.compile(r'\s*\[\s*\{.*"annotations"\s*:\s*\[', re.DOTALL)
_BRUSH_PICTURE = re.compile(r"task-\d+-annotation-\d+-by-")
_LABEL_KEYS = ("brushlabels", "polygonlabels", "labels")

Json = dict[str, Any]


def find(source: Source) -> Found | None:
    names: tuple[str, ...] = (BACKGROUND_NAME,)
    sheets, skipped = {}, 0
    for file in source.with_suffix(".json"):
        if not _HEAD.match(read_head(file)):
            continue
        with parsing(file, _KIND):
            for task in json.loads(file.read_bytes()):
                results = _chosen_results(task)
                shapes = [result for result in results if _class_of(result["value"])]
                skipped += sum("width" in result["value"] for result in results)
                if not shapes:
                    continue
                names, values = number_classes((_class_of(s["value"]) for s in shapes), names)
                size = checked_size(shapes[0]["original_width"], shapes[0]["original_height"])
                objects = list(zip(values, (shape["value"] for shape in shapes), strict=True))
                sheets[_photo_name(task)] = Sheet(file, size, partial(_draw, file, objects))
    if not sheets and any(_BRUSH_PICTURE.match(file.name) for file in source.files):
        raise InputError(
            "Label Studio names these masks after its tasks, so they do not say whose they are.",
            mend="Export the project as JSON, which holds the same masks with their photos' names.",
        )
    warnings = [f"Objects without an outline were left out: {skipped:,}."] if skipped else []
    found = Found("label-studio", ClassList(names), sheets, is_upright=True, warnings=warnings)
    return found if sheets else None


def _chosen_results(task: Json) -> list[Json]:
    """Those of the annotation that is starred as ground truth, or else of the latest."""
    annotations = [each for each in task["annotations"] if not each.get("was_cancelled")]
    annotations.sort(key=lambda each: (bool(each.get("ground_truth")), each.get("id", 0)))
    return [each for each in annotations[-1]["result"] if "value" in each] if annotations else []


def _class_of(shape: Json) -> str:
    is_outlined = "rle" in shape or "points" in shape
    return next((shape[key][0] for key in _LABEL_KEYS if is_outlined and shape.get(key)), "")


def _photo_name(task: Json) -> str:
    data = task["data"]
    address = task.get("file_upload") or data.get("image") or next(iter(data.values()))
    # Local files are served as `/data/local-files/?d=path`; other queries are signatures.
    return plain_name(unquote(address.rpartition("?d=")[2].partition("?")[0]))


def _draw(file: Path, objects: list[tuple[int, Json]], size: Size) -> Labels:
    regions = []
    with parsing(file, _KIND):
        for number, (value, shape) in enumerate(objects, 1):
            if "rle" in shape:
                region = _brushed(bytes(shape["rle"]), size)
            else:
                region = fill([np.reshape(shape["points"], (-1, 2)) / 100 * size], size)
            regions.append(replace(region, value=value, instance=number))
    return paint(size, regions)


def _brushed(packed: bytes, size: Size) -> Region:
    """A brush is a canvas of RGBA bytes, in packets of one repeated byte or of several."""
    bits = np.unpackbits(np.frombuffer(packed, np.uint8))
    digits, position = (bits + ord("0")).tobytes(), 0

    def take(count: int) -> int:
        nonlocal position
        position += count
        return int(digits[position - count : position], 2)

    total, word = take(32), take(5) + 1
    length_sizes = [take(4) + 1 for _ in range(4)]
    if (total, word) != (4 * size[0] * size[1], 8):
        raise InputError(f"A brush does not cover its photo's {size[0]} x {size[1]} pixels.")
    canvas, filled = np.zeros(total, np.uint8), 0
    while filled < total:
        is_repeated = take(1)
        end = filled + 1 + take(length_sizes[take(2)])
        if is_repeated:
            canvas[filled:end] = take(word)
        else:
            start, position = position, position + word * (end - filled)
            canvas[filled:end] = np.packbits(bits[start:position])
        filled = end
    opacity = canvas[3::4].reshape(size[::-1])
    return Region(opacity > opacity.max() // 2).cropped()
