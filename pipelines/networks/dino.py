"""DINOv2, which turns a picture into numbers that are alike for things that look alike."""

from functools import cache

import numpy as np
import torch
from safetensors import SafetensorError
from transformers.models.dinov2.modeling_dinov2 import Dinov2Model
from transformers.utils.logging import disable_progress_bar

from pipelines.core.errors import InputError
from pipelines.networks.device import choose_device
from pipelines.networks.weights import Weights

# ImageNet's, for grey.
_MEAN, _DEVIATION = 0.45, 0.225


class Dino:
    """In float32 on every device, so that what one computer indexed another can search."""

    def __init__(self, weights: Weights) -> None:
        disable_progress_bar()
        try:
            model = Dinov2Model.from_pretrained(weights.folder, use_safetensors=True)
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise InputError(
                f"These are not whole weights of {weights.name}.",
                file=weights.folder,
                mend="Delete them and get them again.",
            ) from error
        self.device = choose_device()
        self.model = model.to(self.device).eval()

    @torch.inference_mode()
    def __call__(self, pictures: np.ndarray) -> np.ndarray:
        """(N, 384) unit rows for grey `pictures` (N, H, W) from 0 to 1. Sides are 14s of pixels."""
        pixels = (torch.from_numpy(pictures).to(self.device) - _MEAN) / _DEVIATION
        tokens = self.model(pixels[:, None].expand(-1, 3, -1, -1)).pooler_output
        return torch.nn.functional.normalize(tokens).cpu().numpy()


@cache
def load_dino(weights: Weights) -> Dino:
    """One copy for the life of the process."""
    return Dino(weights)
