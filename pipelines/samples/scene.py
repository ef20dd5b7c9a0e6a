"""What a generated capture shows, before it is photographed and reconstructed.

Scenes are built with z up, around an object about one unit across that stands on z = 0.
"""

from dataclasses import dataclass, field

import numpy as np

from pipelines.capture.camera import Camera
from pipelines.samples.paints import Paint
from pipelines.samples.solids import Solid

FLOOR = -1.5


@dataclass(frozen=True, eq=False)
class Part:
    solid: Solid
    paint: Paint
    is_object: bool = False


@dataclass(frozen=True, eq=False)
class Room:
    """The far surroundings, which show in the photos and never in the mesh."""

    floor: Paint
    walls: Paint
    # Each is a box's low corner (3,), its high corner (3,) and its paint.
    furniture: list[tuple[np.ndarray, np.ndarray, Paint]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Shot:
    camera: Camera
    # The same camera as the room sees it. The two differ where the object was moved.
    camera_in_room: Camera


@dataclass(frozen=True, eq=False)
class Pass:
    """The photos that were taken of one arrangement of the parts."""

    parts: list[Part]
    shots: list[Shot]


@dataclass(frozen=True, eq=False)
class Scene:
    passes: list[Pass]
    room: Room
    # The middle of the object, around which the mesh is finest.
    focus: np.ndarray
    # The share of the background that the reconstruction keeps: 0 for a mesh that is clean.
    background_kept: float = 1.0

    @property
    def parts(self) -> list[Part]:
        return list(dict.fromkeys(part for each in self.passes for part in each.parts))
