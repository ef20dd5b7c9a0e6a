"""COCO instance files, with polygons or run-length masks, in the upright frame."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.core.errors import InputError
from pipelines.exchange.classes import BACKGROUND_NAME, UNSURE_NAME, ClassList, number_classes
from pipelines.exchange.formats import coco_rle
from pipelines.exchange.formats.polygons import fill, outlines
from pipelines.exchange.found import Found, Sheet, Size, Source, checked_size, parsing
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.names import plain_name
from pipelines.exchange.regions import Region, paint, regions_of
from pipelines.files.labels import UNSURE, Labels
from pipelines.files.paths import read_head

FILE = "annotations.json"

_KIND = "COCO file"
_HEAD = re.compile(r'\s*\{.*"(images|annotations|categories|licenses)"\s*:\s*\[', re.DOTALL)
_COLOUR = re.compile(r"#[0-9a-f]{6}")

Json = dict[str, Any]


def find(source: Source) -> Found | None:
    classes, boxes = ClassList((BACKGROUND_NAME,)), 0
    sheets: dict[str, Sheet] = {}
    for file in source.with_suffix(".json"):
        if not _HEAD.match(read_head(file)):
            continue
        with parsing(file, _KIND):
            content = json.loads(file.read_bytes())
            if not {"images", "annotations"} <= content.keys():
                continue
            outlined = [each for each in content["annotations"] if each.get("segmentation")]
            boxes += len(content["annotations"]) - len(outlined)
            if content["annotations"] and not outlined:
                continue  # Captions, key points or boxes, which COCO keeps in files of their own.
            classes, values = _read_categories(content, classes)
            for name, sheet in _read_images(file, content, outlined, values):
                sheets[f"{len(sheets)}/{name}" if name in sheets else name] = sheet
    if boxes and not sheets:
        raise InputError("These labels are boxes, not outlines.", mend="Export polygons or masks.")
    warnings = [f"Objects without an outline were left out: {boxes:,}."] if boxes else []
    return Found("coco", classes, sheets, is_upright=True, warnings=warnings) if sheets else None


def write(
    path: Path, labels: LabelSet, photos: Iterable[tuple[str, Labels, int]], as_polygons: bool
) -> None:
    """`photos` gives each one's name, its upright labels and its EXIF orientation."""
    images: list[Json] = []
    annotations: list[Json] = []
    for image_id, (name, upright, orientation) in enumerate(photos, 1):
        height, width = upright.classes.shape
        images.append({"id": image_id, "file_name": name, "width": width, "height": height})
        if orientation != 1:
            images[-1]["exif_orientation"] = orientation
        for region in regions_of(upright):
            ids = {"id": len(annotations) + 1, "image_id": image_id}
            annotations.append(ids | _annotation(region, (width, height), as_polygons))
    categories = [
        {"id": value, "name": name, "color": labels.colour(value)}
        for value, name in enumerate(labels.classes)
        if value and name
    ]
    if any(annotation["category_id"] == UNSURE for annotation in annotations):
        categories.append({"id": UNSURE, "name": UNSURE_NAME})
    content = {"info": {"description": "Exported from Facetry"}, "licenses": []}
    lists = {"images": images, "categories": categories, "annotations": annotations}
    path.write_text(json.dumps(content | lists, separators=(",", ":")))


def _annotation(region: Region, size: Size, as_polygons: bool) -> Json:
    region = region.cropped()
    is_crowd = region.value == UNSURE  # COCO's scores ignore crowds, whose masks are always runs.
    return {
        "category_id": region.value,
        "instance": region.instance,
        "iscrowd": int(is_crowd),
        "area": int(np.count_nonzero(region.mask)),
        "bbox": [region.left, region.top, *region.mask.shape[::-1]],
        "segmentation": [polygon.ravel().tolist() for polygon in outlines(region)]
        if as_polygons and not is_crowd
        else coco_rle.encode(region, size),
    }


def _read_categories(content: Json, known: ClassList) -> tuple[ClassList, dict[Any, int]]:
    """The classes so far with this file's, and the value of each of its category ids."""
    used = {annotation["category_id"] for annotation in content["annotations"]}
    # Roboflow lists the group of all its categories as one more.
    groups = {c.get("supercategory") for c in content["categories"] if c["id"] in used}
    categories = [c for c in content["categories"] if c["id"] in used or c["name"] not in groups]
    categories.sort(key=lambda category: category["id"])
    names, values = number_classes((str(c["name"]) for c in categories), known.names)
    colours = {
        value: colour
        for value, category in zip(values, categories, strict=True)
        if _COLOUR.fullmatch(colour := str(category.get("color")).lower())
    }
    ids = (category["id"] for category in categories)
    return ClassList(names, colours | known.colours), dict(zip(ids, values, strict=True))


def _read_images(
    file: Path, content: Json, outlined: list[Json], values: dict[Any, int]
) -> Iterable[tuple[str, Sheet]]:
    objects = defaultdict(list)
    for annotation in outlined:
        objects[annotation["image_id"]].append((values[annotation["category_id"]], annotation))
    # Label Studio stretches outlines drawn on the upright photo to the size of the stored one.
    is_scalable = "Label Studio" in str(content.get("info"))
    for image in content["images"]:
        size = checked_size(image["width"], image["height"])
        own = objects[image["id"]]
        has_runs = any(isinstance(annotation["segmentation"], dict) for _, annotation in own)
        orientation = range(1, 9).index(image.get("exif_orientation", 1)) + 1
        draw = partial(_draw, file, own, size)
        sheet = Sheet(file, size, draw, is_scalable and not has_runs, orientation)
        yield plain_name(image["file_name"]), sheet


def _draw(file: Path, objects: list[tuple[int, Json]], stated: Size, size: Size) -> Labels:
    regions, scale = [], np.divide(size, stated)
    with parsing(file, _KIND):
        for number, (value, annotation) in enumerate(objects, 1):
            if isinstance(shape := annotation["segmentation"], dict):
                region = coco_rle.decode(shape, size)
            else:
                polygons = shape if isinstance(shape[0], list) else [shape]
                region = fill([np.reshape(flat, (-1, 2)) * scale for flat in polygons], size)
            # CVAT calls every brushed object a crowd, so that flag cannot say what is an instance.
            regions.append(
                replace(region, value=value, instance=annotation.get("instance", number))
            )
        return paint(size, regions)
