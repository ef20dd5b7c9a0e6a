"""One generated capture, from its kind and seed."""

import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from pipelines.capture.frames import similarity
from pipelines.core.progress import Progress
from pipelines.samples.kinds import KINDS
from pipelines.samples.options import Flaws, Size
from pipelines.samples.shoot import write_capture

_FEWEST_PHOTOS = 3


def write_sample(
    folder: Path,
    kind: str,
    seed: int,
    size: Size | None = None,
    flaws: Flaws | None = None,
    progress: Progress | None = None,
) -> None:
    """Write `capture/` and `truth/`. Size and flaws change neither the scene nor its frame."""
    size, flaws = size or Size(), flaws or Flaws()
    frame, scenery, chance = np.random.default_rng([zlib.crc32(kind.encode()), seed]).spawn(3)
    scale = 10 ** frame.uniform(-1, 1.5)
    to_world = similarity(
        scale * Rotation.random(rng=frame).as_matrix(), frame.normal(0, 3 * scale, 3)
    )
    size = replace(size, photos=max(_FEWEST_PHOTOS, round(size.photos * flaws.photos_taken)))
    scene = KINDS[kind](scenery, size)
    write_capture(
        folder,
        scene,
        chance,
        size=size,
        flaws=flaws,
        to_world=to_world,
        progress=progress or Progress(),
    )
