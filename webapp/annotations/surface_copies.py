"""The 3D editor's copy of a geometry. A worker makes it when it is first asked for."""

from django.db import transaction

from pipelines.capture.choice import CaptureChoice
from pipelines.core.errors import InputError
from webapp.annotations.models import SurfaceCopy
from webapp.datasets import blobs
from webapp.datasets.models import DatasetVersion
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane
from webapp.tasks.queue import enqueue


@transaction.atomic
def ask_for(version: DatasetVersion) -> SurfaceCopy:
    """The copy that is there or under way. Where there is none, or it failed, one is started."""
    if not (version.preview_id and version.geometry_path):
        raise InputError(version.problem or "This capture has no model that is ready to be shown.")
    DatasetVersion.objects.select_for_update(no_key=True).only("pk").get(pk=version.pk)
    copy = SurfaceCopy.objects.filter(version=version).select_related("task").first()
    if copy and (copy.task.is_active or copy.task.has_succeeded):
        return copy
    copy = copy or SurfaceCopy(project_id=version.project_id, version=version)
    copy.task = enqueue(f"{__name__}:make", Lane.SHORT, urgent=True)
    copy.save()
    return copy


def make(attempt: Attempt) -> None:
    from pipelines.capture.inventory import inspect_capture
    from pipelines.preview.editing import editing_copy

    copy = SurfaceCopy.objects.select_related("version__preview__arrays").get(task=attempt.task_id)
    version = copy.version
    assert version.preview is not None
    with attempt.progress.stage("Reading the model"):
        root = blobs.lay_out(blobs.by_path(version.files.all()))
        geometry = inspect_capture(root, CaptureChoice(**version.choice)).capture().geometry
    with attempt.progress.stage("Finding its creases"), attempt.scratch() as scratch:
        blobs.fetch(version.preview.arrays, scratch / "preview")
        made = editing_copy(geometry, scratch / "preview")
        copy.arrays = blobs.store_bytes(copy.project_id, made.arrays)
        copy.links = blobs.store_bytes(copy.project_id, made.links)
    with attempt.publishing():
        copy.save()
