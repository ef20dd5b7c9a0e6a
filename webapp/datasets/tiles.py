"""A photo cut into tiles at halving sizes, so that the editor loads only what it shows.

Tiles are in the stored frame. static/photo/tiles.ts puts them together.
"""

import math
from pathlib import Path

from django.http import Http404, HttpResponse
from filelock import FileLock

from webapp.datasets import blobs, pictures
from webapp.datasets.models import Blob

SIDE = 1024


def tile(photo: Blob, level: int, column: int, row: int) -> HttpResponse:
    """Level 0 is full size. A whole level is cut at once, since decoding is most of the work."""

    def key(column: int, row: int) -> str:
        return f"tile {photo.storage_name} {level} {column} {row}"

    def cut_level(scratch: Path) -> bytes:
        from pipelines.files.photos import open_photo
        from pipelines.preview.pictures import encode_jpeg

        blobs.fetch(photo, scratch / "photo")
        whole = open_photo(scratch / "photo", "photo")
        pixels = whole.read(math.ceil(max(whole.width, whole.height) / 2**level))
        tiles = {
            (left // SIDE, top // SIDE): pixels[top : top + SIDE, left : left + SIDE]
            for top in range(0, pixels.shape[0], SIDE)
            for left in range(0, pixels.shape[1], SIDE)
        }
        if (wanted := tiles.pop((column, row), None)) is None:
            raise Http404
        for place, part in tiles.items():
            (scratch / "tile").write_bytes(encode_jpeg(part))
            (scratch / "tile").replace(pictures.cached_path(key(*place)))
        return encode_jpeg(wanted)

    with FileLock(blobs.cache_path("locks", f"{photo.storage_name} {level}")):
        return pictures.cached_jpeg(key(column, row), cut_level)
