"""The user's corrections, as places on the surface."""

from dataclasses import dataclass

import numpy as np

from pipelines.core.errors import InputError
from pipelines.isolate.spec import BaseChoice, IsolateSettings
from pipelines.projection.site import Frame
from pipelines.projection.surface import Surface

# A spot further from the surface than this share of the cameras' distance was not picked on it.
_FURTHEST_SPOT = 0.1


@dataclass(frozen=True)
class Hints:
    """Spots are indices of elements."""

    keep: tuple[int, ...] = ()
    remove: tuple[int, ...] = ()
    subject: int | None = None
    base: BaseChoice = "auto"

    @classmethod
    def of(cls, settings: IsolateSettings, frame: Frame, surface: Surface) -> "Hints":
        def element(spot: list[float]) -> int:
            distances = np.linalg.norm(surface.centres - frame.points(np.array(spot)), axis=1)
            nearest = int(distances.argmin())
            if not distances[nearest] <= _FURTHEST_SPOT + np.sqrt(surface.areas[nearest]):
                raise InputError(
                    f"The spot {' '.join(f'{value:.12g}' for value in spot)} is not on the model.",
                    mend="Give it in the coordinates of the geometry file.",
                )
            return nearest

        return cls(
            keep=tuple(map(element, settings.keep)),
            remove=tuple(map(element, settings.remove)),
            subject=None if settings.subject is None else element(settings.subject),
            base=settings.base,
        )
