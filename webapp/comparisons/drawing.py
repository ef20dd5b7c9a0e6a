"""A finished comparison as the viewer's labels, and over photos."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from django.http import Http404, HttpResponse

from webapp.comparisons.models import Comparison
from webapp.datasets import blobs, pictures
from webapp.datasets.api import file_at
from webapp.runs import viewing

if TYPE_CHECKING:
    import numpy as np


class Side(StrEnum):
    RESULT = "result"
    # The reference, which has no errors against itself.
    REFERENCE = "reference"


class Look(StrEnum):
    DEFAULT = "default"
    PUBLISHED = "published"
    CLASSES = "classes"


def preview_labels(comparison: Comparison, side: Side) -> bytes:
    """A `Match` for each of the preview's elements, followed by a class for each."""
    from pipelines.scoring.matches import matches

    labels, true = _labels(comparison, side, None)
    return matches(labels, true).tobytes() + labels.tobytes()


def picture(
    comparison: Comparison, side: Side, look: Look, size: pictures.Size, path: str
) -> HttpResponse:
    """A photo that was not compared is shown as it is."""
    from pipelines.files.labels import UNSURE
    from pipelines.scoring.matches import PALETTES, Match, matches

    version, findings = comparison.run.version, comparison.findings or {}
    name = version.photos.get(path, {}).get("name")
    if all(score["name"] != name for score in findings.get("photo_scores", [])):
        return pictures.picture(file_at(version.files.all(), path), size)
    if look == Look.CLASSES:
        palette: dict[Any, str] = viewing.class_colours(comparison.project_id, findings["classes"])
        palette[UNSURE] = PALETTES["default"][Match.NOT_SCORED]
    else:
        palette = PALETTES[look]

    def labels(_: Path) -> "np.ndarray":
        given, true = _labels(comparison, side, name)
        return given if look == Look.CLASSES else matches(given, true)

    key = f"{comparison.maps} {name} {side}"
    return viewing.tinted_picture(version, path, size, palette, key, labels)


def _labels(
    comparison: Comparison, side: Side, photo: str | None
) -> tuple["np.ndarray", "np.ndarray"]:
    """That side's labels, and the reference's."""
    from pipelines.preview.maps import read_map

    if comparison.maps is None:
        raise Http404
    with blobs.read(comparison.maps) as file, ZipFile(file) as maps:
        if (pair := read_map(maps, photo)) is None:
            raise Http404
    return pair[0 if side == Side.RESULT else 1], pair[1]
