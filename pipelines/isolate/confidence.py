"""How far a result can be trusted, where it is unsure, and why."""

from dataclasses import dataclass

import numpy as np

from pipelines.isolate.evidence import Evidence
from pipelines.isolate.solve import Solution

# A photo whose mask overlaps the result less than this disagrees with it.
_AGREEING = 0.85
_CONFIDENT = 0.5


@dataclass(frozen=True, eq=False)
class Assessment:
    confidence: float
    doubts: list[str]
    disagreeing: list[tuple[str, float]]  # photo and agreement, the worst first
    uncertainty: np.ndarray  # (N,) 0..1

    @property
    def needs_look(self) -> bool:
        return self.confidence < _CONFIDENT


def assess(evidence: Evidence, solution: Solution) -> Assessment:
    kept, areas = solution.kept, solution.tiles.surface.areas
    shared = evidence.photo_inside @ kept
    either = evidence.photo_seen @ kept + evidence.photo_inside @ ~kept
    agreements = np.divide(shared, either, out=np.ones(len(shared)), where=either > 0)
    against = np.where(solution.labels, evidence.seen - evidence.inside, evidence.inside)
    uncertainty = np.clip(2 * against / (evidence.seen + 0.5), 0, 1)
    risks = {
        "The photos disagree about what the object is.": float(
            np.clip((0.95 - agreements.mean()) / 0.2, 0, 1)
        ),
        "It is not clear whether what the object stands on is part of it.": solution.footing.doubt,
    }
    del areas
    worst_first = sorted(zip(evidence.photos, agreements.tolist(), strict=True), key=lambda p: p[1])
    return Assessment(
        confidence=float(np.prod([1 - risk for risk in risks.values()])),
        doubts=[doubt for doubt, risk in risks.items() if risk > 0.25],
        disagreeing=[pair for pair in worst_first if pair[1] < _AGREEING],
        uncertainty=uncertainty,
    )
