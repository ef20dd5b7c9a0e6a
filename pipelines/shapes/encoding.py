"""Finding the parts in a folder, and encoding those that the index does not have."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import hash_files
from pipelines.files.paths import list_inputs
from pipelines.shapes.describing import Describer
from pipelines.shapes.index import read_index, write_index
from pipelines.shapes.layout import FORMATS, is_part

# A long indexing that is stopped loses no more than this.
_SAVING_SECONDS = 120


@dataclass(frozen=True, eq=False)
class Encoded:
    # Path below the folder -> the file, in the order of `rows`.
    files: dict[str, Path]
    rows: np.ndarray
    # Path -> why it is no part.
    skipped: dict[str, str]
    # How many were not in the index.
    new: int


def find_parts(source: Path) -> dict[str, Path]:
    """The parts of a folder by their paths below it, or one file by its name."""
    if not source.exists():
        raise InputError("There is no such file or folder.", file=source)
    root, files = (source, list_inputs(source)) if source.is_dir() else (source.parent, [source])
    if parts := {file.relative_to(root).as_posix(): file for file in files if is_part(file.name)}:
        return parts
    raise InputError("There are no parts here.", file=source, mend=f"Give {FORMATS} files.")


class Encoder:
    def __init__(self, describer: Describer, index: Path | None, progress: Progress) -> None:
        self.describer, self.index, self.progress = describer, index, progress
        self.known = read_index(index, describer.name) if index else {}

    def encode(self, files: dict[str, Path], *, keep: bool = False) -> Encoded:
        """With `keep`, what is new goes into the index file. At least one part must be sound."""
        hashes = hash_files(list(files.values()))
        new = {sha256: file for file, sha256 in hashes.items() if sha256 not in self.known}
        faults, saved, count = {}, time.monotonic(), len(self.known)
        described = self.describer.describe(new.values())
        for sha256, one in zip(self.progress.each(new), described, strict=True):
            if isinstance(one, InputError):
                faults[sha256] = one
                continue
            self.known[sha256] = one.row
            if keep and time.monotonic() - saved > _SAVING_SECONDS:
                self._save()
                saved = time.monotonic()
        if keep and len(self.known) > count:
            self._save()
        sound = {name: file for name, file in files.items() if hashes[file] not in faults}
        if not sound:
            raise next(iter(faults.values()))
        skipped = {
            name: faults[hashes[file]].describe(new[hashes[file]])
            for name, file in files.items()
            if name not in sound
        }
        rows = np.array([self.known[hashes[file]] for file in sound.values()])
        return Encoded(sound, rows, skipped, len(self.known) - count)

    def _save(self) -> None:
        if self.index:
            write_index(self.index, self.describer.name, self.known)
