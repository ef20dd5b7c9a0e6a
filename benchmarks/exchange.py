"""Round trips of the public labels through every format, and the speed of COCO on a large photo.

python -m benchmarks.exchange [DATA]

Without the folder of public data, only the timings are taken.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.offered import FORMATS
from pipelines.exchange.reading import read_labels
from pipelines.exchange.writing import write_labels
from pipelines.files.labels import Labels
from pipelines.files.photos import Photo

SETS = (
    "captures/real/bronze-axe/truth",
    "parts/earth-observer/truth",
    "fragments/gravel/test/annotations.json",
)
PHOTO_FORMATS = [name for name, each in FORMATS.items() if not each.needs_model]
WIDTH, HEIGHT, STONES = 6000, 4000, 200


def round_trips(data: Path, scratch: Path) -> None:
    """The photos are given all eight EXIF orientations in turn."""
    print("| Format | Photos | Pixels of another class | Photos whose objects differ |")
    print("|---|--:|--:|--:|")
    sets = [_with_turned_photos(read_labels(data / path)) for path in SETS]
    for format in PHOTO_FORMATS:
        photos = wrong = regrouped = 0
        for index, given in enumerate(sets):
            write_labels(folder := scratch / f"{format} {index}", given, format)
            given = given.as_one_class() if format == "binary" else given
            back = read_labels(folder, given.pictures).with_classes(given.classes)
            for name, labels in given.photos.items():
                returned = back.photos[name]
                photos += 1
                wrong += int(np.count_nonzero(returned.classes != labels.classes))
                regrouped += not _same_objects(labels, returned)
        print(f"| {format} | {photos} | {wrong:,} | {regrouped} |")


def _with_turned_photos(labels: LabelSet) -> LabelSet:
    photos = dict(labels.photos)
    pictures = [
        Photo(name, Path(name), each.classes.shape[1], each.classes.shape[0], index % 8 + 1)
        for index, (name, each) in enumerate(photos.items())
    ]
    return LabelSet(labels.classes, photos, pictures=pictures)


def _same_objects(given: Labels, back: Labels) -> bool:
    """Whatever their numbers."""
    if given.instances is None or back.instances is None:
        return given.instances is None
    pairs = np.unique(given.instances.astype(np.int64) << 16 | back.instances)
    return len(pairs) == len(np.unique(given.instances)) == len(np.unique(back.instances))


def timings(scratch: Path) -> None:
    rng, instances = np.random.default_rng(0), np.zeros((HEIGHT, WIDTH), np.uint16)
    for stone in range(1, STONES + 1):
        centre, axes = rng.integers((WIDTH, HEIGHT)).tolist(), rng.integers(30, 200, 2).tolist()
        cv2.ellipse(instances, centre, axes, rng.uniform(0, 180), 0, 360, stone, cv2.FILLED)
    stones = Labels((instances > 0).astype(np.uint8), instances)
    labels = LabelSet(("background", "stone"), {"a.jpg": stones})
    photos = [Photo("a.jpg", Path("a.jpg"), WIDTH, HEIGHT)]

    def read(folder: Path) -> Labels:
        return read_labels(folder, photos).photos["a.jpg"]

    print(f"\n{STONES} objects in {WIDTH} x {HEIGHT} pixels, in CPU seconds")
    print("| Format | Write | Read |\n|---|--:|--:|")
    write_labels(scratch / "imports", labels, "coco-polygons")
    for format in PHOTO_FORMATS:
        writing = _cpu(partial(write_labels, scratch / format, labels, format))
        print(f"| {format} | {writing:.2f} | {_cpu(partial(read, scratch / format)):.2f} |")
    writing = _cpu(partial(_encode_plainly, instances))
    reading = _cpu(partial(_decode_plainly, scratch / "coco" / "annotations.json"))
    print(f"| coco, by pycocotools alone | {writing:.2f} | {reading:.2f} |")


def _encode_plainly(instances: np.ndarray) -> None:
    by_column = np.asfortranarray(instances)
    masks = ((by_column == stone).view(np.uint8) for stone in range(1, STONES + 1))
    json.dumps([coco_mask.encode(mask)["counts"].decode() for mask in masks])


def _decode_plainly(path: Path) -> None:
    coco, instances = COCO(), np.zeros((HEIGHT, WIDTH), np.uint16, order="F")
    coco.imgs = {1: {"width": WIDTH, "height": HEIGHT}}
    for annotation in json.loads(path.read_bytes())["annotations"]:
        np.copyto(instances, annotation["id"], where=coco.annToMask(annotation).view(bool))


def _cpu(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    with tempfile.TemporaryDirectory() as folder:
        if data := parser.parse_args().data:
            round_trips(data, Path(folder))
        timings(Path(folder))
