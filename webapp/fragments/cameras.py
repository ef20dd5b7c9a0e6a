"""Making and changing cameras."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction

from pipelines.core.errors import InputError
from pipelines.fragments.spec import FRAGMENTS
from webapp.datasets import blobs
from webapp.datasets.models import Blob
from webapp.fragments.models import Camera
from webapp.projects.models import Right

if TYPE_CHECKING:
    from pipelines.files.photos import Photo

MOST_PICTURE_BYTES = 64 * 2**20


def save(camera: Camera, keep_days: int) -> Camera:
    """For a camera from the access check. A camera's own token must not erase its history."""
    if camera.pk and keep_days < camera.keep_days and Right.ADMINISTER not in camera.project.rights:
        raise PermissionDenied("Only an owner may shorten how long frames are kept.")
    camera.keep_days = keep_days
    if camera.model and camera.model.job != FRAGMENTS.name:
        raise InputError(f"{camera.model} is not a model for fragments.")
    if camera.model and camera.method not in ("auto", camera.model.method):
        raise InputError("A model brings its own method.", mend="Give one or the other.")
    if not camera.model and camera.method in (trainer.method for trainer in FRAGMENTS.trainers):
        raise InputError(f"“{camera.method}” needs a trained model.", mend="Choose one.")
    try:
        with transaction.atomic():
            camera.save()
    except IntegrityError as error:
        raise InputError(f"Another camera is called “{camera.name}”.") from error
    return camera


def store_picture(project_id: int, content: bytes) -> Blob:
    """Only the header is checked here."""
    from pipelines.files.photos import open_image

    if len(content) > MOST_PICTURE_BYTES:
        limit = f"{MOST_PICTURE_BYTES >> 20} MiB"
        raise InputError(f"This picture is larger than the limit of {limit}.", mend="Send a JPEG.")
    try:
        with open_image(content):
            pass
    except InputError as error:
        raise InputError(error.cause, mend="Send the bytes of one JPEG or PNG file.") from error
    return blobs.store_bytes(project_id, content)


def draw_on(camera: Camera, photo: Blob) -> None:
    """Show this photo when the camera is set up. Its settings stay as they are."""
    with opened(photo) as header:
        camera.photo, (camera.photo_width, camera.photo_height) = photo, header.upright_size
    camera.save(update_fields=["photo", "photo_width", "photo_height"])


@contextmanager
def opened(photo: Blob) -> Iterator["Photo"]:
    """Not by way of the cache, where a frame would outlast its retention."""
    from pipelines.files.photos import open_photo

    with TemporaryDirectory() as folder:
        blobs.fetch(photo, path := Path(folder, "photo"))
        try:
            yield open_photo(path, path.name)
        except InputError as error:
            raise InputError(error.describe(path)) from error
