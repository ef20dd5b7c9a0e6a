"""The paths that a camera flies round an object at the origin, and the light on the way."""

import numpy as np
from scipy.spatial.transform import Rotation

from pipelines.capture.camera import Camera
from pipelines.capture.frames import similarity
from pipelines.capture.lens import Lens
from pipelines.samples.cameras import look_at
from pipelines.samples.parts.sunlight import Light
from pipelines.samples.surface import direction

# A sequence's first and last distance, where at 1 the object just fits in the frame.
SEQUENCES = {"fly-around": (1.0, 1.0), "approach": (1.6, 0.8)}


def fly(
    rng: np.random.Generator, sequence: str, photos: int, side: int, radius: float
) -> list[Camera]:
    """One weaving turn, in any plane, round an object of this `radius`."""
    focal = rng.uniform(1.6, 2.8)  # in widths of the photo
    turn = np.arange(photos) / photos * 2 * np.pi
    weave = rng.uniform(0.2, 0.7) * np.sin(rng.choice([2, 3]) * turn + rng.uniform(0, 2 * np.pi))
    fitting = radius * np.hypot(1, 2 * focal) * rng.uniform(1, 1.15)
    eyes = direction(turn, weave) * fitting * np.geomspace(*SEQUENCES[sequence], photos)[:, None]
    plane = similarity(Rotation.random(rng=rng).as_matrix())
    aims = rng.normal(0, 0.03 * radius, (photos, 3))
    lens = Lens.pinhole(side, side, focal * side)
    return [look_at(lens, eye, aim).in_frame(plane) for eye, aim in zip(eyes, aims, strict=True)]


def any_light(rng: np.random.Generator, glow: tuple[float, float]) -> Light:
    """The sun stands still, so one side of the object has only the `glow` in every photo."""
    sun, planet = Rotation.random(2, rng=rng).apply((0, 0, 1))
    return Light(sun, planet, rng.uniform(*glow), exposure=rng.uniform(0.8, 1.4))
