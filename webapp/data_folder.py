"""The folder that holds one installation's database, files and secret key."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def data_folder() -> Path:
    """The folder, made where it is missing so that only its owner can read it."""
    folder = Path(os.environ.get("FACETRY_DATA") or user_data_path("facetry")).resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
