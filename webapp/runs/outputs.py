"""A run's files, as people download them."""

from collections import defaultdict
from enum import StrEnum
from pathlib import PurePosixPath

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase

from pipelines.core.result import RESULT_FILE
from webapp.datasets import downloads
from webapp.datasets.blobs import Files, by_path
from webapp.datasets.models import Blob
from webapp.names import safe_name
from webapp.runs.models import Run, RunFile


class Bundle(StrEnum):
    OBJECT = "object"
    MASKS = "masks"
    LABELS = "labels"
    # All but result.json: what an export made.
    EXPORT = "export"
    EVERYTHING = "everything"


def bundle_files(run: Run, bundle: Bundle) -> Files:
    files = run.files.all()
    if bundle == Bundle.EXPORT:
        files = files.exclude(path=RESULT_FILE)
    elif bundle != Bundle.EVERYTHING:
        files = files.filter(path__startswith=bundle.value)
    return by_path(files)


def download_bundle(run: Run, bundle: Bundle) -> HttpResponseBase:
    """One file as it is, or several as a ZIP, named after the capture."""
    files, capture = bundle_files(run, bundle), safe_name(run.dataset.name)
    if not files:
        raise Http404
    if len(files) > 1:
        return downloads.download_zip(files, f"{capture}-{bundle}")
    [(path, blob)] = files.items()
    return downloads.download(blob, f"{capture}-{PurePosixPath(path).name}")


def download_objects(runs: QuerySet[Run], title: str) -> HttpResponseBase:
    """The objects named after their captures, and a list that `sha256sum --check` reads."""
    files: dict[str, Blob] = {}
    taken, objects = {"sha256sums"}, defaultdict[int, Files](dict)
    written = RunFile.objects.filter(run__in=runs, path__startswith=Bundle.OBJECT.value)
    for file in written.select_related("blob").order_by("path"):
        objects[file.run_id][file.path] = file.blob
    for run in runs:
        name = safe_name(run.dataset.name)
        while name.casefold() in taken:
            name = f"{name} ({run.dataset_id})"
        taken.add(name.casefold())
        parts = objects[run.pk]
        for path, blob in parts.items():
            # An OBJ refers to its materials by name, so those keep theirs, in a folder.
            files[f"{name}/{path}" if len(parts) > 1 else name + PurePosixPath(path).suffix] = blob
    sums = "".join(f"{blob.sha256}  {path}\n" for path, blob in files.items())
    return downloads.download_zip({**files, "SHA256SUMS": sums.encode()}, safe_name(title))
