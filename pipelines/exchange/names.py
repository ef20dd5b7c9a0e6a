"""Pairing labels with photos by name, whatever other tools did to the names."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from pipelines.files.masks import mask_names, mask_subject
from pipelines.files.paths import match_pictures

# Label Studio's `1a2b3c4d-IMG_1.jpg`, and Roboflow's `IMG_1_jpg.rf.<hash>.jpg`.
_ADDED_BY_TOOLS = re.compile(r"(?:^|(?<=/))[0-9a-f]{8}-|_[a-zA-Z]{3,4}\.rf\.[0-9a-zA-Z]+")


def match_names(photos: Iterable[str], offered: Iterable[str]) -> dict[str, str]:
    """Photo name -> the one of `offered` that means it. The closest likeness decides."""
    photos, left = list(photos), dict.fromkeys(offered)
    pairs: dict[str, str] = {}
    for exact in (dict(zip(photos, photos, strict=True)), mask_names(photos)):
        for photo, name in exact.items():
            if photo not in pairs and name in left:
                pairs[photo] = name
                del left[name]
    spellings: list[tuple[Callable[[str], str], ...]] = [
        (str, str),
        (str, _subject),
        (_subject, _subject),
    ]
    for of_photo, of_offer in spellings:
        wanted, names = [photo for photo in photos if photo not in pairs], list(left)
        found = match_pictures([*map(of_photo, wanted)], [*map(of_offer, names)])
        for photo_index, name_index in found.items():
            pairs[wanted[photo_index]] = names[name_index]
            del left[names[name_index]]
    return {photo: pairs[photo] for photo in photos if photo in pairs}


def plain_name(stated: str) -> str:
    """A path from inside a file, as a relative one that cannot lead out of a folder."""
    parts = PurePosixPath(stated.replace("\\", "/")).parts
    kept = [part for part in parts if part.strip("./") and not part.endswith(":")]
    if "images" in kept[:-1]:
        kept = kept[kept.index("images") + 1 :]
    if not kept or "\0" in stated:
        raise ValueError(stated)
    return "/".join(kept)


def _subject(name: str) -> str:
    return _ADDED_BY_TOOLS.sub("", mask_subject(Path(name), Path()))
