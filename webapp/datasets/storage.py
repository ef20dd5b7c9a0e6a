"""Storage on a disk. `s3_storage` is its twin, and `blobs` is the only user of either."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import IO

from django.core.files.storage import FileSystemStorage


class DiskStorage(FileSystemStorage):
    def put(self, name: str, source: Path) -> None:
        """Whole or not at all, and safe from a power cut. The caller keeps its file."""
        target = self.local_file(name)
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _sync(source)
        try:
            target.hardlink_to(source)
        except FileExistsError:
            pass  # A name is its content's hash, so the other writer had the same bytes.
        except OSError:  # It is on another volume, or this one has no links.
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                _sync(copy := shutil.copyfile(source, Path(scratch, "copy")))
                copy.replace(target)
        target.chmod(0o400)
        _sync(target.parent)

    def local_file(self, name: str) -> Path:
        return Path(self.path(name))

    def stream(self, name: str) -> IO[bytes]:
        return self.open(name)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
