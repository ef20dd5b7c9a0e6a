"""All that the photos said, in a form that can be solved again without them."""

from dataclasses import dataclass, replace

import numpy as np

from pipelines.isolate.survey import Survey
from pipelines.projection.surface import Surface
from pipelines.projection.voting import Observation, Tally

# A step of this size in 0..255 colour, between neighbours, halves the price of a cut.
_COLOUR_STEP = 20.0


@dataclass(frozen=True, eq=False)
class Evidence:
    surface: Surface  # its graph's costs are the prices of cutting
    patches: np.ndarray  # (N,) each element's patch
    framed: np.ndarray  # (P,) the share of photos whose frame holds each patch
    colours: np.ndarray  # (N, 3) as the photos show them
    inside: np.ndarray  # (N,) the weight of the photos that call each element object
    seen: np.ndarray  # (N,) the weight of the photos that see it
    photos: list[str]
    photo_inside: np.ndarray  # (photos, P) the same for each photo, as areas
    photo_seen: np.ndarray  # (photos, P)
    # The masks were the user's own, so they say where the object ends.
    from_user: bool


class Ballot:
    """Gathers photos' masks into evidence. A photo that votes again replaces its first vote."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.from_user = False
        self.votes: dict[str, tuple[Observation, np.ndarray, float]] = {}
        self._colours = Tally(len(survey.patches), 3)
        self._prices = survey.surface.graph.costs * survey.surface.crease_prices()

    def add(self, photo: str, observation: Observation, chances: np.ndarray, trust: float) -> None:
        """`chances` (H, W) says how likely each pixel of the observed frame is object."""
        self.votes[photo] = (observation, chances, trust)

    def add_colours(self, observation: Observation, picture: np.ndarray) -> None:
        self._colours.add(observation, picture)

    def evidence(self) -> Evidence:
        surface, patches = self.survey.surface, self.survey.patches
        tally = Tally(len(patches), 1)
        by_photo = np.zeros((2, len(self.votes), len(self.survey.framed)), np.float32)
        for row, (observation, chances, trust) in enumerate(self.votes.values()):
            tally.add(observation, chances, trust)
            areas = observation.weights * surface.areas[observation.elements]
            for kind, weights in enumerate([areas * observation.sample(chances), areas]):
                np.add.at(by_photo[kind, row], patches[observation.elements], weights)
        colours = self._colours.means()
        first, second = surface.graph.edges
        both_seen = (self._colours.weights[first] > 0) & (self._colours.weights[second] > 0)
        steps = np.linalg.norm(colours[first] - colours[second], axis=1) * both_seen
        graph = replace(surface.graph, costs=self._prices / (1 + steps / _COLOUR_STEP))
        return Evidence(
            surface=replace(surface, graph=graph),
            patches=patches,
            framed=self.survey.framed,
            colours=colours,
            inside=tally.sums[:, 0],
            seen=tally.weights,
            photos=list(self.votes),
            photo_inside=by_photo[0],
            photo_seen=by_photo[1],
            from_user=self.from_user,
        )
