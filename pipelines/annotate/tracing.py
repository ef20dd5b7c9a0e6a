"""A proposal for one photo: the labelled surface as it appears there, traced by the network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipelines.capture.capture import View
from pipelines.files.labels import BACKGROUND, Labels, Runs
from pipelines.networks.prompts import Segmenter
from pipelines.projection.canvas import Canvas
from pipelines.projection.lifting import Lifting
from pipelines.projection.refine import close_ups, expected_in, in_photo, trace
from pipelines.projection.shots import Shot
from pipelines.projection.silhouettes import Silhouettes
from pipelines.projection.threads import in_threads
from pipelines.projection.visibility import Sight

# The network's mask of a class stands only if it overlaps the surface's this well. A part among
# others has no outline of its own, so the network is more often wrong about it.
_LEAST_FIT_ALONE = 0.5
_LEAST_FIT_AMONG_OTHERS = 0.85
# A class that covers fewer of the network's cells is too small for it.
_FEWEST_CELLS = 30


@dataclass(frozen=True, eq=False)
class Proposal:
    view: View
    runs: Runs
    doubt: float  # 0..1: how much the photo needs a person


def propose(
    canvas: Canvas, lifting: Lifting, views: list[View], segmenter: Segmenter | None
) -> Iterator[Proposal]:
    silhouettes = lifting.silhouettes(canvas)

    def draw(view: View) -> Proposal:
        picture, sight = silhouettes.draw(view.camera, lifting.labels)
        return Proposal(view, Runs.of(Labels(picture)), _guesswork(lifting, sight))

    if segmenter is None:
        return in_threads(draw, views)
    shots = close_ups(segmenter, silhouettes, views)
    return (_traced(segmenter, *shot, silhouettes, lifting) for shot in shots)


def _traced(
    segmenter: Segmenter, shot: Shot, embedding: Any, silhouettes: Silhouettes, lifting: Lifting
) -> Proposal:
    expected = expected_in(shot, lifting.labels)
    values, sizes = np.unique(expected[expected > BACKGROUND].astype(int), return_counts=True)
    least_fit = _LEAST_FIT_ALONE if len(values) == 1 else _LEAST_FIT_AMONG_OTHERS
    # Where the surface's label is only a guess, the network is left to see for itself.
    sureness = np.nan_to_num(expected_in(shot, lifting.lead), nan=1)
    traced, misfit = {}, 0.0
    for value, size in zip(values, sizes, strict=True):
        if size >= _FEWEST_CELLS:
            own = np.where(np.isnan(expected), np.nan, expected == value)
            logits, fit = trace(segmenter, embedding, own, silhouettes.is_exact, sureness)
            misfit += (1 - fit) * size / sizes.sum()
            if fit >= least_fit:
                traced[value] = logits
    picture = in_photo(shot, traced)
    if len(traced) < max(len(values), 1):
        drawn, _ = silhouettes.draw(shot.view.camera, lifting.labels)
        np.copyto(picture, drawn, where=~np.isin(drawn, [BACKGROUND, *traced]))
    doubt = 1 - (1 - misfit) * (1 - _guesswork(lifting, shot.sight))
    return Proposal(shot.view, Runs.of(Labels(picture)), doubt)


def _guesswork(lifting: Lifting, sight: Sight | None) -> float:
    """The mean uncertainty of the labelled surface that is in sight."""
    if sight is None:
        return 0.0
    is_labelled = sight.paint(lifting.labels != BACKGROUND)
    return float(lifting.uncertainty[sight.elements[is_labelled]].sum() / (is_labelled.sum() or 1))
