"""What a format's reader is given, and what it hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pipelines.exchange.classes import ClassList
from pipelines.files.labels import Labels

Size = tuple[int, int]  # width, height


@dataclass(frozen=True)
class Source:
    root: Path
    files: Sequence[Path]  # below the root
    listed: ClassList  # without names where no list came with the files

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [file for file in self.files if file.suffix.lower() in suffixes]

    def folders_of(self, file: Path) -> tuple[str, ...]:
        return file.relative_to(self.root).parts[:-1]


@dataclass(frozen=True)
class Sheet:
    """One photo's labels, still undecoded."""

    file: Path
    # None for shapes in relative coordinates, which are drawn at the photo's size.
    size: Size | None
    draw: Callable[[Size], Labels]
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
