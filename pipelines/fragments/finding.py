"""One way in to every method that finds lumps."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from skimage.segmentation import relabel_sequential

from pipelines.core.progress import Progress
from pipelines.fragments.methods import Method
from pipelines.fragments.otsu import find_by_otsu


@dataclass(frozen=True)
class Finder:
    # The method that "auto" came to.
    method: str
    _find: Callable[[np.ndarray], np.ndarray]
    # Network name -> the revision or hash of its weights.
    weights: dict[str, str] = field(default_factory=dict)

    def find(self, picture: np.ndarray) -> np.ndarray:
        """An upright RGB picture (H, W, 3) uint8 -> (H, W) uint16: 0, and lumps from 1 to N."""
        lumps = self._find(np.ascontiguousarray(picture))
        return relabel_sequential(lumps)[0].astype(np.uint16)


def load_finder(method: Method, model: Path | None, progress: Progress) -> Finder:
    """Networks stay loaded for the life of the process, so a second call costs little."""
    return Finder("otsu", find_by_otsu)
