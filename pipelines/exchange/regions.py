"""Labels as separate objects, each within its own box."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from pipelines.exchange.found import Size
from pipelines.files.labels import BACKGROUND, MOST_INSTANCES, UNSURE, Labels
from pipelines.files.limits import check_limit


@dataclass(frozen=True, eq=False)
class Region:
    mask: np.ndarray  # (h, w) bool
    left: int = 0
    top: int = 0
    value: int = BACKGROUND  # its class
    instance: int = 0

    @property
    def window(self) -> tuple[slice, slice]:
        height, width = self.mask.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    def cropped(self) -> "Region":
        mask = np.ascontiguousarray(self.mask)
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8)) if mask.size else (0, 0, 0, 0)
        inner = mask[y : y + height, x : x + width].copy()
        return replace(self, mask=inner, left=self.left + x, top=self.top + y)


def regions_of(labels: Labels) -> Iterator[Region]:
    """Each instance, and for each class whatever belongs to no instance."""
    from scipy.ndimage import find_objects

    classes, instances = labels.classes, labels.instances
    loose = classes if instances is None else np.where(instances, BACKGROUND, classes)
    for value, window in enumerate(find_objects(loose), 1):
        if window:
            yield Region(loose[window] == value, window[1].start, window[0].start, value)
    for instance, window in enumerate(() if instances is None else find_objects(instances), 1):
        if window and instances is not None:
            own = np.where(instances[window] == instance, classes[window], BACKGROUND)
            for value in (np.bincount(own.ravel())[1:].nonzero()[0] + 1).tolist():
                yield Region(own == value, window[1].start, window[0].start, value, instance)


def paint(size: Size, regions: Sequence[Region]) -> Labels:
    """Where regions overlap, the smaller lies on top, so that none vanishes under another."""
    highest = max((region.instance for region in regions), default=0)
    check_limit(highest, MOST_INSTANCES, "objects", None, "Cut the photo into tiles.")
    classes = np.zeros(size[::-1], np.uint8)
    instances = np.zeros(size[::-1], np.uint16) if highest else None
    for region in sorted(regions, key=lambda region: -np.count_nonzero(region.mask)):
        np.copyto(classes[region.window], region.value, where=region.mask)
        if instances is not None:
            is_object = region.value not in (BACKGROUND, UNSURE)
            np.copyto(instances[region.window], region.instance * is_object, where=region.mask)
    return Labels(classes, instances)
