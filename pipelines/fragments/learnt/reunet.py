"""The published ReUnet, and its three stages of training."""

import numpy as np
import torch
from scipy.special import softmax
from segmentation_models_pytorch.losses import LovaszLoss
from skimage.measure import label
from skimage.segmentation import watershed
from torch import nn
from torch.nn import functional

from pipelines.core.progress import Progress
from pipelines.files.labels import BACKGROUND, UNSURE
from pipelines.fragments.learnt.crops import UNKNOWN, rims_of, varied_crop
from pipelines.fragments.learnt.discriminators import Discriminators
from pipelines.fragments.learnt.recipe import STRIDE, LumpNetwork, LumpRecipe, rising_then_falling
from pipelines.fragments.learnt.spec import ReunetTraining
from pipelines.networks.training.data import Sample
from pipelines.networks.training.recipe import Batch, Phase, Update

# A lump's rim lies within it, and is given back to it, so outlines do not shrink.
_CORE, _RIM, _CLASSES = 1, 2, 3
_FEWEST_CORE_CELLS = 4
_LEVELS, _DILATIONS, _GROUPS = 4, (2, 4), 4
_LOVASZ_WEIGHT, _ADVERSARIAL_WEIGHT = 0.9, 0.01
# The second stage's part of what the first leaves, and the factor on the later learning rates.
_SECOND_STAGE, _LATER_RATE = 0.25, 0.3


class _Residual(nn.Module):
    def __init__(self, given: int, made: int, stride: int = 1, dilation: int = 1) -> None:
        super().__init__()
        self.detour = nn.Sequential(
            nn.Conv2d(given, made, 3, stride, dilation, dilation, bias=False),
            nn.GroupNorm(_GROUPS, made),
            nn.ReLU(),
            nn.Conv2d(made, made, 3, 1, dilation, dilation, bias=False),
            nn.GroupNorm(_GROUPS, made),
        )
        self.shortcut = nn.Identity() if given == made else nn.Conv2d(given, made, stride, stride)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return functional.relu(self.shortcut(features) + self.detour(features))


def _reshaping(channels: int) -> nn.Sequential:
    """To twice the size and half the channels."""
    widening = nn.Conv2d(channels, 2 * channels, 1, bias=False)
    norm = nn.GroupNorm(_GROUPS, 2 * channels)
    return nn.Sequential(widening, norm, nn.ReLU(), nn.PixelShuffle(2))


class _Outliner(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        widths = [channels * 2**level for level in range(_LEVELS)]
        self.downs = nn.ModuleList(map(_Residual, [3, *widths], widths, [2] * _LEVELS))
        self.middle = nn.Sequential(*(_Residual(widths[-1], widths[-1], 1, d) for d in _DILATIONS))
        self.ups = nn.ModuleList(map(_reshaping, widths[:0:-1]))
        self.mixes = nn.ModuleList(_Residual(2 * width, width) for width in widths[-2::-1])
        self.head = nn.Conv2d(channels, _CLASSES, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        skips = []
        for down in self.downs:
            skips.append(features := down(features))
        features = self.middle(skips.pop())
        for up, mix in zip(self.ups, self.mixes, strict=True):
            features = mix(torch.cat([up(features), skips.pop()], dim=1))
        return self.head(features)


class _Network(LumpNetwork):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.outliner = _Outliner(channels)
        self.discriminators = Discriminators(3 + _CLASSES, channels)

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.outliner(self.pixels(pictures))


class Reunet(LumpRecipe[ReunetTraining]):
    network: _Network

    def __init__(self, settings: ReunetTraining, classes: list[str]) -> None:
        super().__init__(settings, classes)
        self.network = _Network(settings.channels)
        self.network.to(memory_format=torch.channels_last)
        self._lovasz = LovaszLoss("multiclass", ignore_index=UNSURE)

    def start(self, progress: Progress) -> dict[str, str]:
        return {}

    def phases(self) -> list[Phase]:
        outliner, discriminators = self.network.outliner, self.network.discriminators
        outlining, judging = (
            torch.optim.AdamW(part.parameters(), self.settings.learning_rate, fused=True)
            for part in (outliner, discriminators)
        )
        first, judge = self.settings.first_stage, Update(judging, self._judging_loss)
        return [
            Phase(
                "Lovász alone", [Update(outlining, self._own_loss)], first, rate=rising_then_falling
            ),
            Phase(
                "Discriminators alone",
                [judge],
                share=(1 - first) * _SECOND_STAGE,
                frozen=[outliner],
                rate=lambda done: _LATER_RATE,
            ),
            Phase(
                "Both",
                [Update(outlining, self._joint_losses), judge],
                share=(1 - first) * (1 - _SECOND_STAGE),
                rate=lambda done: _LATER_RATE * rising_then_falling(done),
            ),
        ]

    def batch(self, samples: list[Sample], chance: np.random.Generator) -> Batch:
        crops = (varied_crop(sample, self.settings.crop_size, chance) for sample in samples)
        rows = [(picture, _classes_of(lumps)) for picture, lumps in crops]
        return [torch.from_numpy(np.stack(arrays)) for arrays in zip(*rows, strict=True)]

    def lumps_of(self, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = softmax(logits, axis=0)
        cores = label(shares.argmax(axis=0) == _CORE, connectivity=1)
        cores *= (np.bincount(cores.ravel()) >= _FEWEST_CORE_CELLS)[cores]
        margins = 0.5 - shares[BACKGROUND]
        return watershed(-shares[_CORE], cores, mask=margins > 0), np.abs(margins)

    def _own_loss(self, batch: Batch) -> dict[str, torch.Tensor]:
        return {"Lovász": self._lovasz(self.network(batch[0]).float(), batch[1])}

    def _joint_losses(self, batch: Batch) -> dict[str, torch.Tensor]:
        logits = self.network(batch[0]).float()
        return {
            "Lovász": _LOVASZ_WEIGHT * self._lovasz(logits, batch[1]),
            "Adversarial": _ADVERSARIAL_WEIGHT
            * functional.softplus(-self._judge(batch, logits)).mean(),
        }

    def _judging_loss(self, batch: Batch) -> dict[str, torch.Tensor]:
        with torch.no_grad():
            logits = self.network(batch[0])
        # The binary cross-entropy of calling the network's maps false, and the labels true.
        errors = torch.cat([self._judge(batch, logits), -self._judge(batch, None)])
        return {"Discriminators": functional.softplus(errors).mean()}

    def _judge(self, batch: Batch, logits: torch.Tensor | None) -> torch.Tensor:
        """(B,) logits that the network's maps are labels; without maps, that the labels are."""
        pictures, classes = batch
        is_known = classes != UNSURE
        maps = functional.one_hot(classes * is_known, _CLASSES).permute(0, 3, 1, 2).float()
        is_wrong = torch.zeros_like(is_known)
        if logits is not None:
            maps = torch.where(is_known[:, None], logits.softmax(dim=1), maps)
            is_wrong = is_known & (logits.argmax(dim=1) != classes)
        return self.network.discriminators(self.network.pixels(pictures), maps, is_wrong)


def _classes_of(lumps: np.ndarray) -> np.ndarray:
    """A crop's instance map (H, W) -> each cell's class (h, w) int64."""
    cases = [lumps == UNKNOWN, lumps == 0, rims_of(lumps)]
    return np.select(cases, [UNSURE, BACKGROUND, _RIM], _CORE)[::STRIDE, ::STRIDE]
