"""What goes into a promptable segmenter and what comes out. Free of torch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np


@dataclass(frozen=True, eq=False)
class Prompt:
    """Positions are x and y as shares of the picture's width and height."""

    inside: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # (N, 2)
    outside: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # (M, 2)
    box: np.ndarray | None = None  # (2, 2): the top left and the bottom right


@dataclass(frozen=True, eq=False)
class Proposals:
    """Several readings of each prompt, such as a part, a larger part and the whole."""

    logits: np.ndarray  # (prompts, readings, H / 4, W / 4) float32, positive inside
    quality: np.ndarray  # (prompts, readings): the network's own estimate of each IoU


class Segmenter(Protocol):
    def embed(self, pictures: Iterable[np.ndarray]) -> Iterator[Any]:
        """RGB pictures (H, W, 3) of one size, a multiple of 32 -> an embedding of each."""

    def propose(self, embedding: Any, prompts: Sequence[Prompt]) -> Proposals:
        """Masks for the prompts on one embedded picture."""
