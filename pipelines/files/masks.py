"""Photo masks as files: 0 for background and 255 for the object, in the photo's stored frame."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.kinds import PHOTO_SUFFIXES, is_mask_folder
from pipelines.files.paths import list_files, match_pictures
from pipelines.files.photos import Photo, open_image, turn_back

_MASK_AFFIX = re.compile(r"[ ._-](mask|matte|alpha)$|^mask[ _-]", re.IGNORECASE)
# How far two pictures' proportions may differ and still show the same frame, after rounding.
_ASPECT_TOLERANCE = 0.02
# A mask's soft rim is thin: at least this share of its pixels is plain black or white.
_LEAST_PLAIN_SHARE = 0.9


def mask_names(photo_names: Iterable[str]) -> dict[str, str]:
    """Photo name -> mask name: `.png` replaces the extension, or is added where stems clash."""
    replaced = {name: str(PurePosixPath(name).with_suffix(".png")) for name in photo_names}
    uses = Counter(mask.casefold() for mask in replaced.values())
    return {
        name: mask if uses[mask.casefold()] == 1 else f"{name}.png"
        for name, mask in replaced.items()
    }


def find_masks(folder: Path, photos: Sequence[Photo]) -> dict[str, Path]:
    """Photo name -> its mask below `folder`, for the photos that have one.

    `folder` may hold the photos too. Then a picture must also be named like a mask or look like
    one, so that reduced copies of the photos are passed over.
    """
    if not folder.is_dir():
        raise InputError("There is no such folder.", file=folder, mend="Give the masks' folder.")
    photo_files = {photo.path.resolve() for photo in photos}
    pictures = [file for file in list_files(folder) if file.suffix.lower() in PHOTO_SUFFIXES]
    others = [file for file in pictures if file.resolve() not in photo_files]
    if len(others) < len(pictures):
        others = [f for f in others if is_named_as_mask(f, folder) or looks_like_mask(f)]
    return pair_masks(photos, others, folder)


def pair_masks(photos: Sequence[Photo], masks: Sequence[Path], folder: Path) -> dict[str, Path]:
    """Photo name -> the one of `masks`, which lie below `folder`, that is named after it."""
    subjects = [mask_subject(mask, folder) for mask in masks]
    # A photo may itself be called "gold_mask.jpg", so each mask is also offered as it is named.
    subjects += [mask.relative_to(folder).with_suffix("").as_posix() for mask in masks]
    pairs = match_pictures([photo.name for photo in photos], subjects)
    return {photos[photo].name: masks[pairs[photo] % len(masks)] for photo in sorted(pairs)}


def mask_subject(mask: Path, folder: Path) -> str:
    """What a mask's path says of its photo: `a/IMG_1` for `a/masks/IMG_1_mask.png`."""
    folders = [part for part in mask.relative_to(folder).parts[:-1] if not is_mask_folder(part)]
    return "/".join([*folders, _MASK_AFFIX.sub("", mask.stem, count=1)])


def is_named_as_mask(picture: Path, folder: Path) -> bool:
    twice_suffixed = Path(picture.stem).suffix.lower() in PHOTO_SUFFIXES
    return (
        bool(_MASK_AFFIX.search(picture.stem))
        or (twice_suffixed and picture.suffix.lower() == ".png")
        or any(map(is_mask_folder, picture.relative_to(folder).parts[:-1]))
    )


def looks_like_mask(picture: Path) -> bool:
    """Whether this is a PNG that holds little but two grey levels."""
    if picture.suffix.lower() != ".png":
        return False
    try:
        with open_image(picture) as image:
            if image.mode not in ("1", "L", "P"):
                return False
            commonest = sorted(image.histogram())[-2:]
            return sum(commonest) >= _LEAST_PLAIN_SHARE * image.width * image.height
    except InputError:
        return False


def same_proportions(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one picture (width, height) can be a resized copy of the other."""
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= _ASPECT_TOLERANCE


def read_mask(path: Path, photo: Photo | None = None) -> np.ndarray:
    """(H, W) bool. With `photo`, the mask is brought to that photo's size and stored frame."""
    levels, threshold = _read_levels(path)
    if photo is None:
        return levels > threshold
    size = (photo.width, photo.height)
    if photo.is_sideways and not same_proportions(levels.shape[1::-1], size):
        levels = turn_back(levels, photo.orientation)  # It was drawn over the upright photo.
    height, width = levels.shape
    if not same_proportions((width, height), size):
        raise InputError(
            f"This mask is {width} x {height} pixels, and {photo.name} is {size[0]} x {size[1]}.",
            file=path,
            mend="Save the mask uncropped, and turned as the photo is.",
        )
    mask = levels > threshold
    return mask if (width, height) == size else cv2.resize(_as_grey(mask), size) > 127


def write_mask(path: Path, mask: np.ndarray) -> None:
    """Write (H, W) bool. Other threads run meanwhile."""
    # Runs of one value compress best, and fastest, unfiltered.
    options = (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", _as_grey(mask), options)[1])


def _as_grey(mask: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(mask, dtype=bool).view(np.uint8) * np.uint8(255)


def _read_levels(path: Path) -> tuple[np.ndarray, float]:
    """How strongly each pixel (H, W) is marked, and the level above which it is object."""
    with open_image(path) as image:
        lossy = image.format == "JPEG"
        if image.mode == "L" or image.mode[0] in "IF":
            levels = np.asarray(image)
        else:
            red, green, blue, alpha = map(np.asarray, image.convert("RGBA").split())
            is_cut_out = alpha.min() < 128
            levels = alpha if is_cut_out else np.maximum(np.maximum(red, green), blue)
    brightest = 255 if lossy else float(levels.max())
    # Low values are labels, of which all but 0 are object; high ones may have a soft rim.
    return levels, brightest / 2 if brightest > 128 else 0
