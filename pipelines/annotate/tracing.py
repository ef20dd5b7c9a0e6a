"""A proposal for one photo: the labelled surface as it appears there, traced by the network."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from pipelines.annotate.margins import find_margin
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
# The surface's say where there is none: most such pixels are background, and a few are holes.
_UNMODELLED = 0.6
# A photo's trouble is the share of its masks on which network and surface disagree, plus that with
# logits smaller than this, plus some of what the surface guessed. So much makes a doubt of a half.
_HESITANT = 1.5
_GUESSWORK_WEIGHT = 0.2
_HALF_DOUBT = 0.3


@dataclass(frozen=True, eq=False)
class Proposal:
    view: View
    runs: Runs
    doubt: float  # 0..1: how much the photo needs a person
    # Whether the network found every class. Otherwise some only repeat what the surface says.
    is_traced: bool


class Proposer:
    """Proposes masks for the canvas's views, by the network or else from the surface alone."""

    def __init__(self, canvas: Canvas, segmenter: Segmenter | None) -> None:
        self._canvas, self._segmenter = canvas, segmenter
        self._margin = cache(self._find_margin)

    def propose(self, lifting: Lifting, views: list[View]) -> Iterator[Proposal]:
        silhouettes = lifting.silhouettes(self._canvas)

        def draw(view: View) -> Proposal:
            picture, sight = silhouettes.draw(view.camera, lifting.labels)
            return self._finished(view, picture, _guesswork(lifting, sight), is_traced=False)

        if self._segmenter is None:
            yield from in_threads(draw, views)
            return
        for shot, embedding in close_ups(self._segmenter, silhouettes, views):
            traced = _traced(self._segmenter, shot, embedding, silhouettes, lifting)
            yield self._finished(shot.view, *traced)

    def _finished(self, view: View, picture: np.ndarray, doubt: float, is_traced: bool) -> Proposal:
        if (margin := self._margin(picture.shape)) is not None:
            picture[margin] = BACKGROUND
        return Proposal(view, Runs.of(Labels(picture)), doubt, is_traced)

    def _find_margin(self, shape: tuple[int, ...]) -> np.ndarray | None:
        photos = [view.photo for view in self._canvas.site.views]
        return find_margin([photo for photo in photos if (photo.height, photo.width) == shape])


def _traced(
    segmenter: Segmenter, shot: Shot, embedding: Any, silhouettes: Silhouettes, lifting: Lifting
) -> tuple[np.ndarray, float, bool]:
    """The photo's classes (H, W), the doubt about them, and whether all were traced."""
    expected = expected_in(shot, lifting.labels)
    values, sizes = np.unique(expected[expected > BACKGROUND].astype(int), return_counts=True)
    least_fit = _LEAST_FIT_ALONE if len(values) == 1 else _LEAST_FIT_AMONG_OTHERS
    # Where the surface's label is only a guess, the network is left to see for itself.
    leads = expected_in(shot, lifting.lead)
    say = np.nan_to_num(np.minimum(2 * leads, 1), nan=_UNMODELLED) * silhouettes.is_exact
    traced, trouble = {}, _GUESSWORK_WEIGHT * _guesswork(lifting, shot.sight)
    for value, size in zip(values, sizes, strict=True):
        if size >= _FEWEST_CELLS:
            own = np.where(np.isnan(expected), np.nan, expected == value)
            logits, fit = trace(segmenter, embedding, own, say, np.nan_to_num(leads, nan=1))
            trouble += ((1 - fit) * size + np.sum(np.abs(logits) < _HESITANT)) / sizes.sum()
            if fit >= least_fit:
                traced[value] = logits
    picture = in_photo(shot, traced)
    is_traced = 0 < len(traced) == len(values)
    if not is_traced:
        drawn, _ = silhouettes.draw(shot.view.camera, lifting.labels)
        np.copyto(picture, drawn, where=~np.isin(drawn, [BACKGROUND, *traced]))
    return picture, float(trouble / (trouble + _HALF_DOUBT)), is_traced


def _guesswork(lifting: Lifting, sight: Sight | None) -> float:
    """The mean uncertainty of the labelled surface that is in sight."""
    if sight is None:
        return 0.0
    is_labelled = sight.paint(lifting.labels != BACKGROUND)
    return float(lifting.uncertainty[sight.elements[is_labelled]].sum() / (is_labelled.sum() or 1))
