"""The photos to be sized, with the frames of videos among them, and when each was taken."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PIL import ExifTags

from pipelines.capture.photo_sets import inspect_photos
from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.paths import common_folder
from pipelines.files.photos import Photo, open_image, open_photo
from pipelines.files.videos import live_clips, sampled_videos, write_frames

FRAMES = "frames"
_TIME_TAGS = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.SubsecTimeOriginal)


@dataclass(frozen=True)
class Footage:
    photos: list[Photo]
    files: list[Path]  # The user's own.


def open_footage(source: Path, rate: float, out: Path, progress: Progress) -> Footage:
    """Videos are sampled into `out`. A bad file costs nothing but itself."""
    found = inspect_photos(source)
    photos, files = list(found.photos), [photo.path for photo in found.photos]
    for video in _unsampled(found.videos, files, progress):
        name = video.relative_to(common_folder(found.videos)).as_posix()
        try:
            frames = write_frames(video, name, rate, out / FRAMES, progress)
        except InputError as error:
            found.faults.append(error)
            continue
        photos += [open_photo(out / FRAMES / frame, frame) for frame in frames]
        files.append(video)
    if not photos:
        raise found.lack
    for fault in found.faults:
        progress.warn(fault.describe(found.root))
    return Footage(photos, files)


def _unsampled(videos: list[Path], photos: list[Path], progress: Progress) -> list[Path]:
    """Not those whose frames lie beside them, nor the clips that phones save with their photos."""
    clips, sampled = (
        live_clips(map(str, videos), map(str, photos)),
        sampled_videos(map(str, photos)),
    )
    if names := sorted(Path(clip).name for clip in clips):
        progress.warn(f"These were taken for Live Photos' clips, and left out: {some(names)}.")
    return [video for video in videos if str(video) not in clips | sampled]


def time_taken(photo: Photo) -> datetime | None:
    """By the camera's own clock. A camera that does not know it writes blanks or zeros."""
    try:
        with open_image(photo.path) as image:
            tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
        stated, fraction = (str(tags.get(tag, "")).strip("\0 ") for tag in _TIME_TAGS)
        return datetime.strptime(f"{stated}.{fraction[:6] or 0}", "%Y:%m:%d %H:%M:%S.%f")
    except (InputError, ValueError):
        return None
