"""Storage in an S3 bucket, with the same three methods as `storage.DiskStorage`."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from botocore import exceptions
from botocore.config import Config
from storages.backends import s3

from webapp.datasets.cache import cache_path
from webapp.tasks.troubles import StorageOutageError

_CLIENT = Config(
    connect_timeout=5,
    read_timeout=30,
    max_pool_connections=64,
    retries={"mode": "standard", "max_attempts": 3},
    # Many servers other than Amazon's refuse its newer checksums.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


@contextmanager
def _translating() -> Iterator[None]:
    try:
        yield
    except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
        raise StorageOutageError from error
    except exceptions.ClientError as error:
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        if status >= 500:
            raise StorageOutageError from error
        if status == 404:
            raise FileNotFoundError(str(error)) from error
        raise


class S3Storage(s3.S3Storage):
    def get_default_settings(self) -> dict[str, Any]:
        # By default, a file that is opened is held in memory however large it is.
        ours = {"client_config": _CLIENT, "max_memory_size": 16 * 2**20}
        return super().get_default_settings() | ours

    @cached_property
    def connection(self) -> Any:
        """One for all threads. Each of their own would take a tenth of a second to make."""
        return super().connection

    @_translating()
    def put(self, name: str, source: Path) -> None:
        with source.open("rb") as file:
            self.save(name, file)

    @_translating()
    def local_file(self, name: str) -> Path:
        """A copy in this host's cache, which layouts share by their links."""
        if not (path := cache_path("blobs", name)).exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                copy = Path(scratch, "copy")
                with closing(self.stream(name)) as source, copy.open("wb") as file:
                    shutil.copyfileobj(source, file)
                copy.replace(path)
        os.utime(path)
        return path

    @_translating()
    def stream(self, name: str) -> IO[bytes]:
        """The bytes as they arrive, where `open` would first fetch them all."""
        return self.bucket.Object(name).get()["Body"]

    exists = _translating()(s3.S3Storage.exists)
    size = _translating()(s3.S3Storage.size)
    listdir = _translating()(s3.S3Storage.listdir)
    delete = _translating()(s3.S3Storage.delete)

    @_translating()
    def _open(self, name: str, mode: str = "rb") -> Any:
        return super()._open(name, mode).open()
