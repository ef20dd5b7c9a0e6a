"""The method, on a capture in memory."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipelines.capture.capture import Capture, View
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.isolate.confidence import Assessment, assess
from pipelines.isolate.evidence import Ballot, Evidence
from pipelines.isolate.hints import Hints
from pipelines.isolate.looking import find_subject, look_closer, next_views
from pipelines.isolate.own_masks import vote_with_masks
from pipelines.isolate.rim import full_labels
from pipelines.isolate.solve import Solution, solve
from pipelines.isolate.spec import IsolateSettings
from pipelines.networks.loading import Network
from pipelines.networks.prompts import Segmenter
from pipelines.projection.framing import up_direction
from pipelines.projection.silhouettes import Silhouettes
from pipelines.projection.site import Frame, Site
from pipelines.projection.survey import survey

_ROUNDS = 2
_VIEWS_PER_ROUND = 5
# A round that moves less than this share of the object is the last.
_STEADY = 0.004
# With this many of the user's own masks, or one for every photo, the network is not needed.
_ENOUGH_MASKS = 8
# A support whose normal is within 45 degrees of the cameras' up is a floor and not a wall.
_LEVEL = np.sqrt(0.5)


@dataclass(frozen=True, eq=False)
class Isolation:
    site: Site
    evidence: Evidence
    solution: Solution
    assessment: Assessment
    labels: np.ndarray  # bool for each element of the capture's geometry
    up: np.ndarray  # (3,)

    def silhouettes(self) -> Silhouettes:
        evidence = self.evidence
        phantoms = evidence.inside / (evidence.seen + 0.5)
        return Silhouettes(self.site.scene, evidence.surface, self.solution.labels, phantoms)


def gather(
    capture: Capture,
    settings: IsolateSettings,
    masks: Mapping[str, Path],
    network: Network,
    progress: Progress,
) -> tuple[Site, Evidence]:
    """Ask the photos. `masks` are the user's own, by photo name."""
    needs_network = len(masks) < min(_ENOUGH_MASKS, len(capture.views))
    if needs_network:
        network.prepare()
    with progress.stage("Studying the model"):
        aim = None if settings.subject is None else np.array(settings.subject)
        site = Site.of(capture, Frame.of(capture, aim))
        ballot = Ballot(survey(site), masks_rule=bool(masks) or capture.is_sparse)
    Hints.of(settings, site.frame, ballot.survey.surface)  # Refuses a stray spot before the wait.
    if masks:
        with progress.stage("Reading your masks"):
            vote_with_masks(site, ballot, masks, progress)
    if needs_network:
        segmenter = network.segmenter()
        if not masks:
            with progress.stage("Finding the object"):
                find_subject(segmenter, site.scene, ballot, aim is not None, progress)
        with progress.stage("Tracing the object in the photos"):
            for done, _ in enumerate(_trace(segmenter, site, ballot), 1):
                progress.advance(done, _ROUNDS * _VIEWS_PER_ROUND)
    return site, ballot.evidence()


def decide(
    site: Site,
    evidence: Evidence,
    settings: IsolateSettings,
    progress: Progress,
    pose_doubt: float = 0.0,
) -> Isolation:
    """Label the geometry from the evidence and the user's hints. This needs no photo."""
    with progress.stage("Cutting the object free"):
        hints = Hints.of(settings, site.frame, evidence.surface)
        solution = solve(evidence, hints)
        if not solution.labels.any():
            raise InputError(
                "Nothing is left of the object.", mend="Take back a spot that removes it."
            )
        _warn_of_idle_hints(hints, evidence, solution, progress)
        labels = full_labels(site, evidence.surface, solution.labels)
        assessment = assess(evidence, solution, pose_doubt)
    return Isolation(site, evidence, solution, assessment, labels, _up(site, solution))


def _trace(segmenter: Segmenter, site: Site, ballot: Ballot) -> Iterator[View]:
    """Solve, look closely where that leaves most open, and repeat unless little changed.

    Yields each photo when it is done.
    """
    areas, before = ballot.survey.surface.areas, None
    for _ in range(_ROUNDS):
        guess = solve(ballot.evidence(), Hints())
        if (
            before is not None
            and areas[guess.labels != before].sum() < _STEADY * areas[before].sum()
        ):
            return
        before = guess.labels
        views = next_views(ballot, guess, _VIEWS_PER_ROUND)
        yield from look_closer(segmenter, site.scene, ballot, guess.labels, views)


def _warn_of_idle_hints(
    hints: Hints, evidence: Evidence, solution: Solution, progress: Progress
) -> None:
    if hints.base != "auto" and not solution.has_base():
        progress.warn("No base was found, so the choice of base changed nothing.")
    kept = solution.kept[evidence.patches]
    if kept[list(hints.remove)].any() or not kept[list(hints.keep)].all():
        progress.warn(
            "A spot changed nothing: no separate piece lies under it, or another spot keeps it."
        )


def _up(site: Site, solution: Solution) -> np.ndarray:
    up = up_direction(site.views)
    floors = [level.plane.normal for level in solution.footing.supports]
    floors = [normal for normal in floors if normal @ up > _LEVEL]
    return floors[-1] if floors else up
