"""Photo labels of any classes, lifted to every element of a surface."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice

import numpy as np
from scipy.special import softmax

from pipelines.core.errors import InputError
from pipelines.files.labels import BACKGROUND, UNSURE
from pipelines.projection.canvas import Canvas
from pipelines.projection.crf import dense_crf
from pipelines.projection.filling import Filling, fill
from pipelines.projection.palette import colour_logits
from pipelines.projection.sightings import Sighting
from pipelines.projection.silhouettes import Silhouettes
from pipelines.projection.threads import in_threads

# The poses of up to this many photos are corrected. Among more, their errors cancel.
_FEW_PHOTOS = 24
_REGISTRATIONS = 3
# The weight of photos at which their verdict counts for half.
_HALF_SURE = 0.5
# A class whose votes are all fainter than this is labelled beside the model, and not on it.
_FAINT = 0.01
# In logits: a unanimous verdict, and the label of the element's patch.
_VERDICT_LOGITS = 8.0
_PATCH_LOGITS = 1.0
# The CRF's kernels. Distances are in elements, and colours run to 255.
_COLOUR_REACH, _COLOUR_WIDTH, _COLOUR_WEIGHT = 5.0, 12.0, 5.0
_NORMAL_REACH, _NORMAL_WIDTH, _NORMAL_WEIGHT = 6.0, 1.0, 1.0
# A piece with this many elements of this lead in the verdicts is no noise, however small it is.
_FIRM_LEAD, _FIRM_ELEMENTS = 0.4, 5
# A network makes the same small mistake in many photos, so its pieces need more of a lead.
_FIRM_LEAD_OF_GUESSES = 0.8
# In doubt, a network says the class that surrounds a small part. So its votes are weighed by their
# class's share of the model to this power. Below the least share, a class gains no more.
_RARITY, _LEAST_SHARE = -0.3, 0.01


@dataclass(frozen=True, eq=False)
class Lifting:
    """Arrays have a row for each element of the canvas."""

    labels: np.ndarray  # uint8
    uncertainty: np.ndarray  # 0..1
    lead: np.ndarray  # 0..1: how far the labels that see the element favour its class
    claimed: np.ndarray  # 0..1: how firmly they show a class there, and not background

    def silhouettes(self, canvas: Canvas) -> Silhouettes:
        is_part = self.labels != BACKGROUND
        return Silhouettes(canvas.site.scene, canvas.surface, is_part, self.claimed)


def lift(
    canvas: Canvas,
    sightings: Iterable[Sighting],
    painted: np.ndarray | None = None,
    *,
    crf: bool = True,
) -> Lifting:
    """Label the canvas. Elements that are `painted` (N,) anything but unsure keep that class."""
    sightings = iter(sightings)
    few = list(islice(sightings, _FEW_PHOTOS + 1))
    poll = _Poll(canvas, chain(few, sightings), painted)
    for _ in range(_REGISTRATIONS if 0 < len(few) <= _FEW_PHOTOS else 0):
        labels = np.where(poll.known > 0, poll.classes[poll.verdicts.argmax(axis=1)], UNSURE)
        few = list(in_threads(partial(Sighting.registered, labels=labels), few))
        poll = _Poll(canvas, few, painted)
    columns = poll.logits().argmax(axis=1)
    if crf and len(poll.classes) > 1:
        lead_needed = _FIRM_LEAD_OF_GUESSES if poll.are_guesses else _FIRM_LEAD
        smoothed = _smoothed(canvas, poll, columns)
        columns = _with_small_parts(canvas, poll, columns, smoothed, lead_needed)
    labels = poll.classes[columns]
    lead = poll.lead(columns).clip(min=0)
    doubt = (1 - lead) * (0.2 + 0.8 * poll.filling.dispute)
    if painted is not None:
        labels = np.where(painted == UNSURE, labels, painted)
    claimed = poll.verdicts[:, poll.classes != BACKGROUND].max(axis=1, initial=0)
    return Lifting(labels, doubt, lead, claimed)


class _Poll:
    """The votes for the `classes` (C,) that got any, as `verdicts` (N, C) from 0 to 1."""

    def __init__(
        self, canvas: Canvas, sightings: Iterable[Sighting], painted: np.ndarray | None
    ) -> None:
        count = len(canvas.patches)
        votes: dict[int, np.ndarray] = {}
        weights = np.full(count, _HALF_SURE, np.float32)
        self.are_guesses = False
        for sighting in sightings:
            self.are_guesses |= sighting.is_guess
            elements = sighting.seen.elements
            for value, share in zip(sighting.classes, sighting.votes().T, strict=True):
                votes.setdefault(value, np.zeros(count, np.float32))[elements] += share
            weights[elements] += sighting.seen.weights
        verdicts = {value: sums / weights for value, sums in votes.items() if sums.max() > _FAINT}
        if painted is not None:
            is_open = painted == UNSURE
            for value in {*verdicts, *np.unique(painted[~is_open])}:
                verdicts[value] = np.where(is_open, verdicts.get(value, 0), painted == value)
        if not verdicts.keys() - {BACKGROUND}:
            raise InputError(
                "Nothing on the model is labelled with a class.",
                mend="Label the object in a photo that shows it, or paint it in 3D.",
            )
        self.classes = np.array(sorted(verdicts), np.uint8)
        self.verdicts = np.column_stack([verdicts[value] for value in sorted(verdicts)])
        if self.are_guesses:
            is_part = self.classes != BACKGROUND
            self.verdicts[:, is_part] = _favouring_the_rare(self.verdicts[:, is_part])
        self.known = self.verdicts.max(axis=1)
        self._canvas = canvas

    @cached_property
    def filling(self) -> Filling:
        return fill(self._canvas, self.verdicts, self.classes != BACKGROUND)

    def logits(self) -> np.ndarray:
        is_filled = self.filling.columns[:, None] == np.arange(len(self.classes))
        return _VERDICT_LOGITS * self.verdicts + np.float32(_PATCH_LOGITS) * is_filled

    def lead(self, columns: np.ndarray) -> np.ndarray:
        """(N,) how far the verdict for each element's column is ahead of the best other."""
        is_own = columns[:, None] == np.arange(len(self.classes))
        return self.verdicts[is_own] - np.where(is_own, 0, self.verdicts).max(axis=1)


