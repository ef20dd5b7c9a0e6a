"""Reading labels in any format, and fitting them to the photos that they belong to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.exchange.classes import (
    BACKGROUND_NAME,
    CLASS_LIST_FILES,
    ClassList,
    is_background,
    read_class_list,
    unnamed_classes,
)
from pipelines.exchange.formats import coco, label_studio, pictures, runs, yolo
from pipelines.exchange.formats.legends import check_values
from pipelines.exchange.found import Found, Sheet, Size, Source
from pipelines.exchange.label_set import LabelSet, LazyLabels, resized, transformed
from pipelines.exchange.names import match_names
from pipelines.exchange.offered import TRUTH_FOLDER, Frame
from pipelines.exchange.surfaces import find_surface
from pipelines.files.kinds import PHOTO_SUFFIXES, is_mask_folder
from pipelines.files.labels import UNSURE, Labels
from pipelines.files.masks import same_proportions
from pipelines.files.paths import list_files
from pipelines.files.photos import Photo, open_photo, turn_back

# Where a folder holds its labels twice, the format that loses least comes first.
_FINDERS = (runs.find, coco.find, label_studio.find, yolo.find, pictures.find)
_PHOTO_FOLDERS = ("images", "JPEGImages")
_ONLY_UNSURE = "{} holds only 0 and 255. On a model, 255 means unsure, and the object is 1."

# A photo's name -> the name that the format gives it, and the photo where it is at hand.
Pairs = dict[str, tuple[str, Photo | None]]


def read_labels(
    path: Path,
    photos: Sequence[Photo] | None = None,
    *,
    classes: Path | None = None,
    frame: Frame | None = None,
) -> LabelSet:
    """Read the labels in a folder or a file. Each photo's are decoded when they are asked for.

    With `photos`, labels take those photos' names, sizes and stored frames. `classes` replaces the
    class list that lies with them. `frame` says how they were drawn on photos that have an EXIF
    rotation, where the format's own habit is not to be trusted.
    """
    try:
        source = _open(path, photos or (), classes)
        found = next(filter(None, (find(source) for find in _FINDERS)), None)
        surface = find_surface(source)
        if not (found or surface):
            raise InputError(
                "No labels were found here.",
                mend="Give PNG masks, a COCO or Label Studio file, YOLO labels, a .npy file, "
                "or a PLY or LAS file with a property named label.",
            )
        labels = LabelSet((), format="surface", pictures=photos or ())
        if found:
            labels = _of_photos(found, _pair(source, found, photos), frame)
            labels = replace(labels, pictures=photos or labels.pictures)
        if surface:
            labels = _with_surface(labels, source.listed, *surface)
    except InputError as error:
        error.file = error.file or path
        raise
    files = [source.listed.file, *labels.files, labels.surface_file]
    return replace(labels, files=list(dict.fromkeys(filter(None, files))))


def companions_of(path: Path) -> list[Path]:
    """The class lists that lie beside a single file, or above a folder of masks."""
    folders = [path.parent] if path.is_file() else []
    if _holds_sheets(inner := path.parent if path.is_file() else path):
        folders.append(inner.parent)
    lists = (
        folder / name for folder in folders for name in (*CLASS_LIST_FILES, yolo.SETTINGS_FILE)
    )
    return list(filter(Path.is_file, lists))


def _open(path: Path, photos: Sequence[Photo], classes: Path | None) -> Source:
    if not path.exists():
        raise InputError("There is no such file or folder.")
    root, files = _unwrapped(path, list_files(path)) if path.is_dir() else (path.parent, [path])
    own = {photo.path.resolve() for photo in photos}
    files = [file for file in files if file.resolve() not in own]
    lists = [file for file in files if file.name.lower() in CLASS_LIST_FILES]
    lists.sort(key=lambda file: (len(file.parts), CLASS_LIST_FILES.index(file.name.lower())))
    companions = companions_of(root if path.is_dir() else path)
    lists += [file for file in companions if file.name in CLASS_LIST_FILES]
    classes = classes or next(iter(lists), None)
    settings = [file for file in companions if file.name == yolo.SETTINGS_FILE]
    return Source(root, [*files, *settings], read_class_list(classes) if classes else ClassList())


def _unwrapped(root: Path, files: list[Path]) -> tuple[Path, list[Path]]:
    """Step into `truth/`, and through folders that hold nothing but one other."""
    inside = {root / file.relative_to(root).parts[0] for file in files}
    inner = root / TRUTH_FOLDER if root / TRUTH_FOLDER in inside else min(inside, default=None)
    is_wrapper = len(inside) == 1 and not _holds_sheets(root)
    if inner and inner.is_dir() and (is_wrapper or inner.name == TRUTH_FOLDER):
        return _unwrapped(inner, [file for file in files if file.is_relative_to(inner)])
    return root, files


def _holds_sheets(folder: Path) -> bool:
    """Whether its subfolders are a part of the photos' names, and its class list lies above it."""
    return is_mask_folder(folder.name) or folder.name in (pictures.VOC_MASKS, yolo.LABELS)


