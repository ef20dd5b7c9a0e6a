"""The evidence summed over patches. A *part* is a (P,) bool choice of patches."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from pipelines.isolate.evidence import Evidence
from pipelines.projection.graph import Graph
from pipelines.projection.surface import Surface, group_means

# Below this weight of masks, a place is as good as unseen.
HIDDEN = 0.3
# Background seen around the object's outline strays into its masks more than the reverse.
_OUTSIDE_WEIGHT = 1.3
# The weight of masks at which their verdict counts for half.
_HALF_SURE = 0.5
# Colours further apart than this, in natural logarithms of their ratios, are other materials.
_OTHER_HUE = 0.12
_OTHER_SHADE = 0.45


@dataclass(frozen=True, eq=False)
class Tiles:
    surface: Surface  # its graph holds the lengths of borders
    creases: Graph  # those lengths, discounted in creases
    prices: Graph  # ... and at changes of colour
    verdicts: np.ndarray  # (P,) -1 for surely background to 1 for surely object; 0 if unseen
    unprompted: np.ndarray  # (P,) the same from the masks that followed no guess
    seen: np.ndarray  # (P,) the weight of masks
    colours: np.ndarray  # (P, 3) in units of a clear difference; NaN where unknown
    framed: np.ndarray  # (P,)

    @classmethod
    def of(cls, evidence: Evidence, prices: Graph) -> "Tiles":
        fine, patches = evidence.surface, evidence.patches
        surface = fine.merged(patches)
        votes = np.column_stack([evidence.inside, evidence.seen])
        inside, seen = group_means(patches, votes, fine.areas).T
        free = ~evidence.prompted
        unprompted = (
            by_mask[free].sum(axis=0) / surface.areas
            for by_mask in (evidence.mask_inside, evidence.mask_seen)
        )
        known = np.isfinite(evidence.colours[:, 0])
        colours = group_means(patches, np.nan_to_num(evidence.colours), known * evidence.seen)
        colours[np.bincount(patches, known * evidence.seen) < 1] = np.nan
        return cls(
            surface=surface,
            creases=fine.graph.scaled(evidence.creases).merged(patches),
            prices=prices.merged(patches),
            verdicts=verdicts(inside, seen),
            unprompted=verdicts(*unprompted),
            seen=seen,
            colours=_materials(colours),
            framed=evidence.framed,
        )

    def area(self, part: np.ndarray) -> float:
        return float(self.surface.areas[part].sum())

    def mean(self, values: np.ndarray, part: np.ndarray) -> np.ndarray:
        return np.average(values[part], axis=0, weights=self.surface.areas[part])

    def radius(self, part: np.ndarray, seen_along: np.ndarray | None = None) -> float:
        """About half of the part's width, in space or as it looks along a unit direction."""
        offsets = self.surface.centres - self.mean(self.surface.centres, part)
        squares = (offsets**2).sum(axis=1) + self.surface.areas / 6
        if seen_along is not None:
            squares -= (offsets @ seen_along) ** 2
        return 1.4 * float(np.sqrt(self.mean(squares, part)))

    def colour_gap(self, these: np.ndarray, those: np.ndarray) -> float:
        """0 where the colours of `those` are all common among `these`, up to 1 where none is."""
        known = np.isfinite(self.colours[:, 0])
        these, those = these & known, those & known
        if not (these.any() and those.any()):
            return 0.5
        rank = max(1, int(these.sum()) // 10)
        gaps = KDTree(self.colours[these]).query(self.colours[those], [rank])[0][:, 0]
        return float(np.average(1 - np.exp(-(gaps**2)), weights=self.surface.areas[those]))


def cut_prices(evidence: Evidence) -> Graph:
    """What it costs to part each pair of elements: least in a crease where the colour changes."""
    surface = evidence.surface
    return surface.graph.scaled(evidence.creases * surface.colour_prices(evidence.colours))


def verdicts(inside: np.ndarray, seen: np.ndarray) -> np.ndarray:
    return np.clip((inside - _OUTSIDE_WEIGHT * (seen - inside)) / (seen + _HALF_SURE), -1, 1)


def _materials(colours: np.ndarray) -> np.ndarray:
    """RGB (P, 3) -> shade and two hues. Light changes a material's shade far more than its hue."""
    red, green, blue = np.log(colours + 20).T
    hues = np.column_stack([red - green, (red + green) / 2 - blue]) / _OTHER_HUE
    return np.column_stack([(red + green + blue) / 3 / _OTHER_SHADE, hues])
