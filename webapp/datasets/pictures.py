"""Pictures that are drawn when they are first asked for.

The image libraries are imported late, to keep them out of the server's start.
"""

import threading
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

from django.http import Http404, HttpResponse

from pipelines.core.errors import InputError
from webapp.datasets import blobs
from webapp.datasets.downloads import KEEP_PRIVATELY
from webapp.datasets.models import Blob

# A page asks for dozens at once, and each may take a gigabyte to decode.
_drawing = threading.Semaphore(2)


class Size(StrEnum):
    THUMBNAIL = "thumbnail"
    LARGE = "large"
    # As large, but not turned upright: the viewer hangs it in the camera's own frame.
    STORED = "stored"


def picture(photo: Blob, size: Size, mask: Blob | None = None) -> HttpResponse:
    def draw(folder: Path) -> bytes:
        from pipelines.files.photos import open_photo
        from pipelines.preview.pictures import encode_jpeg, photo_picture

        blobs.fetch(photo, folder / "photo")
        if mask:
            blobs.fetch(mask, folder / "mask")
        drawn = photo_picture(
            open_photo(folder / "photo", "photo"),
            480 if size == Size.THUMBNAIL else 1800,
            upright=size != Size.STORED,
            mask_file=folder / "mask" if mask else None,
        )
        return encode_jpeg(drawn)

    return cached_jpeg(f"{size} {photo.storage_name} {mask}", draw)


def cached_path(key: str) -> Path:
    return blobs.cache_path("pictures", key)


def cached_jpeg(key: str, draw: Callable[[Path], bytes]) -> HttpResponse:
    """`draw` gets a scratch folder. `key` has to name all that the picture depends on."""
    path = cached_path(key)
    if not path.exists():
        with _drawing, TemporaryDirectory(dir=path.parent) as scratch:
            try:
                (staged := Path(scratch, "drawn")).write_bytes(draw(Path(scratch)))
            except InputError as error:
                raise Http404 from error
            staged.replace(path)
    headers = {"Cache-Control": KEEP_PRIVATELY}
    return HttpResponse(path.read_bytes(), content_type="image/jpeg", headers=headers)
