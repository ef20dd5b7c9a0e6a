"""SAM's help with a photo. These functions run on the interactive worker."""

from pathlib import Path
from typing import Any

from webapp.annotations.schemas import LabelRuns
from webapp.datasets import blobs
from webapp.datasets.models import Blob


def prepare(blob_ids: list[int]) -> bool:
    """Whether the first photo is ready. The rest are prepared after it."""
    from pipelines.annotate import assist

    return assist.prepare([_path(pk) for pk in blob_ids])[0]


def outline(blob_id: int, **prompt: Any) -> dict[str, Any]:
    from pipelines.annotate import assist

    return LabelRuns.plain(assist.outline(_path(blob_id), **prompt))


def _path(blob_id: int) -> Path:
    return blobs.lay_out({"photo": Blob.objects.get(pk=blob_id)}) / "photo"
