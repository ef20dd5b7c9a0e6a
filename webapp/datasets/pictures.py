"""Pictures of stored photos, drawn when they are first asked for."""

import threading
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
    path = blobs.cache_path("pictures", f"{size} {photo.storage_name} {mask}")
    if not path.exists():
        with _drawing, TemporaryDirectory(dir=path.parent) as scratch:
            _draw(photo, size, mask, Path(scratch)).replace(path)
    headers = {"Cache-Control": KEEP_PRIVATELY}
    return HttpResponse(path.read_bytes(), content_type="image/jpeg", headers=headers)


def _draw(photo: Blob, size: Size, mask: Blob | None, folder: Path) -> Path:
    # Imported here, to keep the image libraries out of the server's start.
    from pipelines.files.photos import open_photo
    from pipelines.preview.pictures import encode_jpeg, photo_picture

    blobs.fetch(photo, folder / "photo")
    if mask:
        blobs.fetch(mask, folder / "mask")
    try:
        drawn = photo_picture(
            open_photo(folder / "photo", "photo"),
            480 if size == Size.THUMBNAIL else 1800,
            upright=size != Size.STORED,
            mask_file=folder / "mask" if mask else None,
        )
    except InputError as error:
        raise Http404 from error
    (folder / "picture").write_bytes(encode_jpeg(drawn))
    return folder / "picture"
