"""What the camera may have been, before the lines have their say."""

import math
from dataclasses import dataclass

import numpy as np

from pipelines.measure.geometry.estimating import Values
from pipelines.measure.geometry.scene import Lens
from pipelines.measure.optics import Optics

# Standard deviations. The focal length's is of its logarithm; the others are in half diagonals.
_FOCAL_EXACT, _FOCAL_FROM_MM, _FOCAL_UNKNOWN, _FOCAL_DOUBTED = 0.002, 0.025, 0.5, 1.0
_CENTRE_STATED, _CENTRE_WHOLE, _CENTRE_CROPPED = 0.001, 0.01, 0.25
_BEND = 0.02
_USUAL_FOCAL = 1.8
# Programs that resize a photo may leave the tags from which its focal length is worked out.
_WRONG_EXIF_CHANCE = 0.04


@dataclass(frozen=True)
class CameraGuess:
    is_cropped: bool
    chance: float
    priors: dict[str, list[float]]

    @property
    def trusts_focal(self) -> bool:
        return self.priors["focal"][0] <= _FOCAL_FROM_MM


def camera_guesses(optics: Optics) -> list[CameraGuess]:
    """The loosest first: the photo is cropped, its EXIF is wrong, or all is well."""
    whole = 1 - optics.crop_chance
    misled = whole * _WRONG_EXIF_CHANCE * (optics.source == "exif")
    accounts = (
        (True, True, optics.crop_chance),
        (False, True, misled),
        (False, False, whole - misled),
    )
    return [
        CameraGuess(is_cropped, chance, _priors(optics, is_cropped, doubts_mm))
        for is_cropped, doubts_mm, chance in accounts
        if chance
    ]


def lens_of(optics: Optics, values: Values | None = None) -> Lens:
    """The expected lens, with the departures from it that `values` hold."""
    radius = math.hypot(optics.width, optics.height) / 2
    focal = optics.focal or _USUAL_FOCAL * radius
    centre = np.array(optics.centre or (optics.width / 2, optics.height / 2))
    if not values:
        return Lens(focal, centre)
    shift, bend = radius * values["centre"], values["bend"][0] / radius**2
    return Lens(
        focal * np.exp(values["focal"][0]),
        centre + shift,
        bend,
        centre + radius * values["bend centre"],
    )


def _priors(optics: Optics, is_cropped: bool, doubts_mm: bool) -> dict[str, list[float]]:
    converted = _FOCAL_DOUBTED if doubts_mm else _FOCAL_FROM_MM
    stated = _FOCAL_EXACT if optics.is_focal_exact else converted
    unstated = _CENTRE_CROPPED if is_cropped else _CENTRE_WHOLE
    return {
        "focal": [stated if optics.focal else _FOCAL_UNKNOWN],
        "centre": [_CENTRE_STATED if optics.centre else unstated] * 2,
        "bend": [_BEND],
        "bend centre": [_CENTRE_CROPPED if optics.crop_chance > 0.5 else _CENTRE_WHOLE] * 2,
    }
