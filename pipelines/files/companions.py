"""The material, texture and buffer files that go with a geometry file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath

from pipelines.files.kinds import PHOTO_SUFFIXES
from pipelines.files.limits import MAX_GEOMETRY_BYTES, check_limit
from pipelines.files.paths import comparable, find_named, list_files

TEXTURE_SUFFIXES = (*PHOTO_SUFFIXES, ".exr", ".tga", ".dds", ".ktx2")


class Companions:
    """Reads named files from one folder and nowhere else, and remembers how that went."""

    def __init__(self, root: Path, files: Sequence[Path] | None = None) -> None:
        self.root = root
        self._listed = files
        self.used: dict[Path, bytes] = {}
        self.warnings: list[str] = []

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for file in list_files(self.root) if self._listed is None else self._listed:
            by_name[comparable(file.name).name].append(file)
        return by_name

    def find(self, name: str, named_by: Path) -> Path | None:
        return find_named(name, named_by, self._by_name.get(comparable(name).name, ()))

    def read(self, path: Path) -> bytes:
        if path not in self.used:
            check_limit(path.stat().st_size, MAX_GEOMETRY_BYTES, "bytes", path, "Reduce it.")
            self.used[path] = path.read_bytes()
        return self.used[path]

    def texture(self, name: str, named_by: Path) -> bytes | None:
        path = self.find(name, named_by)
        if path and path.suffix.lower() in TEXTURE_SUFFIXES and (image := self.read(path)):
            return image
        self.report_missing(name, named_by)
        return None

    def report_missing(self, name: str, named_by: Path) -> None:
        warning = (
            f"{named_by.name} names {base_name(name)}, which is missing or empty. "
            "Add it to the capture to keep the model's texture."
        )
        if warning not in self.warnings:
            self.warnings.append(warning)


class TextureWriter:
    """Writes textures beside a geometry file, each once, under names that start with its own."""

    def __init__(self, model: Path) -> None:
        self._folder, self._prefix = model.parent, re.sub(r"\s", "_", f"{model.stem}_")
        self._names: dict[bytes, str] = {}

    def write(self, name: str, image: bytes) -> str:
        if image not in self._names:
            safe = re.sub(r"[^\w.-]", "_", base_name(name)).removeprefix(self._prefix)[-60:]
            if not safe.lower().endswith(TEXTURE_SUFFIXES):
                safe = (safe or "texture") + (".png" if image.startswith(b"\x89PNG") else ".jpg")
            while (self._prefix + safe).lower() in map(str.lower, self._names.values()):
                safe = f"{len(self._names)}_{safe}"
            self._names[image] = self._prefix + safe
            (self._folder / self._names[image]).write_bytes(image)
        return self._names[image]


def base_name(name: str) -> str:
    """The last part of a path with either kind of slash."""
    return PureWindowsPath(name.strip().strip('"')).name
