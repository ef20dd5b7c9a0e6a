"""The index file: safetensors with each method's rows, by the SHA-256 of each part's file.

It knows no names and no classes, so parts can be moved, renamed and removed at no cost.
"""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from pipelines.core.errors import InputError

_MARK = {"facetry": "index of parts"}


def read_index(path: Path, name: str) -> dict[str, np.ndarray]:
    """SHA-256 -> row, of the rows called `name`. A file that is not there has none."""
    tensors = _tensors(path)
    hashes, rows = tensors.get(f"{name}/hashes", ()), tensors.get(f"{name}/rows", ())
    if len(hashes) != len(rows) or not np.isfinite(rows).all():
        raise _no_index(path)
    return {sha256.tobytes().hex(): row for sha256, row in zip(hashes, rows, strict=True)}


def write_index(path: Path, name: str, rows: Mapping[str, np.ndarray]) -> None:
    """Replace the rows called `name`, and keep those of other methods. All or nothing."""
    tensors: dict[str, np.ndarray] = {
        **_tensors(path),
        f"{name}/hashes": np.frombuffer(bytes.fromhex("".join(rows)), np.uint8).reshape(-1, 32),
        f"{name}/rows": np.array(list(rows.values()), np.float32),
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".index-") as folder:
            save_file(tensors, staged := Path(folder, "index"), _MARK)
            staged.replace(path)
    except (OSError, SafetensorError) as error:
        cause = f"The index cannot be written ({getattr(error, 'strerror', error)})."
        raise InputError(cause, file=path, mend="Give --index another place.") from error


def _tensors(path: Path) -> dict[str, np.ndarray]:
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return {}
    try:
        with safe_open(path, "numpy") as file:
            if file.metadata() != _MARK:
                raise _no_index(path)
            return {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise _no_index(path) from error


def _no_index(path: Path) -> InputError:
    return InputError(
        "This is not an index of parts, or it is damaged.",
        file=path,
        mend="Give --index a new file's name.",
    )
