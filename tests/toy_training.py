"""A recipe that learns in milliseconds: each pixel's class from its colour."""

import cv2
import numpy as np
import torch
from torch import nn

from pipelines.core.job import Trainer, TrainingSettings
from pipelines.files.labels import UNSURE, Labels
from pipelines.networks.training.recipe import Phase, Recipe, Update

COLOURS = {"background": (20, 20, 20), "pot": (230, 40, 40), "lid": (40, 230, 40)}


class ToySettings(TrainingSettings):
    rate: float = 0.05


class Toy(Recipe):
    def __init__(self, settings, classes):
        super().__init__(settings, classes)
        body = nn.Sequential(nn.Conv2d(3, 8, 1), nn.BatchNorm2d(8), nn.Dropout(0.1))
        self.network = nn.Sequential(body, nn.Conv2d(8, len(classes), 1))

    def start(self, progress):
        return {"nothing": "1"}

    def phases(self):
        body, head = self.network
        first = torch.optim.SGD(self.network.parameters(), self.settings.rate, momentum=0.9)
        second = [torch.optim.Adam(part.parameters(), self.settings.rate) for part in (body, head)]
        return [
            Phase("Head", [Update(first, self.losses)], frozen=[body]),
            Phase("All", [Update(o, self.losses, 1.0) for o in second], 3, rate=lambda x: 1 - x),
        ]

    def batch(self, samples, chance):
        pictures = np.stack([s.picture + chance.normal(0, 2, s.picture.shape) for s in samples])
        return _tensor(pictures), torch.tensor(np.stack([s.labels.classes for s in samples])).long()

    def losses(self, batch):
        return {
            "Pixels": nn.CrossEntropyLoss(ignore_index=UNSURE)(self.network(batch[0]), batch[1])
        }

    def predict(self, picture):
        return Labels(self.network(_tensor(picture[None]))[0].argmax(0).byte().numpy())


TOY = Trainer("toy", "Toy", ToySettings, f"{__name__}:Toy")


def write_case(folder, seed, classes=("background", "pot")):
    """Four photos, each with a stripe of each class."""
    chance = np.random.default_rng(seed)
    for part in ("capture/images", "truth/masks"):
        (folder / part).mkdir(parents=True)
    (folder / "truth" / "classes.txt").write_text("\n".join(classes))
    for number in range(4):
        mask = np.tile(chance.permutation(32) % len(classes), (24, 1)).astype(np.uint8)
        picture = np.array([COLOURS[name] for name in classes])[mask]
        picture = (picture + chance.integers(9, size=picture.shape)).astype(np.uint8)
        cv2.imwrite(str(folder / "capture" / "images" / f"{number}.png"), picture[..., ::-1])
        cv2.imwrite(str(folder / "truth" / "masks" / f"{number}.png"), mask)


def _tensor(pictures):
    return torch.tensor(pictures / 255).float().permute(0, 3, 1, 2)
