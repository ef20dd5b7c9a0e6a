"""Opening a capture."""

from pathlib import Path

from pipelines.capture.camera_files import find_exports
from pipelines.capture.capture import Capture
from pipelines.capture.choice import CaptureChoice
from pipelines.capture.discovery import Discovery
from pipelines.capture.findings import Inventory
from pipelines.capture.wording import export_advice
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.kinds import GEOMETRY_SUFFIXES, PHOTO_SUFFIXES
from pipelines.files.paths import list_inputs

__all__ = ["Inventory", "inspect_capture", "open_capture"]


def inspect_capture(path: Path, choice: CaptureChoice | None = None) -> Inventory:
    """Say what a folder or a single file holds.

    A bad file in a folder is noted and passed over; only a bad `path` itself raises InputError.
    """
    choice = choice or CaptureChoice()
    if path.is_file():
        return _inspect_file(path, choice)
    if not path.is_dir():
        raise InputError("There is no such file or folder.", file=path)
    try:
        files = list_inputs(path)
    except InputError as problem:
        return Inventory(path, problem=problem)
    return Discovery(path, files, choice).run()


def open_capture(path: Path, choice: CaptureChoice, progress: Progress) -> Capture:
    """Read a capture for a job, or raise an InputError that says what is missing."""
    found = inspect_capture(path, choice)
    found.check(progress)
    return found.capture()


def _inspect_file(path: Path, choice: CaptureChoice) -> Inventory:
    if advice := export_advice(path):
        raise advice
    beside = sorted(file for file in path.parent.iterdir() if file.is_file())
    files = next((export.files for export in find_exports(beside) if path in export.files), [path])
    # One photo's XMP or matrix stands for itself, but COLMAP's files mean nothing apart.
    if not any(file.stem.lower() == "cameras" for file in files):
        files = [path]
    discovery = Discovery(path.parent, files, choice)
    found = discovery.run()
    is_geometry = path.suffix.lower() in GEOMETRY_SUFFIXES
    if problem := discovery.geometry_problem if is_geometry else discovery.camera_problem:
        raise problem
    if not (found.camera_files or is_geometry or path.suffix.lower() in PHOTO_SUFFIXES):
        raise InputError(
            "This is not a camera file in any format that Facetry knows."
            if path.stat().st_size
            else "This file is empty.",
            file=path,
            mend="Export the cameras again as COLMAP, XML, CSV, SFM, JSON, Bundler or NVM.",
        )
    found.is_single_file = True
    found.problem = InputError(
        "This is a single file.", file=path, mend="To run a job, give the capture's whole folder."
    )
    return found
