"""Recognising camera files, by content where names vary, and reading the solves in them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipelines.capture.formats import (
    blocks_exchange,
    bundler,
    colmap,
    matrices,
    meshroom,
    metashape,
    nvm,
    opensfm,
    reality_capture,
    transforms_json,
)
from pipelines.capture.formats.text import reading_cameras
from pipelines.capture.lens import Lens
from pipelines.capture.poses import Shot, Solve
from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.files.companions import base_name
from pipelines.files.paths import common_folder, read_head

_NUMBER = r"[-+]?[\d.]+(?:e[-+]?\d+)?"
_COMMENTS = r"\A(?:\s*#.*\n)*\s*"
# How far from orthogonal a stored rotation may be; two decimals pass.
_ROTATION_TOLERANCE = 0.05
# An unreadable file with one of these names is reported as a broken camera file.
_CAMERA_FILE_NAME = re.compile(r"(.*(cameras|blocksexchange).*|at)\.xml")


@dataclass(frozen=True)
class CameraFormat:
    name: str
    read: Callable[[Sequence[Path], Sequence[Path]], list[Solve]]
    # Patterns for a file's name in lower case, and for the start of its content.
    file_name: str
    content: str = ""
    # Files with one key make up one export.
    group: Callable[[Path], Hashable] = lambda file: file


def _scene_of(file: Path) -> Path:
    return file.with_stem(re.sub(r"_(train|val|test)$", "", file.stem))


def _matrix_set_of(file: Path) -> Path | None:
    """Each PMVS workspace numbers its own photos."""
    return file.parent if file.parent.name == "txt" else None


# Where two exports fit the photos equally, the earlier format wins: it keeps more of the lens.
FORMATS = (
    CameraFormat(
        "colmap",
        colmap.read,
        r"(cameras|images|points3d)\.(txt|bin)",
        group=lambda file: file.parent,
    ),
    CameraFormat(
        "metashape",
        metashape.read,
        r".*\.xml",
        r'<document version="[\d.]+"|<chunk\b[\s\S]*<sensors\b',
    ),
    CameraFormat("blocksexchange", blocks_exchange.read, r".*\.xml", "<BlocksExchange"),
    CameraFormat("blocksexchange", blocks_exchange.read, r".*\.xmlz"),
    CameraFormat(
        "realitycapture", reality_capture.read_xmp, r".*\.xmp", "capturingreality", lambda _: None
    ),
    CameraFormat(
        "realitycapture",
        reality_capture.read_csv,
        r".*\.(csv|tsv|txt)",
        reality_capture.CSV_HEADER.pattern,
    ),
    CameraFormat("meshroom", meshroom.read, r".*\.sfm"),
    CameraFormat("meshroom", meshroom.read, r".*\.json", r'"(featuresFolders|viewId)"'),
    CameraFormat("opensfm", opensfm.read, r"reconstruction.*\.json"),
    CameraFormat("opensfm", opensfm.read, r".*\.json", r'\A\s*\[[\s\S]*"projection_type"'),
    CameraFormat("transforms-json", transforms_json.read, r"transforms.*\.json", group=_scene_of),
    CameraFormat(
        "transforms-json", transforms_json.read, r".*\.json", '"transform_matrix"', _scene_of
    ),
    CameraFormat("nvm", nvm.read, r".*\.nvm"),
    CameraFormat("bundler", bundler.read, r"bundle.*\.out"),
    CameraFormat("bundler", bundler.read, r".*\.out", r"#\s*Bundle file"),
    CameraFormat("projection-matrices", matrices.read_list, r".*_par\.txt"),
    CameraFormat(
        "projection-matrices",
        matrices.read_list,
        r".*\.txt",
        rf"{_COMMENTS}\d+\s*\n.*\.[a-z]+(?:[ \t]+{_NUMBER}){{21}}\s",
    ),
    CameraFormat(
        "projection-matrices", matrices.read_singles, r".*_p\.txt|.*\.p", group=_matrix_set_of
    ),
    CameraFormat(
        "projection-matrices",
        matrices.read_singles,
        r".*\.txt",
        rf"{_COMMENTS}(?:CONTOUR\s|(?:{_NUMBER}\s+){{11}}{_NUMBER}\s*\Z)",
        _matrix_set_of,
    ),
)


@dataclass(frozen=True, eq=False)
class Export:
    """The file, or the set of files, that a tool wrote for its cameras."""

    format: CameraFormat
    files: list[Path]

    @property
    def path(self) -> Path:
        """What users know it by: its file, or its files' folder."""
        is_folder = len(self.files) > 1 or self.format.name == "colmap"
        return common_folder(self.files) if is_folder else self.files[0]

    def read(self, others: Sequence[Path]) -> list[Solve]:
        """Every solve in it that has a pose; raises where there is none."""
        is_one_file = len(self.files) == 1
        with reading_cameras(
            self.files[0] if is_one_file else self.path, may_be_empty=not is_one_file
        ):
            solves = self.format.read(self.files, others)
            for solve in solves:
                _set_aside_unsound(solve)
        if not any(solve.shots for solve in solves):
            count = sum(len(solve.unaligned) for solve in solves)
            raise InputError(
                f"None of the {count} photos in this camera file is aligned."
                if count
                else "This camera file holds no aligned photos.",
                file=self.path,
                mend="Align the photos first, and export the cameras again.",
            )
        return [solve for solve in solves if solve.shots]


