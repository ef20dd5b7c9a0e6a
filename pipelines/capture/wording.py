"""What users are told about their folders."""

from collections.abc import Sequence
from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.files.kinds import PROJECT_SUFFIXES, RAW_SUFFIXES

FORMAT_TITLES = {
    "colmap": "COLMAP",
    "metashape": "Metashape XML",
    "blocksexchange": "BlocksExchange XML",
    "realitycapture": "RealityScan",
    "meshroom": "Meshroom",
    "opensfm": "OpenSfM",
    "transforms-json": "transforms.json",
    "nvm": "NVM",
    "bundler": "Bundler",
    "projection-matrices": "3x4 matrices",
}

_EXPORT_STEPS = {
    "Metashape": "In Metashape, choose File > Export > Export Cameras (Agisoft XML) and File > "
    "Export > Export Model (OBJ or PLY), and add both files to the photos.",
    "RealityScan": "In RealityScan or RealityCapture, export the Registration as Internal/External "
    "camera parameters (CSV) and export the model (OBJ or PLY) in the same coordinate system, and "
    "add both files to the photos.",
    "Meshroom": "Meshroom exports to its MeshroomCache folder: add cameras.sfm from "
    "StructureFromMotion, and the files from Texturing, to the photos.",
    "ContextCapture": "In ContextCapture or iTwin Capture, export the block as BlocksExchange XML "
    "and produce a mesh (OBJ) with its metadata.xml, and add them to the photos.",
}
_DEVELOP = (
    "Export the photos as JPEG or TIFF from a RAW developer such as Lightroom or darktable, under "
    "the same names, with no cropping or lens correction."
)
ARCHIVE_SUFFIXES = (".zip", ".7z", ".rar")
OTHER_MODEL_SUFFIXES = (".fbx", ".dae", ".usdz", ".abc", ".3ds", ".osgb", ".e57", ".pts", ".xyz")


def some(names: Sequence[str], most: int = 4) -> str:
    """A short list in words: "a, b and c", or "a, b, c and 7 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def plural(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def export_advice(file: Path) -> InputError | None:
    """For a file that its own tool has to export first."""
    suffix = file.suffix.lower()
    if tool := PROJECT_SUFFIXES.get(suffix):
        cause = f"This is a {tool} project, which only {tool} can read."
        return InputError(cause, file=file, mend=_EXPORT_STEPS[tool])
    if suffix in RAW_SUFFIXES:
        return InputError("This is a camera RAW file.", file=file, mend=_DEVELOP)
    if suffix in OTHER_MODEL_SUFFIXES:
        cause = f"Facetry does not read {suffix[1:].upper()} files."
        return InputError(cause, file=file, mend="Export the model as PLY, OBJ, GLB, STL or LAS.")
    if suffix in ARCHIVE_SUFFIXES:
        return InputError("This is an archive.", file=file, mend="Unpack it first.")
    return None
