"""A set's lumps and sizes as files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.exchange.classes import BACKGROUND_NAME
from pipelines.exchange.formats import coco
from pipelines.exchange.label_set import LabelSet
from pipelines.files.labels import Labels, Runs
from pipelines.files.photos import Photo
from pipelines.fragments.charts import passing_chart, trend_chart
from pipelines.fragments.lumps import Lumps
from pipelines.fragments.records import PHOTO_LIST, PHOTOS_FILE, PhotoSizes, Sizes
from pipelines.fragments.trend import trend_of
from pipelines.reporting.cells import csv_bytes, csv_text

CLASSES = (BACKGROUND_NAME, "fragment")


def packed(outlined: np.ndarray) -> Runs:
    """Small enough to keep for every photo of a set."""
    return Runs.of(Labels((outlined > 0).view(np.uint8), outlined))


def write_instances(folder: Path, photos: Sequence[Photo], outlines: Sequence[Runs]) -> None:
    pairs = zip(photos, outlines, strict=True)
    labelled = ((photo.name, runs.expand(), photo.orientation) for photo, runs in pairs)
    coco.write(folder / "instances.json", LabelSet(CLASSES), labelled, as_polygons=False)


def write_sizes(
    folder: Path, pooled: Sizes, photos: list[PhotoSizes], lumps: Sequence[Lumps]
) -> None:
    (folder / PHOTOS_FILE).write_bytes(PHOTO_LIST.dump_json(photos))
    unit = pooled.unit
    measures = (f"length_{unit}", f"width_{unit}", f"area_{unit}2", f"equivalent_diameter_{unit}")
    box = ("x_px", "y_px", "box_width_px", "box_height_px")
    heading = ("id", "photo", *measures, "grade", "cut", "oversize", "stands_for", *box)
    _write_csv(folder / "fragments.csv", heading, _lump_rows(photos, lumps))
    rows = [_photo_row(photo, pooled) for photo in photos]
    _write_csv(folder / "photos.csv", rows[0], (row.values() for row in rows))
    curve = ((step.sieve, _percent(step.share)) for step in pooled.passing)
    heading_of_curve = (f"sieve_{unit}", f"percent_passing_by_{pooled.weighting}")
    _write_csv(folder / "passing.csv", heading_of_curve, curve)
    if pooled.passing:
        (folder / "passing.svg").write_text(passing_chart(pooled), "utf-8")
    if pooled.lumps and len(photos) > 1:
        (folder / "trend.svg").write_text(trend_chart(trend_of(photos)), "utf-8")


def _lump_rows(photos: Sequence[PhotoSizes], lumps: Sequence[Lumps]) -> Iterator[tuple]:
    """A row's id is that of the lump's annotation in instances.json."""
    ids = count(1)
    for photo, own in zip(photos, lumps, strict=True):
        measures = (own.lengths, own.widths, own.areas, own.diameters)
        flags = (own.grades, own.is_cut, own.is_oversize)
        for row in np.column_stack([*measures, *flags, own.stands_for, own.boxes]).tolist():
            yield next(ids), csv_text(photo.photo), *(f"{value:.7g}" for value in row)


def _photo_row(photo: PhotoSizes, pooled: Sizes) -> dict[str, Any]:
    shares = {step.sieve: _percent(step.share) for step in photo.sizes.passing}
    return {
        "photo": csv_text(photo.photo),
        "taken": photo.taken,
        "seconds": photo.seconds,
        **photo.sizes.columns(f"_{pooled.unit}"),
        **{
            f"percent_passing_{step.sieve:g}_{pooled.unit}": shares.get(step.sieve)
            for step in pooled.passing
        },
    }


def _percent(share: float) -> float:
    return round(100 * share, 2)


def _write_csv(path: Path, heading: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    path.write_bytes(csv_bytes(chain([heading], rows)))
