"""How well a set of faces, points or pixels matches the true one."""

from dataclasses import dataclass

import numpy as np

NOT_SCORED = 255


@dataclass(frozen=True)
class Overlap:
    """Counts of the scored items. A ratio of nothing to nothing is 1: nothing went wrong."""

    found: int
    excess: int
    missed: int

    @property
    def iou(self) -> float:
        return _ratio(self.found, self.found + self.excess + self.missed)

    @property
    def precision(self) -> float:
        return _ratio(self.found, self.found + self.excess)

    @property
    def recall(self) -> float:
        return _ratio(self.found, self.found + self.missed)


def overlap(predicted: np.ndarray, truth: np.ndarray) -> Overlap:
    """Compare arrays of one shape, where 1 is the object and truth may hold NOT_SCORED."""
    if predicted.shape != truth.shape:
        raise ValueError(f"Labels of shape {predicted.shape} against truth of {truth.shape}.")
    kept, wanted, unwanted = predicted == 1, truth == 1, truth == 0
    return Overlap(
        found=int(np.count_nonzero(kept & wanted)),
        excess=int(np.count_nonzero(kept & unwanted)),
        missed=int(np.count_nonzero(~kept & wanted)),
    )


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 1.0
