"""Working out shapes from stored files. These functions run on workers."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from webapp.datasets import blobs
from webapp.datasets.blobs import QUERY_BATCH, Files
from webapp.datasets.cache import cache_folder
from webapp.datasets.models import Blob
from webapp.shapes.models import Shape

if TYPE_CHECKING:
    from pipelines.shapes.describing import Described

ROW_TYPE = np.dtype("<f4")


def shapes_of(files: Files, progress: Progress) -> Iterator[tuple[str, Shape | InputError]]:
    """Each path with its shape, or with why it has none. Only new content is encoded."""
    from pipelines.shapes.describing import Describer

    describer, entries = Describer(progress), list(files.items())
    for start in range(0, len(entries), QUERY_BATCH):
        batch = entries[start : start + QUERY_BATCH]
        stored = Shape.objects.filter(blob__in=[blob for _, blob in batch]).only("blob")
        known = {shape.blob_id: shape for shape in stored}
        with TemporaryDirectory(dir=cache_folder("incoming")) as folder:
            new = (_fetch(path, blob, folder) for path, blob in batch if blob.pk not in known)
            described = describer.describe(new)
            for done, (path, blob) in enumerate(batch, start):
                progress.advance(done, len(entries))
                if blob.pk in known:
                    yield path, known[blob.pk]
                elif isinstance(one := next(described), InputError):
                    yield path, InputError(one.cause, mend=one.mend)
                else:
                    yield path, _store(path, blob, one)


def describe(path: str, blob_id: int) -> int:
    """The id of a file's shape."""
    [(_, shape)] = shapes_of({path: Blob.objects.get(pk=blob_id)}, Progress())
    if isinstance(shape, InputError):
        raise InputError(shape.cause, file=path, mend=shape.mend)
    return shape.pk


def make_mesh(shape_id: int) -> None:
    from pipelines.shapes.part import read_part
    from pipelines.shapes.views import mesh_file

    shape = Shape.objects.select_related("blob").get(pk=shape_id)
    with TemporaryDirectory(dir=cache_folder("incoming")) as folder:
        part = read_part(_fetch(f"part{shape.suffix}", shape.blob, folder))
    shape.mesh = blobs.store_bytes(shape.project_id, mesh_file(part))
    shape.save(update_fields=["mesh"])


def _fetch(path: str, blob: Blob, folder: str) -> Path:
    file = Path(folder, f"{blob.pk}{_suffix(path)}")
    if not file.exists():
        blobs.fetch(blob, file)
    return file


def _store(path: str, blob: Blob, described: "Described") -> Shape:
    from pipelines.shapes.views import picture

    length, width, height = described.part.size
    shape = {
        "project_id": blob.project_id,
        "suffix": _suffix(path),
        "row": described.row.astype(ROW_TYPE).tobytes(),
        "picture": picture(described.part),
    }
    sides = {"length": length, "width": width, "height": height}
    return Shape.objects.get_or_create(blob=blob, defaults=shape | sides)[0]


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
