"""Facetry's own format: `classes.txt`, `masks/*.npz` and `labels.npz`, each holding `Runs`."""

import math
import zipfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.exchange.found import MOST_LABEL_FILE_BYTES, Found, Sheet, Size, Source, parsing
from pipelines.files.labels import Labels, Runs
from pipelines.files.limits import MAX_PIXELS, check_limit

SURFACE_FILE = "labels.npz"


def find(source: Source) -> Found | None:
    files = {
        file.relative_to(source.root).with_suffix(".png").as_posix(): file
        for file in source.with_suffix(".npz")
        if file.parent.is_relative_to(source.root / "masks") or source.root.name == "masks"
        if file != source.root / SURFACE_FILE
    }
    sheets = {
        name.removeprefix("masks/"): Sheet(file, _size(file), partial(_draw, file))
        for name, file in files.items()
    }
    return Found("facetry", source.listed, sheets) if sheets else None


def read_runs(path: Path, dimensions: int) -> Runs:
    """Load a file that may have been damaged, or made by something else."""
    with parsing(path, "label file"):
        try:
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            check_limit(unpacked, MOST_LABEL_FILE_BYTES, "bytes", path, "Export a smaller one.")
            runs = Runs.load(path)
        except (zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
            raise ValueError from error
        check_limit(math.prod(runs.shape), MAX_PIXELS, "labels", path, "Export a smaller one.")
        columns = [(runs.lengths, np.uint32), (runs.classes, np.uint8), (runs.instances, np.uint16)]
        if not (
            len(runs.shape) == dimensions
            and all(type(side) is int and side > 0 for side in runs.shape)
            and math.prod(runs.shape) == runs.lengths.sum(dtype=np.int64)
            and all(
                column is None or (column.dtype, column.shape) == (dtype, (runs.lengths.size,))
                for column, dtype in columns
            )
        ):
            raise InputError("These are not labels as Facetry writes them.")
    return runs


def write_runs(path: Path, labels: Labels) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(Runs.of(labels).to_bytes())


def _size(file: Path) -> Size:
    height, width = read_runs(file, 2).shape
    return width, height


def _draw(file: Path, size: Size) -> Labels:
    return read_runs(file, 2).expand()
