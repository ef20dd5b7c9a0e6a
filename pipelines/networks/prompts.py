"""What goes into a promptable segmenter and what comes out. Free of torch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from pipelines.files.photos import turn_upright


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

    def settle(self, embedding: Any, prompt: Prompt, guess: np.ndarray) -> np.ndarray:
        """The prompt's one best reading (H / 4, W / 4), given logits to improve on."""


def upright_positions(stored: np.ndarray, orientation: int) -> np.ndarray:
    """Shares (..., 2) of a photo's stored frame -> shares of the upright photo."""
    # The upright picture's corners, in stored coordinates, give its axes.
    corners = turn_upright(np.stack(np.meshgrid([0, 1], [0, 1]), axis=-1), orientation)
    axes = np.array([corners[0, 1], corners[1, 0]]) - corners[0, 0]
    return (stored - corners[0, 0]) @ axes.T
