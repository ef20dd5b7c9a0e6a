"""The capture behind "Try a sample": a glazed amphora on a plinth in the corner of a gallery."""

from pathlib import Path

import numpy as np

from pipelines.capture.lens import Lens
from pipelines.core.progress import Progress
from pipelines.samples import paints
from pipelines.samples.cameras import walk_around
from pipelines.samples.options import Flaws, Size
from pipelines.samples.scene import FLOOR, Part, Pass, Room, Scene
from pipelines.samples.shoot import write_capture
from pipelines.samples.solids import box, lathe, tube

_SIZE = Size(photos=12, photo_side=640, faces=100_000)
_IVORY, _COBALT, _GOLD = (246, 240, 224), (26, 62, 148), (214, 164, 66)
# Radius and height, from under the foot, up the outside and down into the mouth.
_PROFILE = [
    (0, -0.02), (0.16, -0.02), (0.165, 0.035), (0.085, 0.06), (0.085, 0.11), (0.19, 0.22),
    (0.295, 0.43), (0.305, 0.58), (0.22, 0.70), (0.10, 0.75), (0.088, 0.86), (0.12, 0.94),
    (0.175, 0.97), (0.165, 1.005), (0.11, 0.99), (0.06, 0.92), (0.05, 0.86), (0, 0.86),
]  # fmt: skip
_HANDLE = [
    (0.095, 0, 0.87, 0.024),
    (0.20, 0, 0.93, 0.023),
    (0.32, 0, 0.89, 0.022),
    (0.31, 0, 0.75, 0.021),
    (0.235, 0, 0.65, 0.026),
]


def write_demo(folder: Path, progress: Progress) -> None:
    """Write `capture/` and `truth/` into `folder`; always the same, with z up."""
    rng = np.random.default_rng(0)
    scene = _gallery(rng)
    write_capture(
        folder, scene, rng, size=_SIZE, flaws=Flaws(), to_world=np.eye(4), progress=progress
    )


def _gallery(rng: np.random.Generator) -> Scene:
    glaze = paints.glaze(rng, _IVORY, _COBALT, _GOLD, height=1.0)
    blue = paints.Paint(paints.plain(rng, _COBALT, 0.08).texture, paints.boxed(1), glaze.gloss)
    plaster = paints.plain(rng, (178, 104, 86), grain=0.025, size=3)
    plinth = box((-0.42, -0.42, -0.09), (0.42, 0.42, 0), 0.025) | box(
        (-0.35, -0.35, FLOOR), (0.35, 0.35, -0.05), 0.03
    )
    walls = box((-1.7, -1.7, FLOOR - 0.2), (1.9, 1.9, 1.9), 0.2) - box(
        (-1.05, -1.05, -3), (3, 3, 3)
    )
    parts = [
        Part(lathe(_PROFILE), glaze, is_object=True),
        Part(tube(_HANDLE, smooth=True).mirrored(0).turned("z", -45), blue, is_object=True),
        Part(plinth, paints.stone(rng, (198, 190, 178))),
        Part(walls, plaster),
    ]
    side = _SIZE.photo_side
    lens = Lens.pinhole(side * 3 // 4, side, focal=1.25 * side)
    focus = np.array([0, 0, 0.45])
    shots = walk_around(rng, lens, _SIZE.photos, focus, 2.05, elevations=(10, 30), arc=(-20, 110))
    room = Room(floor=paints.wood(rng, (150, 112, 76), size=4), walls=plaster)
    return Scene([Pass(parts, shots)], room, focus)
