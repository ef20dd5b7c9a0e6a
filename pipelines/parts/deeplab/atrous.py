"""Atrous depthwise convolutions that learn quickly on a CPU.

torch has no fast gradient for them there, and they took a fifth of a step. The same sums come from
an ordinary convolution of each of the interleaved grids that the filter's taps stay within.
"""

import torch
from torch import nn
from torch.nn import functional


class _Interleaved(nn.Conv2d):
    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        if not (maps.is_cpu and self.training):
            return super().forward(maps)
        (count, channels, height, width), rate = maps.shape, self.dilation[0]
        padded = functional.pad(maps, (0, -width % rate, 0, -height % rate)).permute(0, 2, 3, 1)
        rows, columns = padded.shape[1] // rate, padded.shape[2] // rate
        grids = padded.reshape(count, rows, rate, columns, rate, channels).permute(0, 2, 4, 1, 3, 5)
        grids = grids.reshape(-1, rows, columns, channels).permute(0, 3, 1, 2)
        grids = functional.conv2d(grids, self.weight, self.bias, padding=1, groups=channels)
        grids = grids.permute(0, 2, 3, 1).reshape(count, rate, rate, rows, columns, channels)
        joined = grids.permute(0, 3, 1, 4, 2, 5).reshape(padded.shape)
        return joined[:, :height, :width].permute(0, 3, 1, 2)


def hasten_atrous(network: nn.Module) -> None:
    """For 3 x 3 filters that keep the maps' size. The weights and their names stay."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d and layer.groups > 1 and layer.dilation[0] > 1:
            layer.__class__ = _Interleaved
