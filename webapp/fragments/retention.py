"""Frames come by the ten thousand, so none is kept for ever."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from pipelines.core.errors import InputError
from webapp.datasets.blobs import QUERY_BATCH
from webapp.fragments import alarms
from webapp.fragments.models import Camera, Frame

# Of a frame with no oversize lump. One that has any keeps its pictures as long as its figures.
PICTURES_KEPT = timedelta(days=1)


def expire(**_: Any) -> None:
    now = timezone.now()
    for camera in Camera.objects.filter(in_bin=False):
        _remove(camera.frames.filter(received__lt=now - timedelta(days=camera.keep_days)))
    plain = Frame.objects.filter(oversize=0, received__lt=now - PICTURES_KEPT).exclude(photo=None)
    for batch in _batches(plain):
        batch.update(photo=None, overlay=None, lumps=[])
    alarms.forget_old_tries()


def set_in_bin(camera: Camera, in_bin: bool) -> Camera:
    camera.in_bin = in_bin
    camera.save(update_fields=["in_bin"])
    return camera


def erase(camera: Camera) -> None:
    if not camera.in_bin:
        raise InputError("Only what is in the bin can be erased.")
    _remove(camera.frames.all())
    Camera.objects.filter(pk=camera.pk).delete()


def _remove(frames: QuerySet[Frame]) -> None:
    for batch in _batches(frames):
        batch.only("pk").delete()


def _batches(frames: QuerySet[Frame]) -> Iterator[QuerySet[Frame]]:
    """Each so small that a posted frame never waits long for the database."""
    ids = list(frames.order_by().values_list("pk", flat=True))
    for start in range(0, len(ids), QUERY_BATCH):
        yield Frame.objects.filter(pk__in=ids[start : start + QUERY_BATCH])