def find_exports(files: Sequence[Path]) -> list[Export]:
    """In the order of FORMATS."""
    groups: dict[tuple, list[tuple[CameraFormat, Path]]] = defaultdict(list)
    for file in files:
        if found := _recognise(file):
            groups[found.read, found.group(file)].append((found, file))
    exports = [Export(group[0][0], [file for _, file in group]) for group in groups.values()]
    # People keep lists of their photos as images.txt, too.
    exports = [export for export in exports if not _is_stray(export)]
    return sorted(exports, key=lambda export: FORMATS.index(export.format))


def find_unreadable(files: Sequence[Path]) -> list[InputError]:
    """Those of `files`, none of which was recognised, that were meant to hold cameras."""
    return [
        InputError(
            "This file is empty."
            if not read_head(file)
            else "This XML is in no known camera format.",
            file=file,
            mend="Export the cameras again.",
        )
        for file in files
        if _CAMERA_FILE_NAME.fullmatch(file.name.lower())
        or (file.suffix.lower() in (".xml", ".csv") and not read_head(file))
    ]


def _recognise(file: Path) -> CameraFormat | None:
    named = [each for each in FORMATS if re.fullmatch(each.file_name, file.name.lower())]
    head = read_head(file) if named else ""
    flags = re.IGNORECASE | re.MULTILINE
    fitting = [each for each in named if re.search(each.content, head, flags)]
    # Content is the better witness: RealityScan's table may be called cameras.txt.
    return max(fitting, key=lambda each: bool(each.content), default=None)


def _is_stray(export: Export) -> bool:
    """Whether a lone text file only happens to have a camera file's name or shape."""
    if len(export.files) > 1 or export.files[0].suffix.lower() != ".txt":
        return False
    head = read_head(export.files[0])
    if export.format.name == "colmap":
        return not re.search(
            rf"CAMERA_ID|^\d+ [A-Z_]{{3,}} \d|^\d+( {_NUMBER}){{8}}", head, re.MULTILINE
        )
    return export.files[0].stem.lower().startswith(("transform", "matrix"))


def _set_aside_unsound(solve: Solve) -> None:
    unsound = [shot for shot in solve.shots if not _is_sound(shot)]
    if unsound:
        names = some([base_name(shot.name) for shot in unsound])
        if len(unsound) == len(solve.shots):
            raise InputError(f"The poses or lenses are NaN or impossible, for {names}.")
        solve.warnings.append(f"The camera file has NaN or impossible values for {names}.")
        solve.unaligned += [shot.name for shot in unsound]
        solve.shots = [shot for shot in solve.shots if shot not in unsound]


def _is_sound(shot: Shot) -> bool:
    rotation = shot.rotation
    if not (
        np.isfinite(shot.centre).all()
        and np.abs(rotation @ rotation.T - np.eye(3)).max() < _ROTATION_TOLERANCE
        and np.linalg.det(rotation) > 0
    ):
        return False
    try:
        lens = shot.lens if isinstance(shot.lens, Lens) else shot.lens(3000, 2000)
    except (ArithmeticError, ValueError):
        return False
    return (
        0 < min(lens.width, lens.height) <= max(lens.width, lens.height) < 1 << 31
        and bool(np.isfinite([*lens.params, lens.skew]).all())
        and lens.matrix.diagonal().min() > 0
    )
