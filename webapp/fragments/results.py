"""Reading a finished run's sizes and pictures."""

from functools import lru_cache

from django.http import Http404, HttpRequest, HttpResponse

from pipelines.fragments.records import PHOTO_LIST, PHOTOS_FILE, PhotoSizes, oversize_lumps
from pipelines.fragments.spec import FRAGMENTS
from webapp.datasets import blobs
from webapp.datasets.api import file_at
from webapp.datasets.downloads import KEEP_PRIVATELY
from webapp.datasets.models import Blob
from webapp.projects.access import get_record
from webapp.runs.models import Run


def get_run(request: HttpRequest, run_id: int) -> Run:
    runs = Run.objects.filter(job=FRAGMENTS.name).select_related("task", "dataset", "model")
    return get_record(request, runs.defer("model__card"), run_id)


def photos_of(run: Run) -> list[PhotoSizes]:
    listing = file_at(run.files.all(), PHOTOS_FILE)
    return _read_photos(listing, listing.sha256)


def photo_at(run: Run, place: int) -> PhotoSizes:
    if place >= len(photos := photos_of(run)):
        raise Http404
    return photos[place]


def oversize_of(run: Run) -> list[dict]:
    """The longest first."""
    photos = photos_of(run)
    return [
        {"place": n, "rank": rank, "photo": photos[n].photo, "lump": photos[n].oversize[rank]}
        for n, rank in oversize_lumps(photos)
    ]


def close_up(overlay: Blob, photo_size: tuple[int, int], box: tuple[int, ...]) -> HttpResponse:
    from pipelines.fragments import overlay as drawing

    with blobs.read(overlay) as file:
        jpeg = drawing.close_up(file.read(), photo_size, box)
    return HttpResponse(jpeg, content_type="image/jpeg", headers={"Cache-Control": KEEP_PRIVATELY})


@lru_cache(2)
def _read_photos(listing: Blob, sha256: str) -> list[PhotoSizes]:
    """Every picture on a result's page asks for these. A blob's id alone may be used again."""
    with blobs.read(listing) as file:
        return PHOTO_LIST.validate_json(file.read())
