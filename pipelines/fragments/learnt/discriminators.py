"""ReUnet's judges of whether a picture's class maps are its labels or a network's."""

import torch
from torch import nn
from torch.nn import functional

_WHOLE, _PATCH = 256, 128
# Each layer halves the picture. These are its channels, in multiples of the first's.
_WIDTHS = (1, 2, 4, 4, 4, 4)
# The paper does not give the weights of the two verdicts.
_GLOBAL_WEIGHT = 0.5


class Discriminators(nn.Module):
    def __init__(self, given: int, channels: int) -> None:
        super().__init__()
        widths = [channels * width for width in _WIDTHS]
        self.whole = _discriminator(given, widths, _WHOLE)
        self.local = _discriminator(given, widths[1:], _PATCH)

    def forward(
        self, pixels: torch.Tensor, maps: torch.Tensor, is_wrong: torch.Tensor
    ) -> torch.Tensor:
        """Pictures (B, 3, H, W) and their maps (B, C, h, w) -> (B,) logits that these are true.

        The local patch holds one of the cells (B, h, w) that are wrong, or else lies anywhere.
        """
        parts = [functional.interpolate(part, _WHOLE, mode="bilinear") for part in (pixels, maps)]
        wholes = torch.cat(parts, dim=1)
        chosen = (is_wrong + torch.rand_like(maps[:, 0])).flatten(1).argmax(dim=1)
        centres = torch.stack(torch.unravel_index(chosen, is_wrong.shape[1:]), dim=1)
        corners = (centres * _WHOLE // is_wrong.shape[1] - _PATCH // 2).clamp(0, _WHOLE - _PATCH)
        patches = [
            whole[:, top : top + _PATCH, left : left + _PATCH]
            for whole, (top, left) in zip(wholes, corners.tolist(), strict=True)
        ]
        return torch.lerp(self.local(torch.stack(patches)), self.whole(wholes), _GLOBAL_WEIGHT)


def _discriminator(given: int, widths: list[int], side: int) -> nn.Sequential:
    layers = nn.Sequential()
    for before, after in zip([given, *widths], widths, strict=False):
        layers.extend([nn.Conv2d(before, after, 4, 2, 1), nn.LeakyReLU(0.2)])
    return layers.extend([nn.Conv2d(widths[-1], 1, side >> len(widths)), nn.Flatten(0)])
