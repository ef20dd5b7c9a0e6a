"""Reading a new version once, on a worker, to record what it holds and prepare its preview."""

from os.path import commonpath
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.capture.capture import Capture
from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import Inventory, inspect_capture
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry
from pipelines.preview.packing import pack
from pipelines.preview.pictures import encode_jpeg
from pipelines.preview.proof import proof_picture
from pipelines.preview.reduction import reduce
from pipelines.projection.alignment import align, trusted
from webapp.datasets import blobs
from webapp.datasets.models import Blob, DatasetVersion, Item, Preview
from webapp.tasks.attempt import Attempt


def ingest(attempt: Attempt) -> None:
    version, progress = DatasetVersion.objects.get(task=attempt.task_id), attempt.progress
    choice = CaptureChoice(**version.choice)
    with progress.stage("Reading the files"):
        root = blobs.lay_out(blobs.by_path(version.files.all()))
        found = inspect_capture(root, choice)
    version.findings = _findings(found)
    try:
        if found.problem:
            raise found.problem
        if not found.photos_alone:
            _prepare(version, found.capture(), choice, root, attempt)
    except InputError as problem:
        version.problem = problem.describe(root)
    version.summary = found.summary() | {
        "warnings": [w for w in found.warnings + progress.warnings if w != version.problem],
        "photos_alone": found.photos_alone,
        "cover": next((photo["path"] for photo in version.findings["photos"]), None),
    }
    with attempt.publishing():
        if version.preview:
            version.preview.save()
        version.save()
        Item.objects.bulk_create(_items(version), ignore_conflicts=True)


def _prepare(
    version: DatasetVersion, capture: Capture, choice: CaptureChoice, root: Path, attempt: Attempt
) -> None:
    """Poses that do not fit are refused last, because the preview shows what is wrong with them."""
    misfit = None
    try:
        capture = align(capture, attempt.progress) if choice.check_poses else trusted(capture)
    except InputError as error:
        capture, misfit = trusted(capture), error
    with attempt.progress.stage("Preparing the preview"), attempt.scratch() as scratch:
        file = version.files.filter(path=version.geometry_path).first()
        version.preview, reduced = store_preview(
            version.project_id, capture, root, scratch, file.blob if file else None
        )
        (scratch / "proof").write_bytes(encode_jpeg(proof_picture(reduced, capture.views)))
        version.proof = blobs.store(version.project_id, scratch / "proof")
    if misfit:
        raise misfit


def store_preview(
    project_id: int, capture: Capture, root: Path, scratch: Path, file: Blob | None = None
) -> tuple[Preview, Geometry]:
    """A preview, for its owner to save on publishing, and the reduced geometry in it."""
    reduced, sources = reduce(capture.geometry)
    (scratch / "arrays").write_bytes(pack(reduced, capture.views, root))
    np.save(scratch / "sources.npy", sources.astype(np.uint32))
    arrays = blobs.store(project_id, scratch / "arrays")
    preview = Preview(
        project_id=project_id,
        arrays=arrays,
        geometry=file or arrays,
        sources=blobs.store(project_id, scratch / "sources.npy"),
    )
    return preview, reduced


def _findings(found: Inventory) -> dict[str, Any]:
    def inside(path: Path | str) -> str:
        return Path(path).relative_to(found.root).as_posix()

    posed = {view.photo.name for view in found.views}
    mask_folders = [mask.parent for mask in found.masks.values()]
    return {
        "photos": [
            vars(photo) | {"path": inside(photo.path), "posed": photo.name in posed}
            for photo in found.photos
        ],
        "format_title": found.format_title,
        "camera_files": found.camera_files,
        "geometry_files": found.geometry_files,
        "masks": len(found.masks),
        "mask_folder": inside(commonpath(mask_folders)) if mask_folders else None,
        "ignored": [{"path": path, "reason": reason} for path, reason in found.ignored.items()],
    }


def _items(version: DatasetVersion) -> list[Item]:
    paths = {
        Item.Kind.PHOTO: [photo["path"] for photo in version.findings["photos"]],
        Item.Kind.GEOMETRY: version.findings["geometry_files"],
    }
    return [
        Item(dataset_id=version.dataset_id, kind=kind, path=path)
        for kind in paths
        for path in paths[kind]
    ]
