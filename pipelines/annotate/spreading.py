"""From a person's labels to those of the whole surface."""

import numpy as np

from pipelines.annotate.tracing import Proposer
from pipelines.capture.capture import View
from pipelines.files.labels import BACKGROUND
from pipelines.projection.canvas import Canvas
from pipelines.projection.given import Given
from pipelines.projection.lifting import Lifting
from pipelines.projection.sightings import Sighting, sighting_of

_ROUNDS = 2
_SCOUTS_PER_ROUND = 4
# A person's photo counts for 1.
_SCOUT_TRUST = 0.5
# A photo is scouted only if it shows this share of the labelled surface for the first time.
_LEAST_NEWS = 0.02


def lift_with_scouts(given: Given, lifting: Lifting, proposer: Proposer) -> Lifting:
    """Have the network trace the photos that show most of what was guessed, and lift again."""
    canvas, used = given.canvas, set(given.labels.photos)
    sightings: list[Sighting] = []
    for _ in range(_ROUNDS):
        scouts = _scouts(canvas, lifting, used)
        used |= {view.photo.name for view in scouts}
        news = [
            sighting_of(canvas, found.view.camera, found.runs.expand().classes, _SCOUT_TRUST)
            for found in proposer.propose(lifting, scouts)
            if found.is_traced
        ]
        if not news:
            break
        sightings += news
        lifting = given.lift(sightings)
    return lifting


def _scouts(canvas: Canvas, lifting: Lifting, used: set[str]) -> list[View]:
    survey = canvas.survey
    means = canvas.patch_means(np.column_stack([lifting.labels != BACKGROUND, lifting.lead]))
    areas = np.bincount(canvas.patches, canvas.surface.areas)
    is_labelled = means[:, 0] > 0.5
    wanted = areas * canvas.patch_prices.grown(is_labelled, 2) * (1 - 2 * means[:, 1]).clip(min=0)
    is_free = np.array([view.photo.name not in used for view in survey.views])
    chosen: list[View] = []
    while len(chosen) < _SCOUTS_PER_ROUND:
        news = is_free * (survey.visible @ wanted)
        best = int(news.argmax())
        if news[best] <= _LEAST_NEWS * (areas @ is_labelled):
            break
        chosen.append(survey.views[best])
        is_free[best] = False
        wanted *= 1 - survey.visible[best]
    return chosen
