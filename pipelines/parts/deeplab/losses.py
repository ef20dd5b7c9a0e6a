"""The paper's loss: focal, for hard pixels, plus Dice, for small classes."""

import torch

from pipelines.files.labels import UNSURE

_ALPHA, _GAMMA = 0.5, 2
# Added above and below Dice's fraction, in pixels, so that an absent class can score one.
_SMOOTHING = 1.0


def focal_and_dice(logits: torch.Tensor, truth: torch.Tensor) -> dict[str, torch.Tensor]:
    """Logits (B, C, H, W) and classes (B, H, W). Unsure pixels count in neither."""
    classes = torch.arange(logits.shape[1], device=logits.device)
    wanted = (truth[:, None] == classes[:, None, None]).float()
    is_sure = truth != UNSURE
    log_probabilities = logits.float().contiguous().log_softmax(dim=1)
    log_right = (log_probabilities * wanted).sum(dim=1)
    focal = -_ALPHA * (1 - log_right.exp()) ** _GAMMA * log_right
    probabilities = log_probabilities.exp() * is_sure[:, None]
    pixels = (0, 2, 3)
    shared, both = (probabilities * wanted).sum(pixels), (probabilities + wanted).sum(pixels)
    dice = (2 * shared + _SMOOTHING) / (both + _SMOOTHING)
    return {"Focal": focal.sum() / is_sure.sum().clamp(min=1), "Dice": 1 - dice.mean()}
