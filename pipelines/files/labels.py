"""The labels of one photo or surface, and the run-length form in which they are stored."""

import io
import math
from dataclasses import dataclass, replace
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
    def joined(
        cls,
        shape: tuple[int, ...],
        lengths: list[int],
        classes: list[int],
        instances: list[int] | None,
    ) -> "Runs":
        """From runs that another program wrote, where neighbours may be alike."""
        if not len(lengths) == len(classes) == len(instances or classes):
            raise ValueError("The lists of lengths, classes and instances differ in length.")
        if not lengths or sum(lengths) != math.prod(shape):
            raise ValueError(f"The lengths add up to {sum(lengths):,}, not {math.prod(shape):,}.")
        numbers = np.array(instances, np.uint16) if instances else None
        alike = cls.of(Labels(np.array(classes, np.uint8), numbers))
        if alike.instances is not None:
            _check_instances(alike.classes, alike.instances)
        starts = np.cumsum(alike.lengths, dtype=np.int64) - alike.lengths
        return replace(
            alike, shape=shape, lengths=np.add.reduceat(lengths, starts).astype(np.uint32)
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

    def reduced(self, shape: tuple[int, ...]) -> np.ndarray:
        """A photo's classes at a smaller (H, W), without expanding them first."""
        rows, columns = (
            ((np.arange(new) + 0.5) * old / new).astype(np.int64)
            for old, new in zip(self.shape, shape, strict=True)
        )
        indices = rows[:, None] * self.shape[1] + columns
        return self.classes[np.cumsum(self.lengths, dtype=np.int64).searchsorted(indices, "right")]

    def expand(self) -> Labels:
        def repeat(values: np.ndarray) -> np.ndarray:
            return np.repeat(values, self.lengths).reshape(self.shape)

        instances = None if self.instances is None else repeat(self.instances)
        return Labels(repeat(self.classes), instances)


def _check_instances(classes: np.ndarray, instances: np.ndarray) -> None:
    classes, instances = classes[instances > 0], instances[instances > 0]
    class_of = np.zeros(2**16, np.uint8)
    class_of[instances] = classes
    if (class_of[instances] != classes).any() or np.isin(classes, (BACKGROUND, UNSURE)).any():
        raise ValueError("Each instance needs one class, other than background and unsure.")
