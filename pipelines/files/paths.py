"""Listing a folder, and finding the files that other files name.

A name inside a file comes from another computer and is never opened as it stands. It only picks
among files that lie in the capture, so it cannot reach outside it or onto the network.
"""

import operator
import os
import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice, takewhile
from pathlib import Path, PurePosixPath

from pipelines.core.errors import InputError
from pipelines.core.result import RESULT_FILE, read_result
from pipelines.files.kinds import PHOTO_SUFFIXES, RAW_SUFFIXES, is_litter
from pipelines.files.limits import MAX_FILES

# A solve may have been made from pictures in any of these, and converted since.
_PICTURE_SUFFIXES = frozenset((*PHOTO_SUFFIXES, *RAW_SUFFIXES, ".exr"))


def list_files(root: Path) -> list[Path]:
    """Every file below `root` but litter, sorted. The user's own links are followed."""
    files = list(islice(_walk(root, frozenset()), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise InputError(
            f"This folder holds more than {MAX_FILES:,} files, which is the limit.",
            file=root,
            mend="Give the folder of one capture.",
        )
    return sorted(files)


def list_inputs(root: Path) -> list[Path]:
    """People put --out inside the input, and what a job wrote there is no part of it."""
    files, written = list_files(root), set()
    for file in files:
        if file.name == RESULT_FILE and file.parent != root:
            with suppress(InputError, KeyError, TypeError):
                outputs = read_result(file.parent)["outputs"]
                written |= {file, *(file.parent / name for name in outputs)}
    return [file for file in files if file not in written]


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above or not os.access(folder, os.R_OK | os.X_OK):
        return
    for entry in list(os.scandir(folder)):
        if is_litter(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, above | {real})
        elif entry.is_file():
            yield folder / entry.name


def comparable(name: str) -> PurePosixPath:
    """A path from any system, without the differences of slash, case and Unicode form."""
    name = unicodedata.normalize("NFKC", name.strip().strip('"')).casefold().replace("\\", "/")
    return PurePosixPath(posixpath.normpath(name))


def shared_length(first: Sequence[str], second: Sequence[str]) -> int:
    """How many leading parts two paths have in common."""
    return sum(takewhile(bool, map(operator.eq, first, second)))


def common_folder(files: Iterable[Path]) -> Path:
    return Path(os.path.commonpath({file.parent for file in files}))


def read_head(file: Path, size: int = 8192) -> str:
    """The start of a file as text, to recognise it by; nothing where it cannot be read."""
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as text:
            return text.read(size)
    except OSError:
        return ""


def find_named(name: str, named_by: Path, files: Sequence[Path]) -> Path | None:
    """The one of `files` that `name` means in the file `named_by`.

    That is the file at the stated place, or else the nearest file of that name, since exports
    often keep paths from the computer that wrote them.
    """
    wanted = comparable(name)
    stated = comparable(f"{named_by.parent}/{wanted}")
    return max(
        (file for file in files if comparable(file.name).name == wanted.name),
        key=lambda file: (
            comparable(str(file)) == stated,
            shared_length(file.parts, named_by.parts),
            shared_length(comparable(str(file)).parts[::-1], wanted.parts[::-1]),
        ),
        default=None,
    )


def bare_stem(path: PurePosixPath) -> str:
    """The name without any picture extensions: `a.b` for `a.b.JPG.tif`."""
    while path.suffix.lower() in _PICTURE_SUFFIXES:
        path = path.with_suffix("")
    return path.name


def match_pictures(
    wanted: Sequence[str],
    offered: Sequence[str],
    prefer: Callable[[int, int], tuple] = lambda wanted, offered: (),
) -> dict[int, int]:
    """Pair names with the pictures that they mean: index in `wanted` -> index in `offered`.

    Stems must agree. Among those, the last folders decide, then `prefer` (higher is better), then
    the extension. Names that have an equal claim to one picture stay unpaired.
    """
    names, pictures = [comparable(name) for name in wanted], [comparable(o) for o in offered]
    by_stem = defaultdict(list)
    for index, picture in enumerate(pictures):
        by_stem[bare_stem(picture)].append(index)
    named_folders = {name.parent.name for name in names} - {""}

    claims = defaultdict(list)
    for index, name in enumerate(names):
        for candidate in by_stem.get(stem := bare_stem(name), ()):
            picture = pictures[candidate]
            folders = shared_length(name.parts[-2::-1], picture.parts[-2::-1])
            # With b/1.jpg unaligned and a/1.jpg lost, the one must not stand in for the other.
            if folders or not name.parent.name or picture.parent.name not in named_folders:
                strength = (folders, prefer(index, candidate), name.name == picture.name)
                claims[stem].append((strength, index, candidate))

    pairs: dict[int, int] = {}
    for rivals in claims.values():
        pairs |= _settle(rivals, names)
    return pairs


def _settle(claims: list[tuple[tuple, int, int]], names: list[PurePosixPath]) -> dict[int, int]:
    """Grant claims (strength, name, picture), strongest first."""
    pairs: dict[int, int] = {}
    contested: set[int] = set()
    claims.sort(key=lambda claim: claim[0], reverse=True)
    for _, equals in groupby(claims, key=lambda claim: claim[0]):
        taken = contested.union(pairs.values())
        still_open = [(n, p) for _, n, p in equals if n not in pairs and p not in taken]
        claimants = sorted({name for name, _ in still_open})
        rivals = Counter(picture for _, picture in still_open)
        if len(claimants) == len(rivals) and len({names[name] for name in claimants}) == 1:
            # Metashape labels photos from several folders alike, in the order of the folders.
            pairs.update(zip(claimants, sorted(rivals), strict=True))
            continue
        for name, picture in still_open:
            if rivals[picture] > 1:
                contested.add(picture)
            else:
                pairs.setdefault(name, picture)
    return pairs
