"""The masks' verdicts, within limits that the scene's structure and the user set on them."""

import numpy as np

from pipelines.isolate.planes import Plane
from pipelines.isolate.tiles import HIDDEN, Tiles

# A cut across a flat surface costs as much as a strip this wide, as a share of the object's radius.
_SMOOTHING = 0.06
# What nothing speaks for is background, unless the object surrounds it.
_UNSEEN = -0.01
# Firm enough to win a whole piece, and weak enough for its border to find the crease.
_SETTLED = 0.4
# Small things joined to the object are part of it unless the masks speak clearly against them.
_FORGIVEN = -0.1
_UNSEEN_CRUMB = 0.2


class Leanings:
    def __init__(self, tiles: Tiles) -> None:
        self.tiles = tiles
        self.radius = tiles.radius(tiles.verdicts >= min(0.2, tiles.verdicts.max()))
        self.floor = np.full(len(tiles.verdicts), -1.0)
        self.ceiling = np.full(len(tiles.verdicts), 1.0)
        # The part that rules of thumb about supports must leave alone.
        self.decided = np.zeros(len(tiles.verdicts), bool)

    def settle(self, part: np.ndarray, label: bool) -> None:
        """Make a part lean to the object or the background, whatever the masks say."""
        self.floor[part], self.ceiling[part] = (_SETTLED, 1) if label else (-1, -_SETTLED)

    def forgive(self, part: np.ndarray) -> None:
        """Let the masks count only a little against a part."""
        floor = np.maximum(self.floor, np.where(self.tiles.seen < HIDDEN, _UNSEEN_CRUMB, _FORGIVEN))
        self.floor[part] = np.minimum(floor, self.ceiling)[part]

    def overruled_by(self, plane: Plane) -> float:
        """The verdict below which lying in a support's plane settles it. Rough ground says less."""
        return max(1.2 - 25 * plane.roughness / self.radius, 0.0)

    def limit(self, verdicts: np.ndarray, patches: np.ndarray | slice) -> np.ndarray:
        return np.clip(verdicts + _UNSEEN, self.floor[patches], self.ceiling[patches])

    def gains(self, leanings: np.ndarray, areas: np.ndarray) -> np.ndarray:
        """In the units of a cut's price."""
        return leanings * areas / (_SMOOTHING * self.radius)

    def cut(self) -> np.ndarray:
        """The part that is object."""
        leanings = self.limit(self.tiles.verdicts, slice(None))
        return self.tiles.prices.cut(self.gains(leanings, self.tiles.surface.areas))
