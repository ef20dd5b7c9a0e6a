"""One simulated sequence with its truth, from its kind and seed."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from pipelines.exchange.classes import CLASSES_FILE, write_class_list
from pipelines.exchange.formats.pictures import write_indexed
from pipelines.files.geometry_io import write_geometry
from pipelines.samples.cameras import misaimed, write_colmap
from pipelines.samples.parts import everyday
from pipelines.samples.parts.cloud import scan
from pipelines.samples.parts.sequences import SEQUENCES, any_light, fly
from pipelines.samples.parts.spacecraft import spacecraft
from pipelines.samples.parts.sunlight import Model

# The light on the shaded side, as a share of the sun's.
_EARTHSHINE, _ROOM_LIGHT = (0.03, 0.12), (0.25, 0.4)
KINDS = {
    "spacecraft": (spacecraft, _EARTHSHINE),
    "aircraft": (everyday.aircraft, _ROOM_LIGHT),
    "chair": (everyday.chair, _ROOM_LIGHT),
    "teapot": (everyday.teapot, _ROOM_LIGHT),
    "valve": (everyday.valve, _ROOM_LIGHT),
}


@dataclass(frozen=True)
class Recording:
    photos: int = 24
    photo_side: int = 1024
    points: int = 100_000  # 0 leaves the cloud out, which training does not need
    # Each camera's error in aim about each axis, as a share of the photo: 2 pixels of 1024 in all.
    pose_noise: float = 0.0014

    def __post_init__(self) -> None:
        if self.photos < 3 or self.photo_side < 64 or self.points < 0:
            raise ValueError("The smallest sequence has 3 photos of 64 pixels, and 0 points.")


def write_sequence(folder: Path, kind: str, seed: int, recording: Recording | None = None) -> None:
    """Write `capture/` and `truth/`. Even seeds fly around, and odd ones approach."""
    recording = recording or Recording()
    design, flight, chance = np.random.default_rng([zlib.crc32(kind.encode()), seed]).spawn(3)
    build, glow = KINDS[kind]
    assembly = build(design)
    model, light = Model(assembly), any_light(design, glow)
    sequence = list(SEQUENCES)[seed % len(SEQUENCES)]
    cameras = fly(flight, sequence, recording.photos, recording.photo_side, model.radius)
    capture, truth = folder / "capture", folder / "truth"
    (capture / "images").mkdir(parents=True)
    (truth / "masks").mkdir(parents=True)
    write_class_list(truth / CLASSES_FILE, assembly.classes)
    poses = {}
    for number, camera in enumerate(cameras):
        name = f"frame_{number:03}"
        picture, mask = model.photograph(chance, camera, light)
        Image.fromarray(picture).save(capture / "images" / f"{name}.jpg", quality=92)
        write_indexed(truth / "masks" / f"{name}.png", mask)
        poses[f"{name}.jpg"] = misaimed(chance, camera, recording.pose_noise)
    write_colmap(capture / "sparse", poses)
    if recording.points:
        cloud, labels = scan(chance, model, cameras, light, recording.points)
        write_geometry(capture / "cloud.ply", cloud)
        np.save(truth / "labels.npy", labels)
