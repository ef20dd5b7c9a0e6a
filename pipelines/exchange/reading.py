"""Reading labels in any format, and fitting them to the photos that they belong to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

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
from pipelines.exchange.formats import pictures, runs
from pipelines.exchange.formats.legends import check_values
from pipelines.exchange.found import Found, Sheet, Size, Source
from pipelines.exchange.label_set import LabelSet, LazyLabels, resized, transformed
from pipelines.exchange.names import match_names
from pipelines.exchange.surfaces import find_surface
from pipelines.files.kinds import is_mask_folder
from pipelines.files.labels import UNSURE, Labels
from pipelines.files.masks import same_proportions
from pipelines.files.paths import list_files
from pipelines.files.photos import Photo, turn_back

Frame = Literal["stored", "upright"]

# Where a folder holds its labels twice, the format that loses least comes first.
_FINDERS = (runs.find, pictures.find)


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
                mend="Give PNG masks, a COCO or Label Studio file, YOLO labels, .npy or PLY.",
            )
        labels = _of_photos(found, photos, frame) if found else LabelSet((), format="surface")
        if surface:
            labels = _with_surface(labels, source.listed, *surface)
    except InputError as error:
        error.file = error.file or path
        raise
    files = [source.listed.file, *labels.files, labels.surface_file]
    return replace(labels, files=list(dict.fromkeys(filter(None, files))), pictures=photos or ())


def _open(path: Path, photos: Sequence[Photo], classes: Path | None) -> Source:
    if not path.exists():
        raise InputError("There is no such file or folder.")
    root, files = (path, list_files(path)) if path.is_dir() else (path.parent, [path])
    own = {photo.path.resolve() for photo in photos}
    files = [file for file in files if file.resolve() not in own]
    above = [root.parent] if is_mask_folder(root.name) or root.name == pictures.VOC_MASKS else []
    lists = [file for file in files if file.name.lower() in CLASS_LIST_FILES]
    lists.sort(key=lambda file: (len(file.parts), CLASS_LIST_FILES.index(file.name.lower())))
    lists += [folder / name for folder in (root, *above) for name in CLASS_LIST_FILES]
    classes = classes or next(filter(Path.is_file, lists), None)
    return Source(root, files, read_class_list(classes) if classes else ClassList())


def _of_photos(found: Found, photos: Sequence[Photo] | None, frame: Frame | None) -> LabelSet:
    names = found.classes.names or unnamed_classes(1)
    pairs = {name: name for name in found.sheets}
    if photos is not None:
        pairs = match_names((photo.name for photo in photos), found.sheets)
    by_name = {photo.name: photo for photo in photos or ()}
    sheets = {name: (found.sheets[stated], by_name.get(name)) for name, stated in pairs.items()}
    # Photos that lie on their side show which frame the rest were drawn in too.
    shown = {_shows_upright(sheet, photo) for sheet, photo in sheets.values() if photo} - {None}
    is_upright = bool(shown.pop()) if len(shown) == 1 else found.is_upright
    is_upright = frame == "upright" if frame else is_upright
    loaders = {name: partial(_load, *sheets[name], is_upright, names) for name in sheets}
    return LabelSet(
        names,
        LazyLabels(loaders),
        colours=found.classes.colours,
        format=found.format,
        files=[*(sheet.file for sheet, _ in sheets.values()), *found.other_files],
        unmatched=sorted(found.sheets.keys() - pairs.values()),
        warnings=found.warnings,
    )


def _shows_upright(sheet: Sheet, photo: Photo) -> bool | None:
    """Whether the labels are in the upright frame, where their proportions can tell."""
    if not (sheet.size and photo.is_sideways):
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
    size = sheet.size or expected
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
    names = own.names or listed.names or max(labels.classes, unnamed_classes(highest), key=len)
    if not is_background(names[0]) and (highest == len(names) or labels.classes[1:] == names):
        names = (BACKGROUND_NAME, *names)
    try:
        check_values(values, names)
    except InputError as error:
        error.file = file
        raise
    alone = LabelSet(names, surface=surface, colours=own.colours or listed.colours)
    alone = alone.with_classes(labels.classes) if labels.classes else alone
    colours = {**alone.colours, **labels.colours}
    return replace(
        labels, classes=alone.classes, surface=alone.surface, colours=colours, surface_file=file
    )
