"""What the viewer and the gallery show of a result."""

from webapp.datasets import blobs
from webapp.datasets.api import file_at
from webapp.datasets.models import Blob, Preview
from webapp.runs.models import Run


def preview_labels(run: Run, preview: Preview) -> bytes:
    """A label for each of the preview's elements, followed by an uncertainty for each."""
    import numpy as np

    def load(blob: Blob) -> np.ndarray:
        with blobs.read(blob) as file:
            return np.load(file)

    sources = load(preview.sources)
    files = (file_at(run.files.all(), name) for name in ("labels.npy", "uncertainty.npy"))
    return b"".join(load(blob)[sources].tobytes() for blob in files)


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


def telling_photos(run: Run, count: int = 3) -> list[str]:
    """Paths of the photo that disagrees most, and of others from around the object."""
    photos = run.version.findings.get("photos", [])
    posed = [photo["path"] for photo in photos if photo["posed"]] or [p["path"] for p in photos]
    worst = [entry["path"] for entry in disagreeing_photos(run)[:1]]
    spread = [posed[index * len(posed) // count] for index in range(count)] if posed else []
    return list(dict.fromkeys(worst + spread))[:count]
