"""What the viewer and the gallery show of a result."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpResponse
from django.urls import reverse

from webapp.datasets import blobs, pictures
from webapp.datasets.api import file_at
from webapp.datasets.models import Blob, DatasetVersion, Preview
from webapp.projects.classes import COLOURS
from webapp.projects.models import LabelClass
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


def class_colours(project_id: int, names: Sequence[str]) -> dict[int, str]:
    """Value -> "#rrggbb" for `names` by value, less the background: the project's own, by name."""
    own = LabelClass.objects.filter(project_id=project_id).values_list("name", "colour")
    known = {name.casefold(): colour for name, colour in own}
    return {
        value: known.get(name.casefold(), COLOURS[(value - 1) % len(COLOURS)])
        for value, name in enumerate(names)
        if value
    }


def picture(run: Run, size: pictures.Size, path: str) -> HttpResponse:
    """A photo under the run's mask: an object's as a spotlight, and classes in their colours."""
    mask = mask_of(run, path)
    if not (mask and "classes" in run.result):
        return pictures.picture(file_at(run.version.files.all(), path), size, mask)

    def labels(folder: Path) -> "np.ndarray":
        import numpy as np

        from pipelines.files.photos import open_image

        blobs.fetch(mask, folder / "mask")
        with open_image(folder / "mask") as image:
            return np.asarray(image)

    palette = class_colours(run.project_id, run.result["classes"])
    return tinted_picture(run.version, path, size, palette, str(mask), labels)


def tinted_picture(
    version: DatasetVersion,
    path: str,
    size: pictures.Size,
    palette: Mapping[Any, str],
    key: str,
    labels: Callable[[Path], "np.ndarray"],
) -> HttpResponse:
    """A photo under `labels` in its stored frame, which `key` names. They get a scratch folder."""
    photo = file_at(version.files.all(), path)
    plain = pictures.picture(photo, size).content

    def draw(folder: Path) -> bytes:
        import numpy as np

        from pipelines.files.photos import open_image, turn_upright
        from pipelines.preview.pictures import encode_jpeg, tinted

        orientation = 1 if size == pictures.Size.STORED else version.photos[path]["orientation"]
        turned = np.ascontiguousarray(turn_upright(labels(folder), orientation))
        with open_image(plain) as image:
            return encode_jpeg(tinted(np.asarray(image), turned, palette))

    return pictures.cached_jpeg(f"tinted {size} {photo.storage_name} {key} {palette}", draw)


def portrait(run: Run) -> HttpResponse:
    arrays = _preview(run).arrays
    palette = (
        class_colours(run.project_id, run.result["classes"]) if "classes" in run.result else {}
    )

    def draw(_: Path) -> bytes:
        import numpy as np
        from safetensors.numpy import load

        from pipelines.preview.pictures import colour_table, encode_jpeg
        from pipelines.preview.portrait import portrait

        labels = _on_preview(run, "labels.npy")
        colours = colour_table(palette)[labels] if palette else None
        with blobs.read(arrays) as file:
            preview = load(file.read())
        return encode_jpeg(portrait(preview, labels, np.array(run.result["up"]), colours))

    key = f"portrait {arrays.storage_name} {run.pk} {run.task.finished} {palette}"
    return pictures.cached_jpeg(key, draw)


def mask_of(run: Run, photo_path: str) -> Blob | None:
    from pipelines.files.masks import mask_names

    names = {path: photo["name"] for path, photo in run.version.photos.items()}
    if photo_path not in names:
        return None
    entry = run.files.filter(path=f"masks/{mask_names(names.values())[names[photo_path]]}").first()
    return entry.blob if entry else None


def disagreeing_photos(run: Run) -> list[dict]:
    """The result's list, worst first, with each photo's path."""
    paths = {photo["name"]: path for path, photo in run.version.photos.items()}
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
