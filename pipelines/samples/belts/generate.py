"""One simulated set of belt photos with its truth, from its kind and seed."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from pipelines.exchange.classes import BACKGROUND_NAME
from pipelines.exchange.formats import coco
from pipelines.exchange.label_set import LabelSet
from pipelines.files.labels import Labels
from pipelines.samples.belts.lamp import photograph
from pipelines.samples.belts.load import Colour, loaded_belt

# The rock's colour and the belt's, as the share of red, green and blue light that they return.
KINDS: dict[str, tuple[Colour, Colour]] = {
    "ore": ((0.42, 0.24, 0.11), (0.03, 0.06, 0.04)),
    "limestone": ((0.50, 0.48, 0.42), (0.09, 0.09, 0.09)),
    "basalt": ((0.13, 0.14, 0.15), (0.06, 0.06, 0.06)),
}


@dataclass(frozen=True)
class Filming:
    photos: int = 24
    width: int = 512
    height: int = 512

    def __post_init__(self) -> None:
        if self.photos < 1 or min(self.width, self.height) < 64:
            raise ValueError("The smallest set has 1 photo of 64 by 64 pixels.")


def belt_photos(kind: str, seed: int, filming: Filming) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pictures (H, W, 3) uint8, each with its instance map (H, W) uint16."""
    for number in range(filming.photos):
        chance = np.random.default_rng([zlib.crc32(kind.encode()), seed, number])
        load = loaded_belt(chance, (filming.height, filming.width), *KINDS[kind])
        yield photograph(chance, load), load.lumps


def write_belt(folder: Path, kind: str, seed: int, filming: Filming | None = None) -> None:
    """Write `images/`, and a COCO file beside it."""
    (folder / "images").mkdir(parents=True)

    def saved() -> Iterator[tuple[str, Labels, int]]:
        for number, (picture, lumps) in enumerate(belt_photos(kind, seed, filming or Filming())):
            name = f"frame_{number:04}.jpg"
            Image.fromarray(picture).save(folder / "images" / name, quality=90)
            yield name, Labels((lumps > 0).view(np.uint8), lumps), 1

    classes = LabelSet((BACKGROUND_NAME, "fragment"))
    coco.write(folder / coco.FILE, classes, saved(), as_polygons=True)
