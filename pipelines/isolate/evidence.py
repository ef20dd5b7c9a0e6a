"""All that the photos said, in a form that can be solved again without them."""

from dataclasses import dataclass

import numpy as np

from pipelines.projection.surface import Surface
from pipelines.projection.survey import Survey
from pipelines.projection.voting import Observation, Tally


@dataclass(frozen=True, eq=False)
class Evidence:
    surface: Surface
    creases: np.ndarray  # (E,) the surface's crease prices
    patches: np.ndarray  # (N,) each element's patch
    framed: np.ndarray  # (P,) the share of photos whose frame holds each patch
    colours: np.ndarray  # (N, 3) as the photos show them; NaN where none does
    inside: np.ndarray  # (N,) the weight of the masks that call each element object
    seen: np.ndarray  # (N,) the weight of the masks that have it in view
    photos: np.ndarray  # (M,) the name of each mask's photo
    # (M,) whether the mask was asked for with a guess at the object, which it tends to repeat.
    prompted: np.ndarray
    mask_inside: np.ndarray  # (M, P) the area of each patch that each mask calls object
    mask_seen: np.ndarray  # (M, P) the area that it has in view
    # The masks alone say where the object ends: they are the user's own, or the geometry is too
    # sparse to have a shape.
    masks_rule: bool


class Ballot:
    """Gathers photos' masks into evidence."""

    def __init__(self, survey: Survey, masks_rule: bool = False) -> None:
        self.survey = survey
        self.masks_rule = masks_rule
        self.photos: list[str] = []
        self.prompted: list[bool] = []
        self._by_mask: list[list[np.ndarray]] = []
        self._votes = Tally(len(survey.patches), 1)
        self._colours = Tally(len(survey.patches), 3)
        self._creases = survey.surface.crease_prices().astype(np.float32)

    def add(
        self, photo: str, seen: Observation, chances: np.ndarray, trust: float, *, prompted: bool
    ) -> None:
        """`chances` (H, W) says how likely each pixel of the observed frame is object."""
        self.photos.append(photo)
        self.prompted.append(prompted)
        self._votes.add(seen, chances, trust)
        patches, count = self.survey.patches[seen.elements], len(self.survey.framed)
        areas = seen.weights * self.survey.surface.areas[seen.elements]
        inside = areas * seen.sample(chances)
        self._by_mask.append([np.bincount(patches, each, count) for each in (inside, areas)])

    def add_colours(self, seen: Observation, picture: np.ndarray) -> None:
        self._colours.add(seen, picture)

    def evidence(self) -> Evidence:
        mask_inside, mask_seen = np.array(self._by_mask, np.float32).transpose(1, 0, 2)
        return Evidence(
            surface=self.survey.surface,
            creases=self._creases,
            patches=self.survey.patches,
            framed=self.survey.framed,
            colours=self._colours.means(),
            inside=self._votes.sums[:, 0].copy(),
            seen=self._votes.weights.copy(),
            photos=np.array(self.photos),
            prompted=np.array(self.prompted),
            mask_inside=mask_inside,
            mask_seen=mask_seen,
            masks_rule=self.masks_rule,
        )
