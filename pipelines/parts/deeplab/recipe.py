"""DeepLabv3+ on MobileNetV2, trained first with its backbone frozen and then whole."""

import math

import cv2
import numpy as np
import torch
from safetensors.torch import load_file
from segmentation_models_pytorch import DeepLabV3Plus

from pipelines.core.progress import Progress
from pipelines.files.labels import Labels
from pipelines.networks.training.data import Sample
from pipelines.networks.training.recipe import Batch, Phase, Recipe, Update
from pipelines.networks.weights import find_weights
from pipelines.parts.deeplab.atrous import hasten_atrous
from pipelines.parts.deeplab.crops import varied_crop
from pipelines.parts.deeplab.losses import focal_and_dice
from pipelines.parts.deeplab.spec import DeeplabTraining
from pipelines.parts.deeplab.tiles import looked_at_closer, through_tiles, with_black_space

BACKBONE = "timm/mobilenetv2_100.ra_in1k"
# DeepLab's atrous rates, and the crop that they suit. A smaller crop scales them down.
_RATES, _RATES_CROP = (6, 12, 18), 512
# The share of the second phase over which its learning rate rises from nothing.
_WARM_UP = 0.03
# Two looks lie this factor below and above the picture size, within the zoom of the crops. Large
# parts need the context of the one, and small parts the detail of the other.
_CLOSER = 4 / 3


class Deeplab(Recipe[DeeplabTraining]):
    network: DeepLabV3Plus

    def __init__(self, settings: DeeplabTraining, classes: list[str]) -> None:
        super().__init__(settings, classes)
        scale = min(1, settings.crop_size / _RATES_CROP)
        self.network = DeepLabV3Plus(
            "tu-mobilenetv2_100",
            encoder_weights=None,
            decoder_channels=settings.decoder_channels,
            decoder_atrous_rates=[max(1, round(scale * rate)) for rate in _RATES],
            decoder_aspp_dropout=0.1,
            classes=len(classes),
        ).to(memory_format=torch.channels_last)
        hasten_atrous(self.network)

    def start(self, progress: Progress) -> dict[str, str]:
        weights = find_weights(BACKBONE, progress)
        pretrained = load_file(weights.folder / "model.safetensors")
        backbone = self.network.encoder.model
        backbone.load_state_dict({name: pretrained[name] for name in backbone.state_dict()})
        return {BACKBONE: weights.revision}

    def phases(self) -> list[Phase]:
        settings = self.settings
        return [
            Phase(
                "Backbone frozen",
                [self._adam(settings.frozen_learning_rate)],
                share=settings.frozen_share,
                frozen=[self.network.encoder],
            ),
            Phase(
                "Whole network",
                [self._adam(settings.learning_rate)],
                share=1 - settings.frozen_share,
                rate=lambda done: min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)),
            ),
        ]

    def prepare(self, sample: Sample) -> Sample:
        return Sample(with_black_space(sample.picture), sample.labels)

    def batch(self, samples: list[Sample], chance: np.random.Generator) -> Batch:
        side, border_share = self.settings.crop_size, self.settings.border_share
        crops = [varied_crop(sample, side, border_share, chance) for sample in samples]
        return [torch.from_numpy(np.stack(arrays)) for arrays in zip(*crops, strict=True)]

    def predict(self, picture: np.ndarray) -> Labels:
        return Labels(self._one_look(picture).argmax(axis=2).astype(np.uint8))

    @property
    def closest_size(self) -> int:
        """The longer side at which `probabilities` wants a photo."""
        return round(self.settings.picture_size * (_CLOSER if self.settings.two_looks else 1))

    def probabilities(self, picture: np.ndarray) -> np.ndarray:
        """A picture (H, W, 3) uint8 -> (H, W, classes) float32."""
        picture = with_black_space(picture)
        if not self.settings.two_looks:
            return self._one_look(picture)
        size = [math.ceil(length / _CLOSER**2) for length in picture.shape[1::-1]]
        first = self._one_look(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
        return looked_at_closer(picture, self.settings.crop_size, first, self._look)

    def _one_look(self, picture: np.ndarray) -> np.ndarray:
        return through_tiles(picture, self.settings.crop_size, len(self.classes), self._look)

    @torch.inference_mode()
    def _look(self, tiles: np.ndarray) -> np.ndarray:
        logits = self._logits(torch.from_numpy(tiles).to(self.device))
        return logits.contiguous().softmax(dim=1).permute(0, 2, 3, 1).cpu().numpy()

    def _adam(self, learning_rate: float) -> Update:
        return Update(
            torch.optim.Adam(self.network.parameters(), learning_rate, (0.9, 0.99), fused=True),
            lambda batch: focal_and_dice(self._logits(batch[0]), batch[1]),
        )

    def _logits(self, pictures: torch.Tensor) -> torch.Tensor:
        """(B, H, W, 3) uint8 -> (B, classes, H, W)."""
        # Under hard light half of an object is in deep shadow, which the root brings out.
        lifted = (pictures.permute(0, 3, 1, 2) / 255).sqrt()
        return self.network((lifted - 0.5) * 4)
