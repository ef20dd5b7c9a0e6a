"""From a photo's lines and the user's references to a scene in which anything can be measured."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.measure.geometry.adjoining import DEPTH_READINGS, with_depth, with_plane
from pipelines.measure.geometry.cameras import CameraGuess, camera_guesses
from pipelines.measure.geometry.estimating import Values
from pipelines.measure.geometry.lines import Lines
from pipelines.measure.geometry.orienting import orient
from pipelines.measure.geometry.references import relief_of
from pipelines.measure.geometry.scene import Scene
from pipelines.measure.geometry.sketch import DEPTH, Fit
from pipelines.measure.markup import Markup, Segment
from pipelines.measure.optics import Optics
from pipelines.measure.sizes import NUDGE, Reading, pixels_of, size_of

# An account of the photo that is less likely than this lies outside a 95% interval.
_LEAST_CHANCE = 0.05
# The lines are said to give the focal length once they fix it to this share.
_FOCAL_FOUND = 0.2
# In standard deviations, where a disagreement is no longer put down to chance.
_CONFLICT = 3.5


class NoScaleError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "Nothing gives the photo its scale.", mend="Add a known length, rectangle or marker."
        )


@dataclass(frozen=True)
class Account:
    """One way of explaining the photo."""

    chance: float
    camera: CameraGuess
    fit: Fit


@dataclass(frozen=True)
class Solution:
    accounts: list[Account]  # The likeliest first.
    source: str  # Of the wall's orientation.
    warnings: list[str]
    # Above 1 where the references disagree by more than their errors allow.
    variance_factor: float

    @property
    def scene(self) -> Scene:
        return self.accounts[0].fit.scene

    @property
    def markup(self) -> Markup:
        return self.accounts[0].fit.sketch.markup

    def measure(self, mark: Segment) -> Reading:
        pixels, is_area, markup = pixels_of(mark), mark.is_area, self.markup
        points = self.scene.locate(pixels, mark.plane)
        if not points[:, 2].min() > 0:
            raise InputError(
                f"“{mark.name}” reaches past the horizon of “{mark.plane}”.",
                mend="Move its points onto that plane, or give it another.",
            )
        value = float(size_of(points, is_area))
        variance = self.scene.own_variance(
            pixels, mark.plane, markup.click_px, relief_of(markup), is_area
        )
        for account in self.accounts:
            scenes = [account.fit.scene, *account.fit.variants]
            own, *varied = size_of(
                np.array([s.locate(pixels, mark.plane) for s in scenes]), is_area
            )
            spread = self.variance_factor * np.sum((varied - own) ** 2) / NUDGE**2
            variance += account.chance * (spread + (own - value) ** 2)
        return Reading.around(value, math.sqrt(variance))

    def camera_facts(self) -> dict[str, Any]:
        best, lens = self.accounts[0], self.scene.lens
        optics = best.fit.sketch.optics
        error = (
            math.hypot(*(math.log(s.lens.focal / lens.focal) for s in best.fit.variants)) / NUDGE
        )
        found = "vanishing points" if error < _FOCAL_FOUND else optics.source or "assumed"
        return {
            "focal_px": lens.focal,
            "focal_source": optics.source if best.camera.trusts_focal else found,
            "principal_point": lens.centre.tolist(),
            "cropped": best.camera.is_cropped,
            "distortion": lens.bend * (optics.width**2 + optics.height**2) / 4,
        }


def solve(markup: Markup, optics: Optics, lines: Lines) -> Solution:
    """Every reference has to have its points."""
    if not markup.references:
        raise NoScaleError
    try:
        with np.errstate(all="ignore"):  # Trial steps may pass the horizon; they are then refused.
            return _solve(markup, optics, lines)
    except np.linalg.LinAlgError as error:
        raise _no_plane() from error


def _solve(markup: Markup, optics: Optics, lines: Lines) -> Solution:
    orientation = orient(markup, optics, lines)
    fit, warnings = orientation.fit, list(orientation.warnings)
    if orientation.source == "lines":
        fit = with_depth(fit, lines)
    for plane in markup.planes:
        fit, has_lines = with_plane(fit, plane, lines)
        if not has_lines:
            warnings.append(
                f"“{plane.name}” has no lines of its own, so it is taken to be square to "
                f"“{plane.joins}”."
            )
    accounts = _weigh_accounts(fit, orientation.other_starts)
    best = accounts[0].fit
    for known in best.known.values():
        if not best.scene.locate(known.pixels, known.reference.plane)[:, 2].min() > 0:
            raise _no_plane()
    if optics.source == "exif" and not (
        accounts[0].camera.trusts_focal or accounts[0].camera.is_cropped
    ):
        warnings.append("The focal length in EXIF does not fit the lines, and was set aside.")
    variance_factor, conflicts = _disagreement(best)
    return Solution(accounts, orientation.source, warnings + conflicts, variance_factor)


def _weigh_accounts(fit: Fit, other_starts: list[Values]) -> list[Account]:
    """Whole or cropped, square or not, tilted this way or that: each by how well it explains."""
    readings = [(chance, {f"lean {DEPTH}": leans}) for chance, leans in DEPTH_READINGS]
    if DEPTH not in fit.sketch.runs:
        readings = [(1.0, {})]
    starts = [fit.values | start for start in ({}, *other_starts)]
    tried = []
    for camera, (chance, leans), start in product(
        camera_guesses(fit.sketch.optics), readings, starts
    ):
        again = fit.again(camera.priors | leans, start)
        tried.append((again.estimate.evidence + math.log(camera.chance * chance), camera, again))
    tried.sort(key=lambda each: -each[0])
    if not math.isfinite(tried[0][0]):
        raise _no_plane()
    odds = np.exp([merit - tried[0][0] for merit, *_ in tried])
    odds = odds[odds > _LEAST_CHANCE * odds.sum()]
    return [Account(o / odds.sum(), *each[1:]) for o, each in zip(odds, tried, strict=False)]


def _disagreement(fit: Fit) -> tuple[float, list[str]]:
    """By how much to widen the variances, and why."""
    misfits = fit.misfits()
    spare = max(1, sum(known.facts for known in fit.known.values()) - 1)
    if (total := sum(misfits.values())) > (math.sqrt(spare) + _CONFLICT) ** 2:
        titles, worst = fit.sketch.markup.titles, max(misfits.values())
        suspects = [
            t for t, misfit in zip(titles, misfits.values(), strict=False) if misfit > worst / 3
        ]
        return total / spare, [
            "The known sizes do not agree with each other or with the photo, so the intervals are "
            f"wider. Check the points, size and plane of {some(suspects)}."
        ]
    strain = max(
        np.abs(fit.values[name] / prior).max()
        for name, prior in fit.priors.items()
        if name != "bend"
    )
    if strain > _CONFLICT:
        return strain**2, [
            "The lines do not fit this camera, so the intervals are wider. Check the focal length, "
            "and whether the photo was cropped or stretched."
        ]
    return 1.0, []


def _no_plane() -> InputError:
    return InputError(
        "No plane fits these marks.",
        mend="Check that the references and any parallel lines lie on the plane that they name.",
    )
