"""The labels of a capture or a set of photos, whichever format they came from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from pipelines.core.errors import InputError
from pipelines.exchange.classes import OBJECT_CLASSES, number_classes, voc_colour
from pipelines.exchange.names import match_names
from pipelines.exchange.offered import Frame
from pipelines.files.labels import BACKGROUND, UNSURE, Labels
from pipelines.files.photos import Photo


class LazyLabels(Mapping[str, Labels]):
    """Labels by name, made anew at each access, so that a large set never fills the memory."""

    def __init__(self, loaders: Mapping[str, Callable[[], Labels]]) -> None:
        self._loaders = loaders

    def __getitem__(self, name: str) -> Labels:
        return self._loaders[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._loaders

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaders)

    def __len__(self) -> int:
        return len(self._loaders)


@dataclass(frozen=True, eq=False)
class LabelSet:
    # Names by value. The first is the background's, and an unused value has an empty one.
    classes: tuple[str, ...]
    # By photo name, in each photo's stored frame.
    photos: Mapping[str, Labels] = field(default_factory=dict)
    surface: Labels | None = None
    colours: Mapping[int, str] = field(default_factory=dict)  # value -> "#rrggbb"
    # All the photos, labelled or not, where they are known. Writers turn labels upright by them.
    pictures: Sequence[Photo] = ()

    # What a reader found: its files, the names that fit no photo, and what the user should know.
    format: str = ""
    frame: Frame = "stored"  # the one that they were taken to be drawn in
    files: Sequence[Path] = ()
    surface_file: Path | None = None
    unmatched: Sequence[str] = ()
    warnings: Sequence[str] = ()

    def colour(self, value: int) -> str:
        return self.colours.get(value) or f"#{voc_colour(value):06x}"

    def with_classes(self, names: Sequence[str]) -> "LabelSet":
        """The same labels, numbered as in `names`. Classes that it lacks follow its last."""
        return self._renumbered(*number_classes(self.classes[1:], names))

    def as_one_class(self) -> "LabelSet":
        """Object and background. Where there is only one class, it keeps its name."""
        if len(self.classes) == len(OBJECT_CLASSES):
            return self
        return self._renumbered(OBJECT_CLASSES, [1] * len(self.classes[1:]))

    def _renumbered(self, table: tuple[str, ...], values: list[int]) -> "LabelSet":
        lookup = np.full(256, UNSURE, np.uint8)
        lookup[: len(self.classes)] = [BACKGROUND, *values]

        def renumber(labels: Labels) -> Labels:
            return replace(labels, classes=np.take(lookup, labels.classes))

        def load(name: str) -> Labels:
            return renumber(self.photos[name])

        if values == list(range(1, len(self.classes))):
            return replace(self, classes=table)
        return replace(
            self,
            classes=table,
            photos=LazyLabels({name: partial(load, name) for name in self.photos}),
            surface=self.surface and renumber(self.surface),
            colours={int(lookup[value]): colour for value, colour in self.colours.items()},
        )

    def check_surface(self, elements: int) -> None:
        """Refuse surface labels that were not made for a model of so many faces or points."""
        if self.surface and len(self.surface.classes) != elements:
            raise InputError(
                f"There are {len(self.surface.classes):,} labels here, "
                f"and the model has {elements:,} faces or points.",
                file=self.surface_file,
                mend="Give the labels that were made for this model.",
            )


def pair_photos(first: LabelSet, second: LabelSet) -> list[tuple[str, str]]:
    """The photos that both sets label, each as its name in the first and in the second."""
    return list(match_names(first.photos, second.photos).items())


def transformed(labels: Labels, change: Callable[[np.ndarray], np.ndarray]) -> Labels:
    """Apply one change of frame to classes and instances alike."""
    classes = np.ascontiguousarray(change(labels.classes))
    if labels.instances is None:
        return Labels(classes)
    return Labels(classes, np.ascontiguousarray(change(labels.instances)))


def resized(labels: Labels, size: tuple[int, int]) -> Labels:
    """At `size` (width, height), each pixel taking the label that lies under its centre."""
    if labels.classes.shape[::-1] == size:
        return labels
    return transformed(
        labels, partial(cv2.resize, dsize=size, interpolation=cv2.INTER_NEAREST_EXACT)
    )
