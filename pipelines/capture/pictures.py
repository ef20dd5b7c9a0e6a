"""Telling photos from the other pictures in a capture: masks, textures and copies."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from pipelines.capture.layout import FEWEST_PHOTOS
from pipelines.core.errors import InputError
from pipelines.files.kinds import PHOTO_SUFFIXES, is_texture_name
from pipelines.files.masks import is_named_as_mask, looks_like_mask, mask_subject
from pipelines.files.paths import bare_stem, common_folder, comparable
from pipelines.files.photos import Photo, open_photo

_BY_PRODUCT_FOLDER = re.compile(
    r"(depths?|normals?|confidence)([ _-]?maps?)?(_\d+)?|thumb(nail)?s|previews?|renders?|stats"
    r"|[._]texture\d*|odm_.*|meshroomcache|.*\.files"
)
_PHOTOS_FOLDER = re.compile(r"images?|photos?|pictures|dcim")
_REDUCED_FOLDER = re.compile(r"(.+)_\d+")


@dataclass(eq=False)
class Pictures:
    # Every picture that may be a photo, named by its path in the capture.
    photos: list[Photo] = field(default_factory=list)
    masks: list[Path] = field(default_factory=list)
    # Picture -> why it is neither.
    others: dict[Path, str] = field(default_factory=dict)
    faults: list[InputError] = field(default_factory=list)


def sort_pictures(root: Path, files: Sequence[Path], textures: Collection[Path]) -> Pictures:
    pictures = [f for f in files if f.suffix.lower() in PHOTO_SUFFIXES and f not in textures]
    found = Pictures(masks=find_masks(root, pictures))
    rest = sorted(set(pictures).difference(found.masks))
    found.others = {file: reason for file in rest if (reason := _doubt(root, file))}
    if len(rest) - len(found.others) < FEWEST_PHOTOS <= len(found.others):
        # Nothing else is there, so these are photos of a mask, or of a texture, after all.
        found.others = {
            file: reason
            for file, reason in found.others.items()
            if file.stem.lower().endswith("mask") or looks_like_mask(file)
        }
    for file in rest:
        if file not in found.others:
            try:
                found.photos.append(open_photo(file, file.relative_to(root).as_posix()))
            except InputError as fault:
                found.faults.append(fault)
    copies = _reduced_copies(found.photos)
    found.others |= {photo.path: "This is a reduced copy of a photo." for photo in copies}
    found.photos = [photo for photo in found.photos if photo not in copies]
    return found


def photo_set(
    posed: Sequence[Photo], listed: Sequence[Photo], candidates: Sequence[Photo]
) -> list[Photo]:
    """A solve's photos: those it has `posed`, those it has only `listed`, and their fellows."""
    known = {*posed, *listed}
    home = common_folder([photo.path for photo in known])
    if _PHOTOS_FOLDER.fullmatch(home.parent.name.lower()):
        home = home.parent  # A whole pass may have failed to align.
    folders = {photo.path.parent for photo in known}
    stems = {_stem(photo.path) for photo in known}

    def belongs(photo: Photo) -> bool:
        if photo.path.parent in folders:
            return True
        is_copy = _stem(photo.path) in stems and not _PHOTOS_FOLDER.fullmatch(home.name.lower())
        return photo.path.is_relative_to(home) and not is_copy

    return [photo for photo in candidates if belongs(photo)]


def photo_set_alone(candidates: Sequence[Photo]) -> list[Photo]:
    """The photos to align: all but the odd picture that lies above the photos' folders."""
    crowds = Counter(photo.path.parent for photo in candidates)
    main = [photo for photo in candidates if crowds[photo.path.parent] >= FEWEST_PHOTOS]
    home = common_folder([photo.path for photo in main or candidates])
    return [photo for photo in candidates if photo.path.is_relative_to(home)]


def renamed(photos: Sequence[Photo]) -> dict[Photo, Photo]:
    """Each photo -> itself, named by its path below the photos' common folder."""
    home = common_folder([photo.path for photo in photos])
    return {photo: replace(photo, name=photo.path.relative_to(home).as_posix()) for photo in photos}


def _stem(file: Path | str) -> str:
    return bare_stem(comparable(Path(file).name))


def find_masks(root: Path, pictures: Sequence[Path]) -> list[Path]:
    """The masks that have a photo. A name alone proves nothing: museums photograph masks, too."""
    stems = Counter(map(_stem, pictures))
    named = {file for file in pictures if is_named_as_mask(file, root)}
    plain_stems = {_stem(file) for file in pictures if file not in named}
    masks = [file for file in named if _stem(mask_subject(file, root)) in plain_stems]
    rest = sorted(set(pictures).difference(masks))
    twins = [file for file in rest if stems[_stem(file)] > 1 and looks_like_mask(file)]
    return sorted(masks + twins)


def _doubt(root: Path, picture: Path) -> str | None:
    path = PurePosixPath(picture.relative_to(root).as_posix().lower())
    if is_named_as_mask(picture, root):
        return "This is a mask without a photo."
    if is_texture_name(path):
        return "This is a texture that no model uses."
    if any(map(_BY_PRODUCT_FOLDER.fullmatch, path.parts[:-1])):
        return "This picture is a by-product of the reconstruction."
    return None


def _reduced_copies(photos: Sequence[Photo]) -> set[Photo]:
    """Those in images_2 and the like, where images or images_4 has them larger."""

    def original(photo: Photo) -> tuple[str, ...]:
        *folders, name = photo.name.split("/")
        return (*(_REDUCED_FOLDER.sub(r"\1", folder) for folder in folders), _stem(name))

    widest: dict[tuple[str, ...], int] = {}
    for photo in photos:
        widest[original(photo)] = max(photo.width, widest.get(original(photo), 0))
    # The factor is at least 2; another camera's pass with the same names differs by less.
    return {
        photo
        for photo in photos
        if any(map(_REDUCED_FOLDER.fullmatch, photo.name.split("/")[:-1]))
        and 2 * (photo.width - 1) <= widest[original(photo)]
    }
