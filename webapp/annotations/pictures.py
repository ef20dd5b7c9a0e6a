"""A small picture of a photo with a revision's labels over it."""

from pathlib import Path

from django.http import HttpResponse

from webapp.annotations import revisions
from webapp.annotations.models import LabelRevision
from webapp.datasets import blobs, pictures
from webapp.projects import classes

_LONGEST_SIDE = 480
_OPACITY = 0.5


def labelled_thumbnail(revision: LabelRevision) -> HttpResponse:
    colours = classes.colours(revision.project)

    def draw(scratch: Path) -> bytes:
        import numpy as np

        from pipelines.files.photos import open_photo, turn_upright
        from pipelines.preview.pictures import encode_jpeg

        blobs.fetch(revision.drawn_on, scratch / "photo")
        photo = open_photo(scratch / "photo", "photo")
        picture = photo.read(_LONGEST_SIDE)
        values = revisions.read(revision).reduced(picture.shape[:2])
        table = np.zeros((256, 3))
        table[list(colours)] = [list(bytes.fromhex(colour[1:])) for colour in colours.values()]
        cover = _OPACITY * (values > 0)[..., None]
        tinted = (picture * (1 - cover) + table[values] * cover).astype(np.uint8)
        return encode_jpeg(turn_upright(tinted, photo.orientation))

    key = f"labelled {revision.drawn_on.storage_name} {revision.blob} {colours}"
    return pictures.cached_jpeg(key, draw)