def _pair(source: Source, found: Found, photos: Sequence[Photo] | None) -> Pairs:
    if photos is not None:
        names = match_names((photo.name for photo in photos), found.sheets)
        return {photo.name: (names[photo.name], photo) for photo in photos if photo.name in names}
    # Upright labels need their photos to be turned back, and tools export those with them.
    folders = [base / name for base in (source.root, source.root.parent) for name in _PHOTO_FOLDERS]
    folder = next(filter(Path.is_dir, folders), None) if found.is_upright else None
    files = {
        file.relative_to(folder).as_posix(): file
        for file in (list_files(folder) if folder else ())
        if folder and file.suffix.lower() in PHOTO_SUFFIXES
    }
    names = match_names(files, found.sheets)
    paired = set(names.values())
    alone: Pairs = {name: (name, None) for name in found.sheets if name not in paired}
    return alone | {name: (names[name], open_photo(files[name], name)) for name in names}


def _of_photos(found: Found, pairs: Pairs, frame: Frame | None) -> LabelSet:
    names = found.classes.names or unnamed_classes(1)
    sheets = {name: (found.sheets[stated], photo) for name, (stated, photo) in pairs.items()}
    # Photos that lie on their side show which frame the rest were drawn in too.
    shown = {_shows_upright(sheet, photo) for sheet, photo in sheets.values() if photo} - {None}
    is_upright = bool(shown.pop()) if len(shown) == 1 else found.is_upright
    is_upright = frame == "upright" if frame else is_upright
    loaders = {name: partial(_load, *sheets[name], is_upright, names) for name in sheets}
    return LabelSet(
        names,
        LazyLabels(loaders),
        colours=found.classes.colours,
        pictures=[photo for _, photo in sheets.values() if photo],
        format=found.format,
        frame="upright" if is_upright else "stored",
        files=[*(sheet.file for sheet, _ in sheets.values()), *found.other_files],
        unmatched=sorted(found.sheets.keys() - {stated for stated, _ in pairs.values()}),
        warnings=found.warnings,
    )


def _shows_upright(sheet: Sheet, photo: Photo) -> bool | None:
    """Whether the labels are in the upright frame, where their proportions can tell."""
    if sheet.is_scalable or not (sheet.size and photo.is_sideways):
        return None
    fits_upright = same_proportions(sheet.size, (photo.height, photo.width))
    fits_stored = same_proportions(sheet.size, (photo.width, photo.height))
    return None if fits_upright == fits_stored else fits_upright


def _load(sheet: Sheet, photo: Photo | None, is_upright: bool, names: tuple[str, ...]) -> Labels:
    try:
        labels = _fit(sheet, photo, is_upright)
        if labels.classes.max() >= len(names):
            check_values(np.flatnonzero(np.bincount(labels.classes.ravel())), names)
    except InputError as error:
        error.file = error.file or sheet.file
        raise
    return labels


def _fit(sheet: Sheet, photo: Photo | None, is_upright: bool) -> Labels:
    if photo is None:
        if sheet.size is None:
            raise InputError(
                "These labels do not say how large their photo is.",
                mend="Put the photos beside them, in a folder named images.",
            )
        return _draw(sheet, sheet.size, sheet.orientation)
    stored = (photo.width, photo.height)
    if (shown := _shows_upright(sheet, photo)) is not None:
        is_upright = shown
    expected = stored[::-1] if is_upright and photo.is_sideways else stored
    size = sheet.size if sheet.size and not sheet.is_scalable else expected
    if not same_proportions(size, expected):
        raise InputError(
            f"These labels are {size[0]} x {size[1]} pixels, "
            f"and {photo.name} is {expected[0]} x {expected[1]}.",
            mend="Label the photo uncropped, and turned as it is.",
        )
    return resized(_draw(sheet, size, photo.orientation if is_upright else 1), stored)


def _draw(sheet: Sheet, size: Size, orientation: int) -> Labels:
    return transformed(sheet.draw(size), partial(turn_back, orientation=orientation))


def _with_surface(
    labels: LabelSet, listed: ClassList, file: Path, surface: Labels, own: ClassList
) -> LabelSet:
    """Add surface labels, whose values go by their own file's classes or else by the list's."""
    values = np.flatnonzero(np.bincount(surface.classes))
    highest = int(values[values != UNSURE].max(initial=0))
    names = own.names or listed.names or labels.classes
    if not (own.names or listed.names):
        names = (*names, *unnamed_classes(highest)[len(names) :])
    if not is_background(names[0]) and (highest == len(names) or labels.classes[1:] == names):
        names = (BACKGROUND_NAME, *names)
    try:
        check_values(values, names)
    except InputError as error:
        error.file = file
        raise
    alone = LabelSet(names, surface=surface, colours=own.colours or listed.colours)
    alone = alone.with_classes(labels.classes) if labels.classes else alone
    is_white = values[-1] == UNSURE and not highest
    return replace(
        labels,
        classes=alone.classes,
        surface=alone.surface,
        colours={**alone.colours, **labels.colours},
        surface_file=file,
        warnings=[*labels.warnings, *[_ONLY_UNSURE.format(file.name)] * bool(is_white)],
    )
