"""The paths of delivered files, which are later laid out on disk."""

from collections.abc import Collection
from pathlib import PurePosixPath, PureWindowsPath

from pipelines.core.errors import InputError

LONGEST_NAME_BYTES = 255
LONGEST_PATH_BYTES = 800


def clean_path(path: str) -> str:
    """The path with forward slashes, refused unless it stays inside its folder."""
    parsed = PureWindowsPath(path)  # Takes both kinds of slash.
    if parsed.anchor or ".." in parsed.parts or not parsed.parts:
        raise InputError("This path leads outside the upload.", file=path)
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in path):
        raise InputError("This name holds an unreadable character.", file=ascii(path))
    longest_name = max(len(part.encode()) for part in parsed.parts)
    if longest_name > LONGEST_NAME_BYTES or len(path.encode()) > LONGEST_PATH_BYTES:
        raise InputError("This path is too long.", file=path, mend="Shorten its names.")
    return parsed.as_posix()


def check_fit_together(paths: Collection[str]) -> None:
    folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
    for clash in folders.intersection(paths):
        raise InputError("A file and a folder both have this name.", file=clash, mend="Rename one.")
