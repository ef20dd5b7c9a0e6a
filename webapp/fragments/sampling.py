"""Turning a photo set's videos into photos of it, which can be labelled."""

from django.db import transaction

from pipelines.core.errors import InputError
from pipelines.files.videos import live_clips, write_frames
from webapp.datasets import blobs, versions
from webapp.datasets.blobs import Files
from webapp.datasets.models import Dataset
from webapp.fragments.models import Sampling
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane
from webapp.tasks.queue import enqueue

# More takes minutes to decode, for which uploads should not wait.
_MOST_QUICK_BYTES = 50 * 2**20


@transaction.atomic
def start(photo_set: Dataset, rate: float) -> Sampling:
    if not (videos := _videos(photo_set)):
        raise InputError("There is no video here.", mend="Add one, and wait until it is read.")
    is_quick = sum(blob.size for blob in videos.values()) <= _MOST_QUICK_BYTES
    task = enqueue(f"{__name__}:perform", Lane.SHORT if is_quick else Lane.LONG)
    return photo_set.samplings.create(project_id=photo_set.project_id, rate=rate, task=task)


def perform(attempt: Attempt) -> None:
    """Frames that were taken before stay, with their labels."""
    sampling, progress = Sampling.objects.get(task=attempt.task_id), attempt.progress
    photo_set, videos = sampling.dataset, _videos(sampling.dataset)
    root = blobs.lay_out(videos)
    with attempt.scratch() as scratch:
        for path in videos:
            with progress.stage(f"Taking frames from {path}"):
                try:
                    write_frames(root / path, path, sampling.rate, scratch, progress)
                except InputError as error:
                    progress.warn(error.describe(root))
        with progress.stage("Saving the frames"):
            frames = blobs.store_folder(sampling.project_id, scratch)
    if not frames:
        raise InputError(" ".join(progress.warnings))
    sampling.warnings = progress.warnings
    with attempt.publishing():
        sampling.save(update_fields=["warnings"])
        # Within a folder of the set's own name, files keep their paths whatever those are.
        versions.add_files(photo_set.pk, {f"{photo_set.source}/{p}": b for p, b in frames.items()})


def _videos(photo_set: Dataset) -> Files:
    version = photo_set.version
    videos = set(version.findings.get("videos", []))
    return blobs.by_path(version.files.filter(path__in=videos - live_clips(videos, version.photos)))
