"""The labels that a job is given, read against its capture."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from pipelines.capture.capture import Capture, View
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.reading import read_labels
from pipelines.files.labels import BACKGROUND, UNSURE
from pipelines.projection.canvas import Canvas
from pipelines.projection.lifting import Lifting, lift
from pipelines.projection.sightings import Sighting, sighting_of
from pipelines.projection.threads import in_threads

_MOST_NAMED = 3
# A surface is finished where this share of what the photos label is painted on it too.
_FINISHED = 0.9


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


@dataclass(frozen=True, eq=False)
class Given:
    """Labels of some photos, of the surface or of both, and the canvas that they are for."""

    canvas: Canvas
    labels: LabelSet
    progress: Progress

    def lift(self, further: Iterable[Sighting] = ()) -> Lifting:
        painted = None if self._painting is None else self.canvas.from_full(self._painting)
        return lift(self.canvas, chain(self._sightings(), further), painted)

    def to_full(self, lifting: Lifting) -> np.ndarray:
        """The full model's labels, in which whatever was painted stands exactly."""
        labels, painting = self.canvas.to_full(lifting.labels), self._painting
        return labels if painting is None else np.where(painting == UNSURE, labels, painting)

    def _sightings(self) -> Iterator[Sighting]:
        def sight(view: View) -> Sighting:
            return sighting_of(self.canvas, view.camera, photos[view.photo.name].classes)

        photos = self.labels.photos
        views = [view for view in self.canvas.site.views if view.photo.name in photos]
        return in_threads(sight, self.progress.each(views))

    @cached_property
    def _painting(self) -> np.ndarray | None:
        """The surface labels, with unsure wherever nobody has decided.

        An editor starts with background everywhere, so that may only mean "not painted yet". It
        is taken so where the labelled photos show that much of the object is still bare.
        """
        if not self.labels.surface:
            return None
        painting = self.labels.surface.classes
        shown = np.zeros(len(self.canvas.patches))
        for sighting in self._sightings():
            votes, is_part = sighting.votes(), sighting.classes != BACKGROUND
            excess = votes[:, is_part].sum(axis=1) - votes[:, ~is_part].sum(axis=1)
            shown[sighting.seen.elements] += excess
        shown = (shown > 0) * self.canvas.surface.areas
        if shown @ (self.canvas.from_full(painting) != BACKGROUND) >= _FINISHED * shown.sum():
            return painting
        return np.where(painting == BACKGROUND, np.uint8(UNSURE), painting)
