"""A small photo with a known rectangle and a segment drawn on it."""

import io

from PIL import Image

from pipelines.core.progress import Progress
from tests.webapp.cast import work
from webapp.datasets import blobs, versions
from webapp.measure import drawings
from webapp.measure.schemas import DrawingIn

CORNERS = [[100, 50], [200, 50], [200, 150], [100, 150]]
DOOR = {"key": "door", "kind": "rectangle", "points": CORNERS, "width": "2", "height": "2,0"}
SILL = {"key": "sill", "kind": "segment", "name": "Sill", "points": [[50, 100], [250, 100]]}


def plain_photo(colour="grey"):
    Image.new("RGB", (300, 200), colour).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def marked_photo(project, author):
    files = {"front.jpg": blobs.store_bytes(project.pk, plain_photo())}
    photo_set = versions.receive_folder(project.pk, "house", files, Progress(), "photos")
    work()
    item = photo_set.items.select_related("dataset__current").get()
    drawings.save(item, author, DrawingIn(setup={"focal_px": 400}, marks=[DOOR, SILL]))
    return item
