"""Whether each face, point or pixel is right, and the colours that show it everywhere."""

from enum import IntEnum

import numpy as np

from pipelines.files.labels import BACKGROUND, UNSURE


class Match(IntEnum):
    BACKGROUND = 0
    CORRECT = 1
    MISSED = 2
    EXCESS = 3
    WRONG_CLASS = 4
    NOT_SCORED = 5

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()


# Background keeps its own look. The default is three of Okabe and Ito's colours, and a violet that
# stays apart from them and from a dark backdrop in each kind of colour blindness. The isolation
# paper has red for missed and green for excess.
PALETTES = {
    "default": {
        Match.CORRECT: "#56b4e9",
        Match.MISSED: "#d55e00",
        Match.EXCESS: "#f0e442",
        Match.WRONG_CLASS: "#9a2fe0",
        Match.NOT_SCORED: "#999999",
    },
    "published": {
        Match.CORRECT: "#e8e8e8",
        Match.MISSED: "#ff0000",
        Match.EXCESS: "#00ff00",
        Match.WRONG_CLASS: "#0000ff",
        Match.NOT_SCORED: "#999999",
    },
}


def matches(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """A uint8 `Match` for each item of two arrays of one shape."""
    true, given = np.ogrid[:256, :256]
    is_kept, is_wanted = (given != BACKGROUND) & (given != UNSURE), true != BACKGROUND
    table = np.select(
        [true == UNSURE, ~is_kept & ~is_wanted, given == true, ~is_kept, ~is_wanted],
        [Match.NOT_SCORED, Match.BACKGROUND, Match.CORRECT, Match.MISSED, Match.EXCESS],
        Match.WRONG_CLASS,
    )
    return table.astype(np.uint8)[np.asarray(truth, np.uint8), np.asarray(predicted, np.uint8)]
