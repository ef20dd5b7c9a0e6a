"""The labels of one photo or surface, and the run-length form in which they are stored."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

BACKGROUND = 0
# Left out of every score.
UNSURE = 255
MOST_INSTANCES = 65_000


@dataclass(frozen=True, eq=False)
class Labels:
    """A photo's arrays are (H, W), in its stored frame; a surface's are (N,), in file order."""

    classes: np.ndarray  # uint8
    # uint16, where 0 is no instance. Each instance has one class.
    instances: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Runs:
    """Labels row by row, as runs (R,) of one class and instance."""

    shape: tuple[int, ...]
    lengths: np.ndarray  # uint32
    classes: np.ndarray  # uint8
    instances: np.ndarray | None = None  # uint16

    @classmethod
    def of(cls, labels: Labels) -> "Runs":
        classes = labels.classes.ravel()
        instances = labels.instances
        instances = instances.ravel() if instances is not None and instances.any() else None
        is_start = np.ones(classes.size, bool)
        np.not_equal(classes[1:], classes[:-1], out=is_start[1:])
        if instances is not None:
            is_start[1:] |= instances[1:] != instances[:-1]
        starts = np.flatnonzero(is_start)
        return cls(
            labels.classes.shape,
            np.diff(starts, append=classes.size).astype(np.uint32),
            classes[starts].astype(np.uint8),
            None if instances is None else instances[starts].astype(np.uint16),
        )

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "Runs":
        with np.load(file) as arrays:
            shape = tuple(arrays["shape"].tolist())
            return cls(shape, arrays["lengths"], arrays["classes"], arrays.get("instances"))

    def to_bytes(self) -> bytes:
        """An `.npz` file. Equal labels give equal bytes."""
        arrays = {name: value for name, value in vars(self).items() if value is not None}
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        return file.getvalue()

    def at(self, indices: np.ndarray) -> np.ndarray:
        """The classes at these flat indices, without expanding the rest."""
        return self.classes[np.cumsum(self.lengths).searchsorted(indices, side="right")]

    def expand(self) -> Labels:
        def repeat(values: np.ndarray) -> np.ndarray:
            return np.repeat(values, self.lengths).reshape(self.shape)

        instances = None if self.instances is None else repeat(self.instances)
        return Labels(repeat(self.classes), instances)
