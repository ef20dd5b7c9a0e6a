"""How a library's folders and a part's row are laid out. Keep it light: the web app imports it."""

import json
import unicodedata
from pathlib import Path, PurePosixPath

from pipelines.core.errors import InputError
from pipelines.files.kinds import PART_SUFFIXES

# A row holds the part's size in millimetres, its fingerprint, and then a method's own features.
SIZE, FINGERPRINT, FEATURES = slice(0, 3), slice(3, 13), slice(13, None)
FORMATS = "STL, OBJ, PLY, OFF, GLB or STEP"


def is_part(path: str) -> bool:
    return path.lower().endswith(PART_SUFFIXES)


def plain_class(name: str) -> str:
    """One spelling, whether it was typed or came from a folder on any system."""
    return unicodedata.normalize("NFC", name).strip()


def folder_class(path: str) -> str:
    """The class of the part at this path in a library: its folders, or "" at the top."""
    return plain_class("/".join(PurePosixPath(path).parts[:-1]))


def parse_classes(text: bytes, file: Path | str) -> dict[str, str]:
    """From a JSON object of paths and their classes. Null becomes ""."""
    try:
        given = json.loads(text).items()
        return {path: "" if name is None else plain_class(name) for path, name in given}
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        raise InputError(
            "This is not a JSON object of paths and their classes.",
            file=file,
            mend='Write it as {"a.stl": "nut", "b.stl": null}.',
        ) from error
