"""Opening photos that stand alone: each is looked at by itself, so none needs a pose."""

from dataclasses import dataclass, field
from pathlib import Path

from pipelines.capture.pictures import find_masks, renamed
from pipelines.capture.wording import export_advice
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.kinds import PHOTO_SUFFIXES
from pipelines.files.paths import list_inputs
from pipelines.files.photos import Photo, open_photo

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".mts")


@dataclass(eq=False)
class PhotoSet:
    root: Path
    photos: list[Photo] = field(default_factory=list)
    videos: list[Path] = field(default_factory=list)
    # File -> why it is neither.
    ignored: dict[Path, str] = field(default_factory=dict)
    # Files that were meant as photos, and cannot be read.
    faults: list[InputError] = field(default_factory=list)

    @property
    def lack(self) -> InputError:
        """What to say where there is no photo."""
        nothing = InputError("There are no photos here.", file=self.root, mend="Add some.")
        return next(iter(self.faults), nothing)


def inspect_photos(path: Path) -> PhotoSet:
    """Say what a folder or a single file holds. A bad file costs nothing but itself."""
    if not path.exists():
        raise InputError("There is no such file or folder.", file=path)
    files, root = (list_inputs(path), path) if path.is_dir() else ([path], path.parent)
    found = PhotoSet(root)
    masks = set(find_masks(root, [f for f in files if f.suffix.lower() in PHOTO_SUFFIXES]))
    for file in files:
        suffix = file.suffix.lower()
        try:
            if file in masks:
                found.ignored[file] = "This is a photo's mask."
            elif suffix in VIDEO_SUFFIXES:
                found.videos.append(file)
            elif advice := export_advice(file):
                raise advice
            elif suffix in PHOTO_SUFFIXES or file == path:
                found.photos.append(open_photo(file, file.name))
            else:
                found.ignored[file] = "This is not a photo or a video."
        except InputError as fault:
            found.faults.append(fault)
            found.ignored[file] = f"{fault.cause} {fault.mend}"
    found.photos = list(renamed(found.photos).values()) if found.photos else []
    return found


def find_photos(path: Path, progress: Progress) -> list[Photo]:
    """The photos for a job, or an InputError that says why there are none."""
    found = inspect_photos(path)
    if not found.photos:
        raise found.lack
    for fault in found.faults:
        progress.warn(fault.describe(found.root))
    return found.photos
