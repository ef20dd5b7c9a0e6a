"""Reading a new version of a photo set, on a worker."""

from pipelines.capture.photo_sets import inspect_photos
from webapp.datasets import blobs
from webapp.datasets.models import DatasetVersion, Item
from webapp.tasks.attempt import Attempt


def ingest(attempt: Attempt) -> None:
    version = DatasetVersion.objects.get(task=attempt.task_id)
    with attempt.progress.stage("Reading the files"):
        root = blobs.lay_out(blobs.by_path(version.files.all()))
        found = inspect_photos(root)
    photos = {photo.path.relative_to(root).as_posix(): photo for photo in found.photos}
    if not (photos or found.videos):
        version.problem = found.lack.describe(root)
    faults = (fault.describe(root) for fault in found.faults)
    version.findings = {
        "photos": [vars(photo) | {"path": path} for path, photo in photos.items()],
        "videos": [video.relative_to(root).as_posix() for video in found.videos],
        "ignored": [
            {"path": file.relative_to(root).as_posix(), "reason": reason}
            for file, reason in found.ignored.items()
        ],
    }
    version.summary = {
        "photos": len(photos),
        "videos": len(found.videos),
        "warnings": [fault for fault in faults if fault != version.problem],
        "photos_alone": True,
        "cover": next(iter(photos), None),
    }
    items = (Item(dataset_id=version.dataset_id, kind=Item.Kind.PHOTO, path=p) for p in photos)
    with attempt.publishing():
        version.save()
        Item.objects.bulk_create(items, ignore_conflicts=True)
