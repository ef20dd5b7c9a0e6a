"""What is kept of a case beyond its headline scores."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from pipelines.reporting.scheme import Value
from pipelines.scoring.overlap import Confusion


class Counts(BaseModel):
    """A `Confusion` as JSON."""

    matrix: list[list[float]]
    unscored: list[float]

    @classmethod
    def of(cls, confusion: Confusion) -> "Counts":
        return cls(matrix=confusion.matrix.tolist(), unscored=confusion.unscored.tolist())

    def confusion(self, values: Sequence[int] = range(255)) -> Confusion:
        """With each class moved to its place in `values`."""
        moves = np.eye(max(values[: len(self.matrix)]) + 1)[list(values[: len(self.matrix)])]
        return Confusion(moves.T @ np.array(self.matrix) @ moves, self.unscored @ moves)


class Details(BaseModel):
    classes: list[str]
    # Faces or points.
    surface: Counts | None = None
    # Of all photos together.
    pixels: Counts | None = None
    # Photo's name -> measure -> score.
    photos: dict[str, dict[str, Value]] = {}
