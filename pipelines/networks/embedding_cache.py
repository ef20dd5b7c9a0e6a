"""Photo embeddings on disk, named by what went into them. The least recently used go first."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import numpy as np
import torch
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

LIMIT_BYTES = 1 << 30


class EmbeddingCache:
    """Several processes may share the folder. A cache that cannot be used only costs time."""

    def __init__(self, network: str, limit_bytes: int = LIMIT_BYTES) -> None:
        root = os.environ.get("FACETRY_CACHE") or user_cache_path("facetry")
        self.folder = Path(root).expanduser() / "embeddings"
        self.network = network
        self.limit_bytes = limit_bytes

    def get(self, picture: np.ndarray) -> dict[str, torch.Tensor] | None:
        path = self._path(picture)
        with suppress(OSError, SafetensorError):
            os.utime(path)
            return load_file(path)
        return None

    def put(self, picture: np.ndarray, embedding: dict[str, torch.Tensor]) -> None:
        with suppress(OSError, SafetensorError):
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = self.folder / uuid4().hex
            save_file(embedding, partial)
            partial.replace(self._path(picture))
            self._trim()

    def _path(self, picture: np.ndarray) -> Path:
        digest = hashlib.sha256(f"{self.network}{picture.shape}".encode() + picture.tobytes())
        return self.folder / f"{digest.hexdigest()}.safetensors"

    def _trim(self) -> None:
        room = self.limit_bytes
        for entry in sorted(os.scandir(self.folder), key=lambda entry: -entry.stat().st_mtime_ns):
            room -= entry.stat().st_size
            if room < 0:
                Path(entry).unlink()
