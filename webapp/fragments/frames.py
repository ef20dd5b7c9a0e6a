"""Sizing one frame of a camera while the camera waits, and keeping one to be labelled."""

import pkgutil
from datetime import datetime

from django.db import transaction

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.fragments.spec import FragmentsSettings
from webapp.datasets import blobs, versions
from webapp.datasets.models import Blob, Dataset
from webapp.fragments import alarms, cameras
from webapp.fragments.models import Camera, Frame
from webapp.names import safe_name
from webapp.tasks import asking
from webapp.tasks.models import ACTIVE, Question

# Of one camera. Each holds a thread of the web server while it waits.
MOST_WAITING = 4


def is_backed_up(camera: Camera) -> bool:
    waiting = Question.objects.filter(arguments__camera_id=camera.pk, task__state__in=ACTIVE)
    return waiting.count() >= MOST_WAITING


def post(camera: Camera, content: bytes, taken: datetime) -> Frame:
    """The same picture with the same time is one frame, so a camera may safely post again."""
    if camera.in_bin:
        raise InputError(f"The camera “{camera}” is in the bin.", mend="Restore it.")
    photo = cameras.store_picture(camera.project_id, content)
    # A person's click goes ahead of a burst of frames.
    pk = asking.ask(
        size, urgent=False, camera_id=camera.pk, photo_id=photo.pk, taken=taken.isoformat()
    )
    return Frame.objects.get(pk=pk)


def size(camera_id: int, photo_id: int, taken: str) -> int:
    """Runs on the interactive worker, and returns the frame's id."""
    from pipelines.fragments.method import size_photo
    from pipelines.fragments.summary import summarise

    if (camera := Camera.objects.filter(pk=camera_id).first()) is None:
        raise InputError("This camera has just been removed.")
    photo = Blob.objects.get(pk=photo_id)
    same = camera.frames.filter(taken=taken, photo=photo)
    if earlier := same.first():
        return earlier.pk
    # By name, since the web application never imports torch.
    load_finder = pkgutil.resolve_name("pipelines.fragments.finding:load_finder")
    model = camera.model_in_use()
    sizing = FragmentsSettings.parse(camera.settings | {"method": camera.method})
    weights = blobs.lay_out({"model": model.blob}) / "model" if model else None
    with cameras.opened(photo) as header:
        finder = load_finder(sizing.method, weights, Progress())
        sized, (width, height) = size_photo(header, finder.find, sizing), header.upright_size
    sizes = summarise([sized.lumps], sizing)
    overlay = blobs.store_bytes(camera.project_id, sized.overlay)
    with transaction.atomic():
        # Another worker may have been sizing the same frame, posted again.
        Camera.objects.select_for_update(no_key=True).get(pk=camera.pk)
        if earlier := same.first():
            return earlier.pk
        frame = camera.frames.create(
            project_id=camera.project_id,
            taken=taken,
            width=width,
            height=height,
            method=finder.method,
            model=model,
            summary=sizes.model_dump(mode="json"),
            unit=sizes.unit,
            d50=sizes.d50.value if sizes.d50 else None,
            d80=sizes.d80.value if sizes.d80 else None,
            top_size=sizes.top_size.value if sizes.top_size else None,
            oversize=sizes.oversize,
            photo=photo,
            overlay=overlay,
            lumps=[lump.model_dump(mode="json") for lump in sized.lumps.records()],
        )
        if frame.oversize and camera.webhook:
            alarms.raise_alarm(frame)
    if camera.photo_id is None:
        cameras.draw_on(camera, photo)
    return frame.pk


def photo_of(frame: Frame) -> tuple[Blob, str]:
    """With a name for it."""
    from pipelines.files.photos import open_image

    if frame.photo is None:
        raise InputError("This frame's pictures are no longer kept.")
    with blobs.read(frame.photo) as file, open_image(file.read()) as image:
        suffix = "jpg" if image.format in ("JPEG", "MPO") else str(image.format).lower()
    return frame.photo, f"{frame.taken:%Y-%m-%d_%H-%M-%S}_{frame.pk}.{suffix}"


def keep(frame: Frame) -> Dataset:
    """Add its photo to the camera's own photo set, where it stays and can be labelled."""
    camera, (photo, name) = frame.camera, photo_of(frame)
    if camera.photo_set and not camera.photo_set.in_bin:
        return versions.add_files(camera.photo_set.pk, {name: photo})
    camera.photo_set = kept = versions.receive_folder(
        camera.project_id, safe_name(camera.name), {name: photo}, Progress(), Dataset.Kind.PHOTOS
    )
    camera.save(update_fields=["photo_set"])
    return kept
