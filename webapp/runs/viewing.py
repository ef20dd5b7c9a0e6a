"""What the viewer and the gallery show of a result."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpResponse
from django.urls import reverse

from webapp.datasets import blobs, pictures
from webapp.datasets.api import file_at
from webapp.datasets.models import Blob, Preview
from webapp.runs.models import Run

if TYPE_CHECKING:
    import numpy as np


def for_viewer(run: Run) -> dict[str, Any]:
    """What a result's page hands to its script."""
    return {
        "run": run.pk,
        "capture": run.dataset_id,
        "preview": reverse("api:preview_arrays", args=[run.preview.pk]) if run.preview else None,
        "up": run.result.get("up"),
        "settings": run.settings,
    }


def preview_labels(run: Run) -> bytes:
    """A label for each of the preview's elements, then an uncertainty where the run gives one."""
    arrays = run.files.filter(path__in=["labels.npy", "uncertainty.npy"]).order_by("path")
    if not arrays:
        raise Http404
    return b"".join(_on_preview(run, array.path).tobytes() for array in arrays)


def portrait(run: Run) -> HttpResponse:
    arrays = _preview(run).arrays

    def draw(_: Path) -> bytes:
        import numpy as np
        from safetensors.numpy import load

        from pipelines.preview.pictures import encode_jpeg
        from pipelines.preview.portrait import portrait

        labels = _on_preview(run, "labels.npy")
        with blobs.read(arrays) as file:
            return encode_jpeg(portrait(load(file.read()), labels, np.array(run.result["up"])))

    return pictures.cached_jpeg(
        f"portrait {arrays.storage_name} {run.pk} {run.task.finished}", draw
    )


def mask_of(run: Run, photo_path: str) -> Blob | None:
    from pipelines.files.masks import mask_names

    names = {photo["path"]: photo["name"] for photo in run.version.findings.get("photos", [])}
    if photo_path not in names:
        return None
    entry = run.files.filter(path=f"masks/{mask_names(names.values())[names[photo_path]]}").first()
    return entry.blob if entry else None


def disagreeing_photos(run: Run) -> list[dict]:
    """The result's list, worst first, with each photo's path."""
    paths = {photo["name"]: photo["path"] for photo in run.version.findings.get("photos", [])}
    listed = run.result.get("disagreeing_photos", [])
    return [entry | {"path": paths[entry["photo"]]} for entry in listed if entry["photo"] in paths]


def _preview(run: Run) -> Preview:
    if run.preview is None:
        raise Http404
    return run.preview


def _on_preview(run: Run, name: str) -> "np.ndarray":
    """One of the run's arrays, at the preview's elements."""
    import numpy as np

    with (
        blobs.read(file_at(run.files.all(), name)) as values,
        blobs.read(_preview(run).sources) as sources,
    ):
        return np.load(values)[np.load(sources)]