def _favouring_the_rare(verdicts: np.ndarray) -> np.ndarray:
    """(N, C) -> (N, C), with the same sum for each element."""
    shares = verdicts.sum(axis=0) / verdicts.sum()
    weighed = verdicts * (shares + _LEAST_SHARE) ** _RARITY
    return weighed * (verdicts.sum(axis=1) / weighed.sum(axis=1).clip(1e-9))[:, None]


def _smoothed(canvas: Canvas, poll: _Poll, voted: np.ndarray) -> np.ndarray:
    leads, classes = poll.lead(voted), len(poll.classes)
    logits = poll.logits() + colour_logits(canvas.colours, voted, leads, poll.known, classes)
    places, normals = canvas.surface.centres / canvas.spacing, canvas.surface.normals
    kernels = [
        (np.hstack([places / _COLOUR_REACH, canvas.colours / _COLOUR_WIDTH]), _COLOUR_WEIGHT),
        (np.hstack([places / _NORMAL_REACH, normals / _NORMAL_WIDTH]), _NORMAL_WEIGHT),
    ]
    return dense_crf(softmax(logits, axis=1), kernels).argmax(axis=1)


def _with_small_parts(
    canvas: Canvas, poll: _Poll, voted: np.ndarray, smoothed: np.ndarray, lead_needed: float
) -> np.ndarray:
    """`smoothed`, but for the firmly `voted` pieces of which it has left less than half."""
    graph = canvas.surface.graph
    pieces = graph.pieces(voted)
    firm = np.bincount(pieces, poll.lead(voted) >= lead_needed)
    sizes = np.bincount(pieces)
    is_real = firm >= np.maximum(_FIRM_ELEMENTS, 0.1 * sizes)
    is_lost = np.bincount(pieces, smoothed == voted) < sizes / 2
    return np.where((is_real & is_lost)[pieces], voted, smoothed)
