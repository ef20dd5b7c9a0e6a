"""Telling one capture from a folder of many, by paths alone. Keep this module light."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from pipelines.files.kinds import (
    GEOMETRY_SUFFIXES,
    PHOTO_SUFFIXES,
    PROJECT_SUFFIXES,
    RAW_SUFFIXES,
    is_litter,
    is_mask_folder,
    is_texture_name,
)

__all__ = ["FEWEST_PHOTOS", "is_litter", "split_captures"]

# Fewer pictures than this cannot be aligned, and are more likely previews than photos.
FEWEST_PHOTOS = 3

# XML and CSV are left out: catalogues use them too, and as cameras they always come with a mesh.
_SOLVE_FILE = re.compile(
    r"cameras\.(txt|bin)|(transforms|reconstruction).*\.json|.*\.(nvm|sfm|out|xmlz)"
)
# Tools keep copies of the photos in these, beside cameras, so their insides look like captures.
_TOOL_FOLDER = re.compile(
    r"(sparse|dense|stereo|undistorted|distorted|pmvs|odm)([ _-].*)?"
    r"|colmap|opensfm|submodels|meshroomcache|.*\.(files|cmvs)"
)
# These name a part of a capture, not an object.
_PART_FOLDER = re.compile(
    r"(\d\d?[ ._-]+)?"
    r"(images?|imgs?|photos?|fotos?|pictures|frames|input|raw|jpe?g|tiff?|dcim|masks?|textures?"
    r"|cameras?|models?|mesh(es)?|exports?|output|capture|truth|照片|图片|模型)(_[248]|[ _-]files)?"
)
# These name the work on an object, so the folder around them names the object.
_WORK_FOLDER = re.compile(
    r"(agisoft[ _-]?)?(metashape|photoscan)|agisoft|reality[ _-]?(capture|scan)|meshroom|3d|data"
    r"|photogrammetry|scan|project|process(ed|ing)|reconstruction|final"
)
# The pictures in these were made from the photos or the model.
_DERIVED_FOLDER = re.compile(r"masks?|renders?|previews?|thumb(nail)?s|screenshots?")
# More pictures than this that are named after a model are its photos, and not its textures.
_MOST_TEXTURES = 16
# These name one of an object's rounds of photos.
_PASS_FOLDER = re.compile(
    r"((pass|ring|orbit|round|loop|row|level|side|cam|camera|flight|chunk|position|day)[ _-]?\w?\d*"
    r"|top|bottom|upper|lower|high|mid|middle|low|left|right|front|back|up|down|under(side)?"
    r"|upright|flipped|upside[ _-]?down|details?|close[ _-]?ups?|nadir|oblique|obverse|reverse)"
    r"[ _-]?\d*|\d{3}(canon|nikon|media|msdcf|apple|gopro|olymp|_pana|_fuji)|[a-z]"
)


def split_captures(paths: Iterable[str]) -> dict[str, list[str]]:
    """Group relative POSIX paths: a capture's folder -> those of `paths` below it, sorted.

    Where the paths are one capture, the only key is "". Litter is left out, and so are loose
    files that lie between several captures.
    """
    root = _Folder(PurePosixPath())
    for path in paths:
        if not is_litter(path):
            root.add(path)
    captures = _solved_captures(root) or _photo_sets(root)
    if len(captures) > 1:
        return {str(c.path): c.all_files for c in sorted(captures, key=lambda c: c.path)}
    return {"": root.all_files} if root.all_files else {}


@dataclass(frozen=True)
class _Contents:
    photos: int = 0
    geometries: int = 0
    solves: int = 0

    def __add__(self, other: "_Contents") -> "_Contents":
        return _Contents(
            self.photos + other.photos,
            self.geometries + other.geometries,
            self.solves + other.solves,
        )

    @property
    def has_photos(self) -> bool:
        return self.photos >= FEWEST_PHOTOS

    @property
    def is_solved(self) -> bool:
        return bool(self.geometries or self.solves)


@dataclass(eq=False)
class _Folder:
    path: PurePosixPath
    files: list[str] = field(default_factory=list)
    children: dict[str, "_Folder"] = field(default_factory=dict)

    def add(self, file: str) -> None:
        folder = self
        for name in PurePosixPath(file).parts[:-1]:
            if name not in folder.children:
                folder.children[name] = _Folder(folder.path / name)
            folder = folder.children[name]
        folder.files.append(file)

    def is_named(self, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(self.path.name.lower()) for pattern in patterns)

    @cached_property
    def all_files(self) -> list[str]:
        below = [file for child in self.children.values() for file in child.all_files]
        return sorted(self.files + below)

    @cached_property
    def loose(self) -> _Contents:
        """What lies directly in this folder."""
        files = [PurePosixPath(file.lower()) for file in self.files]
        return _Contents(
            photos=0 if self.is_named(_DERIVED_FOLDER) else _count_photos(files),
            geometries=sum(file.suffix in GEOMETRY_SUFFIXES for file in files),
            solves=sum(
                file.suffix in PROJECT_SUFFIXES or bool(_SOLVE_FILE.fullmatch(file.name))
                for file in files
            ),
        )

    @cached_property
    def contents(self) -> _Contents:
        return sum((child.contents for child in self.children.values()), self.loose)

    @property
    def is_substantial(self) -> bool:
        return self.contents.has_photos or self.contents.is_solved


def _count_photos(files: list[PurePosixPath]) -> int:
    models = tuple(file.stem for file in files if file.suffix in (".mtl", *GEOMETRY_SUFFIXES))
    pictures = [
        file
        for file in files
        if file.suffix in PHOTO_SUFFIXES + RAW_SUFFIXES and not is_texture_name(file)
    ]
    namesakes = sum(picture.stem.startswith(models) for picture in pictures)
    return len(pictures) - (namesakes if namesakes <= _MOST_TEXTURES else 0)


def _solved_captures(folder: _Folder) -> list[_Folder]:
    """The captures at or below `folder`, if any of them has both photos and a reconstruction."""
    if folder.is_named(_TOOL_FOLDER) or not (
        folder.contents.has_photos and folder.contents.is_solved
    ):
        return []
    below = {child: _solved_captures(child) for child in folder.children.values()}
    found = [capture for captures in below.values() for capture in captures]
    rest = [child for child, captures in below.items() if not captures and child.is_substantial]
    parts = [child for child in rest if child.is_named(_TOOL_FOLDER, _PART_FOLDER)]
    own = sum((part.contents for part in parts), folder.loose)
    siblings = [capture for child in rest if child not in parts for capture in _photo_sets(child)]
    if len(found) + len(siblings) == 1 and found:
        is_nameless = found[0].is_named(_PART_FOLDER, _WORK_FOLDER)
        return [folder] if own.has_photos or own.is_solved or is_nameless else found
    if len(found) == 1:  # Photos beside their project file, with the exports in a folder apart.
        own = sum((each.contents for each in siblings if not each.contents.has_photos), own)
    shares_its_mesh = own.geometries and not any(capture.contents.geometries for capture in found)
    if not found or shares_its_mesh or (own.has_photos and own.is_solved):
        return [folder]
    return found + siblings


def _photo_sets(folder: _Folder) -> list[_Folder]:
    """The captures at or below `folder`, where only the folders' names can tell them apart."""
    children = [child for child in folder.children.values() if child.is_substantial]
    objects = [c for c in children if not c.is_named(_TOOL_FOLDER, _PART_FOLDER, _PASS_FOLDER)]
    if len(children) == 2:
        objects = [child for child in objects if not is_mask_folder(child.path.name)]
    is_one = folder.loose.has_photos or folder.loose.is_solved or folder.is_named(_PART_FOLDER)
    if is_one or 2 * len(objects) <= len(children):
        return [folder]
    return [capture for child in children for capture in _photo_sets(child)]
