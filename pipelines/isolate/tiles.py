"""The evidence summed over patches, and the object as the photos alone have it."""

from dataclasses import dataclass

import numpy as np

from pipelines.isolate.evidence import Evidence
from pipelines.projection.surface import Surface, group_means

# Background seen around the object's outline strays into its masks more than the reverse.
_OUTSIDE_WEIGHT = 1.3
# The weight of photos at which their verdict counts for half.
_HALF_SURE = 0.5


@dataclass(frozen=True, eq=False)
class Tiles:
    surface: Surface
    verdicts: np.ndarray  # (P,) -1 for surely background to 1 for surely object; 0 if unseen
    colours: np.ndarray  # (P, 3)
    seen: np.ndarray  # (P,) the weight of photos
    framed: np.ndarray  # (P,)

    @classmethod
    def of(cls, evidence: Evidence) -> "Tiles":
        surface, patches = evidence.surface, evidence.patches
        votes = np.column_stack([evidence.inside, evidence.seen])
        inside, seen = group_means(patches, votes, surface.areas).T
        colours = group_means(patches, evidence.colours, evidence.seen)
        return cls(surface.merged(patches), verdicts(inside, seen), colours, seen, evidence.framed)

    def area(self, part: np.ndarray) -> float:
        return float(self.surface.areas[part].sum())

    def mean(self, values: np.ndarray, part: np.ndarray) -> np.ndarray:
        return np.average(values[part], axis=0, weights=self.surface.areas[part])

    def radius(self, part: np.ndarray) -> float:
        """About half of the part's longest side."""
        centres = self.surface.centres
        squares = ((centres - self.mean(centres, part)) ** 2).sum(axis=1) + self.surface.areas / 6
        return 1.4 * float(np.sqrt(self.mean(squares, part)))


def verdicts(inside: np.ndarray, seen: np.ndarray) -> np.ndarray:
    return np.clip((inside - _OUTSIDE_WEIGHT * (seen - inside)) / (seen + _HALF_SURE), -1, 1)
