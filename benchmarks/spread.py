"""Clicks and quality of spreading, beside SAM photo by photo.

python -m benchmarks.spread FOLDER [--baseline] [--time]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.stats import spearmanr

from benchmarks.isolate_cases import find_cases, print_row, timed
from benchmarks.spread_clicks import click
from pipelines.annotate.assist import outline
from pipelines.annotate.spec import SPREAD, SpreadSettings
from pipelines.capture.capture import View
from pipelines.capture.inventory import inspect_capture
from pipelines.core.job import Order
from pipelines.core.result import execute
from pipelines.exchange.classes import OBJECT_CLASSES
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.reading import read_labels
from pipelines.exchange.writing import write_labels
from pipelines.files.labels import Labels
from pipelines.projection.framing import aim_point, spread_views
from pipelines.scoring.overlap import mean, overlap

GOAL = 0.98
PHOTOS, CLICKS_EACH = 3, 4
# Photo by photo, the script gives up after so many clicks, on a sample of so many photos.
BASELINE_CLICKS, BASELINE_PHOTOS = 8, 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--baseline", action="store_true", help="Also click photo by photo.")
    parser.add_argument("--time", action="store_true", help="Only time the first case.")
    arguments = parser.parse_args()
    cases = find_cases(arguments.folder)
    if arguments.time:
        return time_case(cases[0])
    alone = ("SAM clicks", "SAM IoU") if arguments.baseline else ()
    print_row("", "photos", "clicks", "mean IoU", "worst", "face IoU", "doubt rank", *alone)
    for case in cases:
        views = inspect_capture(case / "capture").views
        truth = read_labels(case / "truth", [view.photo for view in views])
        row = spread(case, views, truth)
        print_row(case.name, *row, *(photo_by_photo(views, truth) if alone else ()))
    return None


def label_a_few(views: list[View], truth: LabelSet, folder: Path) -> tuple[LabelSet, int]:
    """Click on a few photos from different sides, and write their masks into `folder`."""
    masks, clicks = {}, 0
    for index in spread_views(views, aim_point(views), PHOTOS):
        photo = views[index].photo
        mask, count = click(photo.path, truth.photos[photo.name].classes == 1, GOAL, CLICKS_EACH)
        masks[photo.name], clicks = Labels(mask.view(np.uint8)), clicks + count
    write_labels(folder, given := LabelSet(OBJECT_CLASSES, masks))
    return given, clicks


def spread(case: Path, views: list[View], truth: LabelSet) -> list[str | float]:
    with tempfile.TemporaryDirectory() as name:
        folder, out = Path(name) / "given", Path(name) / "out"
        given, clicks = label_a_few(views, truth, folder)
        settings = SpreadSettings(labels=folder, format="facetry")
        doubts = execute(SPREAD, Order(case / "capture", out), settings)["doubts"]
        found = read_labels(out, truth.pictures)
        ious = {
            name: overlap(labels.photos[name].classes, truth.photos[name].classes).iou
            for labels in (given, found)
            for name in labels.photos
        }
    assert found.surface
    assert truth.surface
    faces = overlap(found.surface.classes, truth.surface.classes).iou
    rank = spearmanr(list(doubts.values()), [-ious[name] for name in doubts]).statistic
    return [str(len(ious)), str(clicks), mean(ious.values()), min(ious.values()), faces, rank]


def photo_by_photo(views: list[View], truth: LabelSet) -> list[str | float]:
    """The clicks for the whole capture, estimated from a sample, and the IoU that they reach."""
    counts, ious = [], []
    for index in np.linspace(0, len(views), BASELINE_PHOTOS, endpoint=False).astype(int):
        wanted = truth.photos[views[index].photo.name].classes == 1
        mask, count = click(views[index].photo.path, wanted, GOAL, BASELINE_CLICKS)
        counts.append(count)
        ious.append(overlap(mask, wanted).iou)
    return [f"{np.mean(counts) * len(views):.0f}", mean(ious)]


def time_case(case: Path) -> None:
    views = inspect_capture(case / "capture").views
    truth = read_labels(case / "truth", [view.photo for view in views])
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        Image.fromarray(views[0].photo.read()).resize((8660, 5774)).save(scratch / "large.jpg")
        for points in ([[4330, 2887]], [[4330, 2887], [4400, 3000]]):
            outline(scratch / "large.jpg", points)
            start = time.perf_counter()
            for _ in range(10):
                outline(scratch / "large.jpg", points)
            took = (time.perf_counter() - start) * 100
            print_row(f"{len(points)} clicks, 50 megapixels", f"{took:.0f} ms")
        label_a_few(views, truth, scratch / "given")
        command = (sys.executable, "-m", "webapp", "spread", case / "capture", "--overwrite")
        for option in ("--no-refine-masks", "--refine-masks"):
            cost = timed(*command, "--labels", scratch / "given", "--out", scratch / "out", option)
            print_row(option, f"{len(views)} photos", f"{cost.seconds:.1f} s")


if __name__ == "__main__":
    main()
