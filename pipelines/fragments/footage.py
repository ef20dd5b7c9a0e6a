"""The photos to be sized, with the frames of videos among them, and when each was taken."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PIL import ExifTags

from pipelines.capture.photo_sets import inspect_photos
from pipelines.core.progress import Progress
from pipelines.files.paths import common_folder
from pipelines.files.photos import Photo, open_image, open_photo
from pipelines.files.videos import sampled_videos, write_frames

FRAMES = "frames"


@dataclass(frozen=True)
class Footage:
    photos: list[Photo]
    files: list[Path]  # The user's own.


def open_footage(source: Path, rate: float, out: Path, progress: Progress) -> Footage:
    """Videos are sampled into `out`, but for those that have their frames beside them already."""
    found = inspect_photos(source)
    if not (found.photos or found.videos):
        raise found.lack
    for fault in found.faults:
        progress.warn(fault.describe(found.root))
    sampled = sampled_videos(str(photo.path) for photo in found.photos)
    videos = [video for video in found.videos if str(video) not in sampled]
    photos = list(found.photos)
    for video in videos:
        own_name = video.relative_to(common_folder(found.videos)).as_posix()
        names = write_frames(video, own_name, rate, out / FRAMES, progress)
        photos += [open_photo(out / FRAMES / name, name) for name in names]
    return Footage(photos, [*(photo.path for photo in found.photos), *videos])


def time_taken(photo: Photo) -> datetime | None:
    """By the camera's own clock. A camera that does not know it writes blanks or zeros."""
    with open_image(photo.path) as image:
        tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
    stated, fraction = (
        str(tags.get(tag, "")).strip("\0 ")
        for tag in (ExifTags.Base.DateTimeOriginal, ExifTags.Base.SubsecTimeOriginal)
    )
    try:
        return datetime.strptime(f"{stated}.{fraction[:6] or 0}", "%Y:%m:%d %H:%M:%S.%f")
    except ValueError:
        return None
