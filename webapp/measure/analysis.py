"""What is found in a photo once, and then kept in the cache: its lines, corners and markers.

Import this late, to keep the image libraries out of the server's start.
"""

import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file, save_file

from pipelines import __version__
from pipelines.files.photos import Photo, open_photo
from pipelines.measure.corners import find_corners
from pipelines.measure.geometry.lines import Lines, find_lines
from pipelines.measure.markers import find_markers
from pipelines.measure.upright import Upright
from webapp.datasets import blobs
from webapp.datasets.models import Blob

Arrays = dict[str, np.ndarray]


def photo_of(blob: Blob) -> Photo:
    return open_photo(_path(blob), "photo")


def lines_of(blob: Blob) -> Lines:
    return Lines(**_cached("lines", blob, lambda photo: vars(find_lines(photo))))


def hints_of(blob: Blob) -> Arrays:
    """`corners` (N, 2); and the markers' `ids` (M,) and `squares` (M, 4, 2)."""

    def find(photo: Upright) -> Arrays:
        markers = find_markers(photo)
        ids, squares = [m.id for m in markers], [m.corners for m in markers]
        return {"corners": find_corners(photo), "ids": np.array(ids), "squares": np.array(squares)}

    return _cached("hints", blob, find)


def proposals(photo_id: int, model_id: int) -> list[dict[str, Any]]:
    """This runs on the interactive worker. Both ids are of blobs."""
    # By name, since the web application never imports torch.
    propose = pkgutil.resolve_name("pipelines.measure.proposals:propose")
    photo, model = (Blob.objects.get(pk=pk) for pk in (photo_id, model_id))
    return [
        {"name": found.name, "corners": found.corners.tolist(), "ends": found.ends.tolist()}
        for found in propose(Upright.read(photo_of(photo)), _path(model))
    ]


def _path(blob: Blob) -> Path:
    return blobs.lay_out({"file": blob}) / "file"


def _cached(kind: str, blob: Blob, find: Callable[[Upright], Arrays]) -> Arrays:
    key = f"{kind} {blob.storage_name} {__version__}"
    path = blobs.cache_path("analyses", key)
    with FileLock(blobs.cache_path("locks", key)):
        if not path.exists():
            found = find(Upright.read(photo_of(blob)))
            staged = path.with_suffix(".part")
            save_file({name: np.ascontiguousarray(a) for name, a in found.items()}, staged)
            staged.replace(path)
    return load_file(path)
