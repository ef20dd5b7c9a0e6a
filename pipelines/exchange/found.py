"""What a format's reader is given, and what it hands back."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from pipelines.exchange.classes import ClassList
from pipelines.files.faults import reading
from pipelines.files.labels import Labels
from pipelines.files.limits import GIB, MAX_PIXELS, check_limit

Size = tuple[int, int]  # width, height

# Such files are held in memory whole.
MOST_LABEL_FILE_BYTES = 2 * GIB


@dataclass(frozen=True)
class Source:
    root: Path
    files: Sequence[Path]  # below the root, but for a YOLO folder's settings
    listed: ClassList  # without names where no list came with the files

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [file for file in self.files if file.suffix.lower() in suffixes]

    def folders_of(self, file: Path) -> tuple[str, ...]:
        return file.relative_to(self.root).parts[:-1]


@dataclass(frozen=True)
class Sheet:
    """One photo's labels, still undecoded."""

    file: Path
    size: Size | None  # None where the format does not state it
    draw: Callable[[Size], Labels]
    # Whether they are shapes relative to the photo, which can be drawn at any size.
    is_scalable: bool = False
    # The EXIF orientation that turned them upright, where the file records it.
    orientation: int = 1


@dataclass(frozen=True)
class Found:
    format: str
    classes: ClassList
    sheets: dict[str, Sheet]  # by the name that the format gives the photo
    # Whether the tools that write this format show a photo turned as its EXIF tag says.
    is_upright: bool = False
    other_files: Sequence[Path] = ()
    warnings: list[str] = field(default_factory=list)


def parsing(file: Path, kind: str) -> AbstractContextManager[None]:
    """Turn whatever goes wrong within into a message that names `file`."""
    return reading(file, kind, MOST_LABEL_FILE_BYTES, may_be_empty=True)


def checked_size(width: float, height: float) -> Size:
    """A photo's size as a file states it, before anything is drawn at that size."""
    size = int(width), int(height)
    if min(size) < 1:
        raise ValueError(size)
    check_limit(size[0] * size[1], MAX_PIXELS, "pixels in a photo", None, "Label smaller photos.")
    return size
