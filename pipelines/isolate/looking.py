"""Asking the network about photos: first what the subject is, then where exactly it ends."""

from collections.abc import Iterator
from itertools import compress

import cv2
import numpy as np
from scipy.special import expit

from pipelines.capture.capture import View
from pipelines.core.progress import Progress
from pipelines.isolate.evidence import Ballot
from pipelines.isolate.solve import Solution
from pipelines.isolate.subject import agree_on_subject, candidates_in, opening_prompts
from pipelines.networks.prompts import Segmenter, upright_positions
from pipelines.projection.shots import (
    PICTURE_SIDE,
    Shot,
    best_mask,
    box_around,
    embedded,
    take_shot,
)
from pipelines.projection.threads import in_threads
from pipelines.projection.visibility import Scene
from pipelines.projection.voting import observe

_OPENING_VIEWS = 6
_MASK_SIDE = PICTURE_SIDE // 4
# A whole frame shows the object smaller than a crop does.
_OPENING_TRUST = 0.6


def find_subject(
    segmenter: Segmenter, scene: Scene, ballot: Ballot, aimed: bool, progress: Progress
) -> None:
    """Vote with a few whole frames. The subject is at the origin if `aimed`, else mid-frame."""
    survey = ballot.survey
    views = survey.views[:_OPENING_VIEWS]
    shots, offers = [], []
    whole_frames = in_threads(lambda view: take_shot(scene.look, view), views)
    for shot, embedding in embedded(segmenter, whole_frames):
        focus = _upright_origin(shot.view) if aimed else np.full(2, 0.5)
        covered = shot.paint(np.ones(len(survey.patches)), _MASK_SIDE)
        proposals = segmenter.propose(embedding, opening_prompts(focus, covered))
        shots.append(shot)
        offers.append(candidates_in(shot, proposals, focus, survey.patches))
        progress.advance(len(shots), len(views))
    for shot, offer, (choice, fit) in zip(shots, offers, agree_on_subject(offers), strict=True):
        _vote(ballot, shot, offer.logits[choice], _OPENING_TRUST * fit, prompted=False)


def look_closer(
    segmenter: Segmenter, scene: Scene, ballot: Ballot, guess: np.ndarray, views: list[View]
) -> Iterator[View]:
    """Vote with crops around the elements in `guess` (N,), yielding each view when it is done."""
    points = ballot.survey.surface.centres[guess]
    shots = in_threads(lambda view: take_shot(scene.look, view, box_around(view, points)), views)
    for shot, embedding in embedded(segmenter, shots):
        expected = shot.paint(guess, _MASK_SIDE, empty=np.nan)
        if (expected == 1).any():
            _vote(ballot, shot, *best_mask(segmenter, embedding, expected), prompted=True)
        yield shot.view


def next_views(ballot: Ballot, guess: Solution, count: int) -> list[View]:
    """The views that add most to what is known of the object and its border."""
    survey, patches = ballot.survey, guess.tiles.surface
    wanted = patches.graph.grown(guess.kept, 2) * patches.areas
    names = [view.photo.name for view in survey.views]
    voted = np.isin(names, ballot.photos)
    known = _OPENING_TRUST * survey.visible[voted].sum(axis=0)
    used = np.isin(names, list(compress(ballot.photos, ballot.prompted)))
    # A photo that was seen whole is seen again in a crop only when the others run out.
    novelty = np.where(voted, 0.1, 1)
    chosen: list[View] = []
    while len(chosen) < count and not used.all():
        gains = novelty * (survey.visible @ (wanted / (0.5 + known) ** 2))
        best = int(np.argmax(np.where(used, -1, gains)))
        used[best] = True
        known += survey.visible[best]
        chosen.append(survey.views[best])
    return chosen


def _vote(ballot: Ballot, shot: Shot, logits: np.ndarray, trust: float, *, prompted: bool) -> None:
    observation = observe(ballot.survey.surface, shot.sight)
    chances = expit(cv2.resize(shot.to_stored(logits), shot.picture.shape[:2]))
    ballot.add(shot.view.photo.name, observation, chances, trust, prompted=prompted)
    ballot.add_colours(observation, shot.to_stored(shot.picture))


def _upright_origin(view: View) -> np.ndarray:
    """(2,) where the origin appears in the upright photo, as shares of it."""
    photo = view.photo
    stored = view.camera.project(np.zeros((1, 3)))[0][0] / (photo.width, photo.height)
    return np.clip(upright_positions(np.nan_to_num(stored), photo.orientation), 0.05, 0.95)
