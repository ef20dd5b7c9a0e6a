"""Bringing a library's parts into line with a new version. Indexing follows in its own tasks."""

from django.db import transaction
from django.db.models import Exists, OuterRef

from pipelines.shapes.layout import FORMATS, folder_class, is_part
from webapp.datasets.models import Dataset, DatasetVersion
from webapp.shapes import indexing
from webapp.shapes.models import Part
from webapp.tasks.attempt import Attempt

_REPLACED = ["blob", "shape", "problem", "duplicate_of"]


def ingest(attempt: Attempt) -> None:
    version = DatasetVersion.objects.get(task=attempt.task_id)
    with attempt.progress.stage("Listing the parts"):
        paths = list(version.files.values_list("path", flat=True))
        ignored = [path for path in paths if not is_part(path)]
    if len(ignored) == len(paths):
        version.problem = f"There are no parts here. Add {FORMATS} files."
    reason = f"This is no {FORMATS} file."
    version.findings = {"ignored": [{"path": path, "reason": reason} for path in sorted(ignored)]}
    version.summary = {"parts": len(paths) - len(ignored), "warnings": []}
    with attempt.publishing():
        version.save()
        _follow(version)


@transaction.atomic
def _follow(version: DatasetVersion) -> None:
    """A part whose file is replaced keeps its class."""
    library = Dataset.objects.select_for_update(no_key=True).get(pk=version.dataset_id)
    if library.current_id != version.pk:
        return
    library.parts.exclude(Exists(version.files.filter(path=OuterRef("path")))).delete()
    unchanged = library.parts.filter(path=OuterRef("path"), blob=OuterRef("blob"))
    owners = {"project_id": library.project_id, "dataset": library}
    parts = [
        Part(**owners, path=path, blob_id=blob, class_name=folder_class(path))
        for path, blob in version.files.exclude(Exists(unchanged)).values_list("path", "blob")
        if is_part(path)
    ]
    Part.objects.bulk_create(
        parts, update_conflicts=True, update_fields=_REPLACED, unique_fields=["dataset", "path"]
    )
    indexing.start(library)
