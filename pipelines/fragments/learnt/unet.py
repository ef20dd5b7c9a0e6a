"""The default network: a light decoder on a small pretrained encoder."""

from typing import Any

import numpy as np
import timm
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from pipelines.core.progress import Progress
from pipelines.fragments.learnt import flows
from pipelines.fragments.learnt.crops import varied_crop
from pipelines.fragments.learnt.recipe import STRIDE, LumpNetwork, LumpRecipe, rising_then_falling
from pipelines.fragments.learnt.spec import UnetTraining
from pipelines.networks.training.data import Sample
from pipelines.networks.training.recipe import Batch, Phase, Update
from pipelines.networks.weights import find_weights

BACKBONES = {
    "convnext_atto": "timm/convnext_atto.d2_in1k",
    "mobilenetv2_100": "timm/mobilenetv2_100.ra_in1k",
    "mobilenetv3_large_100": "timm/mobilenetv3_large_100.ra_in1k",
    "resnet18": "timm/resnet18.a1_in1k",
}
_ENCODER: dict[str, Any] = {
    "features_only": True,
    "out_indices": (-4, -3, -2, -1),
    "drop_path_rate": 0.1,
}
# Without three of its twelve blocks, ConvNeXt is quick enough for a camera.
_TRIMMED: dict[str, dict[str, Any]] = {"convnext_atto": {"depths": (2, 2, 4, 1)}}
# The decoder's channels at strides 4, 8, 16 and 32.
_WIDTHS = (40, 64, 96, 96)
_FINEST = 4
# The encoder's learning rate, as a share of the decoder's.
_ENCODER_RATE = 0.3
_DECAY = 0.05
_WAY_WEIGHT = 2.0


class _Network(LumpNetwork):
    def __init__(self, backbone: str) -> None:
        super().__init__()
        self.encoder = timm.create_model(backbone, **_ENCODER | _TRIMMED.get(backbone, {}))
        given = self.encoder.feature_info.channels()  # type: ignore[union-attr, operator]
        self.skips = nn.ModuleList(_layer(*pair, 1) for pair in zip(given, _WIDTHS, strict=True))
        self.detail = nn.Conv2d(3, _WIDTHS[0], _FINEST, _FINEST)
        self.mixes = nn.ModuleList(_layer(width, width, 3) for width in _WIDTHS)
        self.ups = nn.ModuleList(map(nn.Conv2d, _WIDTHS[1:], _WIDTHS, [1] * 3))
        self.head = nn.Sequential(
            _layer(_WIDTHS[0], _WIDTHS[0], 3),
            nn.Conv2d(_WIDTHS[0], flows.MAPS * (_FINEST // STRIDE) ** 2, 1),
            nn.PixelShuffle(_FINEST // STRIDE),
        )

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        pixels = self.pixels(pictures)
        levels = [skip(level) for skip, level in zip(self.skips, self.encoder(pixels), strict=True)]
        levels[0] = levels[0] + self.detail(pixels)
        features = self.mixes[-1](levels[-1])
        for level in reversed(range(len(self.ups))):
            above = functional.interpolate(self.ups[level](features), None, 2, "bilinear")
            features = self.mixes[level](levels[level] + above)
        return self.head(features)


class Unet(LumpRecipe[UnetTraining]):
    network: _Network

    def __init__(self, settings: UnetTraining, classes: list[str]) -> None:
        super().__init__(settings, classes)
        self.network = _Network(settings.backbone)
        self.network.to(memory_format=torch.channels_last)

    def start(self, progress: Progress) -> dict[str, str]:
        weights = find_weights(BACKBONES[self.settings.backbone], progress)
        # timm flattens a network's names when it cuts off its head.
        pretrained = {
            name.replace("_", "."): tensor
            for name, tensor in load_file(weights.folder / "model.safetensors").items()
        }
        encoder = self.network.encoder
        encoder.load_state_dict({n: pretrained[n.replace("_", ".")] for n in encoder.state_dict()})
        return {weights.name: weights.revision}

    def phases(self) -> list[Phase]:
        rate, encoder = self.settings.learning_rate, list(self.network.encoder.parameters())
        decoder = [w for name, w in self.network.named_parameters() if "encoder" not in name]
        groups: list[dict[str, Any]] = [
            {"params": encoder, "lr": _ENCODER_RATE * rate},
            {"params": decoder},
        ]
        optimiser = torch.optim.AdamW(groups, rate, (0.9, 0.99), weight_decay=_DECAY, fused=True)
        return [Phase("Whole network", [Update(optimiser, self._losses)], rate=rising_then_falling)]

    def batch(self, samples: list[Sample], chance: np.random.Generator) -> Batch:
        crops = (varied_crop(sample, self.settings.crop_size, chance) for sample in samples)
        rows = [(picture, *flows.maps_of(lumps)) for picture, lumps in crops]
        return [torch.from_numpy(np.stack(arrays)) for arrays in zip(*rows, strict=True)]

    def lumps_of(self, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return flows.lumps_of(logits)

    def _losses(self, batch: Batch) -> dict[str, torch.Tensor]:
        pictures, maps, weights = batch
        logits = self.network(pictures).float()
        # Rims and ways are judged in lumps alone, so a stone that nobody outlined does no harm.
        within = weights * maps[:, flows.INSIDE]
        entropy = functional.binary_cross_entropy_with_logits
        astray = (logits[:, flows.WAY] - maps[:, flows.WAY]).square().sum(dim=1)
        return {
            "Inside": entropy(logits[:, flows.INSIDE], maps[:, flows.INSIDE], weights),
            "Rim": entropy(logits[:, flows.RIM], maps[:, flows.RIM], within),
            "Way to the centre": _WAY_WEIGHT * (within * astray).mean(),
        }


def _layer(given: int, made: int, side: int) -> nn.Sequential:
    convolution = nn.Conv2d(given, made, side, padding="same", bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(made), nn.ReLU(inplace=True))
