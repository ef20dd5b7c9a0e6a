"""The labels that a job is given, read against its capture."""

from collections.abc import Iterator
from pathlib import Path

from pipelines.capture.capture import Capture, View
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.reading import read_labels
from pipelines.projection.canvas import Canvas
from pipelines.projection.sightings import Sighting, sighting_of
from pipelines.projection.threads import in_threads

_MOST_NAMED = 3


def read_given(
    path: Path, capture: Capture, progress: Progress, classes: Path | None = None
) -> LabelSet:
    """Warns of the labels that cannot be used, and refuses a set with no others."""
    given = read_labels(path, capture.photos, classes=classes)
    given.check_surface(capture.geometry.element_count)
    unposed = sorted(given.photos.keys() - {view.photo.name for view in capture.views})
    if len(unposed) == len(given.photos) and not given.surface:
        raise InputError(
            "No labels here belong to one of the posed photos.",
            file=path,
            mend="Name each mask like its photo, as IMG_1.png for IMG_1.jpg.",
        )
    for warning in given.warnings:
        progress.warn(warning)
    for names, fault in ((given.unmatched, "fit no photo"), (unposed, "have no pose")):
        if names:
            listed = ", ".join(names[:_MOST_NAMED]) + "…" * (len(names) > _MOST_NAMED)
            progress.warn(f"Labels that {fault} were left out: {listed}")
    return given


def sightings_of(canvas: Canvas, given: LabelSet, progress: Progress) -> Iterator[Sighting]:
    def sight(view: View) -> Sighting:
        return sighting_of(canvas, view.camera, given.photos[view.photo.name].classes)

    views = [view for view in canvas.site.views if view.photo.name in given.photos]
    return in_threads(sight, progress.each(views))
