"""Labels of faces or points: as an array, as runs, or as a property of the model itself."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.exchange.classes import ClassList
from pipelines.exchange.formats import models, runs
from pipelines.exchange.found import Source
from pipelines.files.faults import reading
from pipelines.files.labels import UNSURE, Labels
from pipelines.files.limits import MAX_GEOMETRY_BYTES, MAX_POINTS, check_limit

ARRAY_FILE, INSTANCES_FILE = "labels.npy", "instances.npy"


def find_surface(source: Source) -> tuple[Path, Labels, ClassList] | None:
    """The surface labels' file, the labels, and the classes that the file itself names."""
    arrays = [file for file in source.with_suffix(".npz", ".npy") if file.parent == source.root]
    named = [
        source.root / name
        for name in (runs.SURFACE_FILE, ARRAY_FILE)
        if source.root / name in arrays
    ]
    others = set(source.files) - {*source.with_suffix(".txt", ".yaml"), *arrays[:1]}
    is_alone = not others and source.root.name != "masks"
    if file := next(iter(named or (arrays if is_alone else ())), None):
        if file.suffix.lower() == ".npz":
            return file, runs.read_runs(file, 1).expand(), ClassList()
        labels = Labels(_read_array(file, np.uint8))
        if (beside := file.with_name(INSTANCES_FILE)) in arrays and beside != file:
            labels = replace(labels, instances=_read_array(beside, np.uint16))
        return file, labels, ClassList()
    for file in source.with_suffix(*models.SUFFIXES):
        if labelled := models.read(file):
            columns, classes = labelled
            with reading(file, "model", MAX_GEOMETRY_BYTES):
                numbers = columns.get(models.INSTANCE)
                instances = None if numbers is None else _as_labels(numbers.clip(0), np.uint16)
                return file, Labels(_as_labels(columns[models.LABEL]), instances), classes
    return None


def _read_array(file: Path, dtype: type) -> np.ndarray:
    with reading(file, "NumPy file", MAX_GEOMETRY_BYTES):
        stored = np.lib.format.open_memmap(file, "r")
        check_limit(stored.size, MAX_POINTS, "labels", file, "Label a smaller model.")
        if not stored.size or max(stored.shape, default=0) != stored.size:
            raise InputError(
                f"This array has the shape {stored.shape}.",
                mend="Save one number for each face or point.",
            )
        return _as_labels(np.array(stored).ravel(), dtype)


def _as_labels(numbers: np.ndarray, dtype: type = np.uint8) -> np.ndarray:
    """Whole numbers (N,) of any type. Among classes, -1 is another spelling of unsure."""
    if dtype is np.uint8 and numbers.dtype.kind in "if":
        numbers = np.where(numbers == -1, np.int16(UNSURE), numbers)
    if numbers.dtype.kind not in "biuf" or not np.array_equal(numbers.astype(dtype), numbers):
        raise InputError(
            f"These labels are not all whole numbers from 0 to {np.iinfo(dtype).max}.",
            mend="Number the classes from 1, with 0 for the background and 255 for unsure.",
        )
    return numbers.astype(dtype)
