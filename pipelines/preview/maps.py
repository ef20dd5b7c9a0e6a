"""The labels that a comparison draws: a ZIP with an entry for the model and one for each photo."""

import io
from zipfile import ZipFile

import numpy as np

from pipelines.files.labels import Labels, Runs


def write_map(maps: ZipFile, photo: str | None, given: np.ndarray, true: np.ndarray) -> None:
    """Where `photo` is None, these are the labels of the preview's elements."""
    maps.writestr(_name(photo), Runs.of(Labels(np.stack([given, true]))).to_bytes())


def read_map(maps: ZipFile, photo: str | None) -> np.ndarray | None:
    """(2, ...) the given labels and the true ones, or None where they were not compared."""
    if _name(photo) not in maps.namelist():
        return None
    return Runs.load(io.BytesIO(maps.read(_name(photo)))).expand().classes


def _name(photo: str | None) -> str:
    return "surface" if photo is None else f"photos/{photo}"
