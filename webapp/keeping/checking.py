"""Comparing the storage with the database. It is safe while the server runs."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from typing import IO, TypeVar

from django.core.files.storage import default_storage

from pipelines.core.progress import Progress
from webapp.datasets import blobs
from webapp.datasets.models import Blob, VersionFile
from webapp.keeping import freeing, graph
from webapp.tasks.troubles import StorageOutageError

T = TypeVar("T")

BLOCK_BYTES = 2**20
_STORAGE_NAME = re.compile(r"([1-9]\d{0,17})/([0-9a-f]{2})/(\2[0-9a-f]{62})")


class Fault(StrEnum):
    MISSING = "missing"
    DAMAGED = "damaged"


@dataclass(frozen=True)
class Findings:
    checked: int
    faults: dict[Blob, Fault]
    # The names of files that no row stands for.
    orphans: list[str]


def check(progress: Progress, *, quick: bool = False) -> Findings:
    """`quick` compares sizes, and reads no file."""
    with progress.stage("Listing the files"):
        names = set(freeing.stored_names())
        known = list(Blob.objects.order_by("pk"))
    with progress.stage("Checking the files"):
        found = for_each(known, _size_fault if quick else content_fault, progress)
        faults = {blob: fault for blob, fault in found if fault}
    # Files come and go meanwhile, so only what is still so is reported.
    now = {blob.storage_name for blob in Blob.objects.only("project", "sha256").iterator()}
    unknown = names - now - {blob.storage_name for blob in known}
    return Findings(
        len(known),
        {blob: fault for blob, fault in faults.items() if is_wanted(blob)},
        sorted(filter(default_storage.exists, unknown)),
    )


def for_each(
    found: list[Blob], action: Callable[[Blob], T], progress: Progress
) -> Iterator[tuple[Blob, T]]:
    with ThreadPoolExecutor(blobs.PARALLEL_FILES) as pool:
        # In batches, so that Ctrl+C need not wait for them all.
        outcomes = (each for batch in graph.batches(found, 200) for each in pool.map(action, batch))
        yield from zip(progress.each(found), outcomes, strict=True)


def is_wanted(blob: Blob) -> bool:
    """It may have been freed since it was listed."""
    return Blob.objects.filter(pk=blob.pk).exists()


def content_fault(blob: Blob, copy: IO[bytes] | None = None) -> Fault | None:
    return fault_in(lambda: blobs.stream(blob), blob, copy)


def fault_in(open_: Callable[[], IO[bytes]], blob: Blob, copy: IO[bytes] | None) -> Fault | None:
    """Whether a file holds the blob's bytes. They are written to `copy` as they are read."""
    digest = hashlib.sha256()
    try:
        file = open_()
    except FileNotFoundError:
        return Fault.MISSING
    with closing(file):
        while True:
            try:
                block = file.read(BLOCK_BYTES)
            except OSError as error:
                # A bad sector has an errno. A stalled connection to S3 has none.
                if error.errno is None:
                    raise StorageOutageError from error
                return Fault.DAMAGED
            if not block:
                return None if digest.hexdigest() == blob.sha256 else Fault.DAMAGED
            digest.update(block)
            if copy:
                copy.write(block)


def describe(blob: Blob) -> str:
    """What a file is, in the words of whoever might have another copy."""
    files = VersionFile.objects.filter(blob=blob).select_related("version__dataset")
    if file := files.last():
        return f"{file.path} of {file.version.dataset}, in {blob.project}"
    for key in freeing.naming_keys():
        if record := graph.everything_in(key.model).filter(**{key.name: blob}).first():
            return f"{key.model._meta.verbose_name} “{record}”, in {blob.project}"
    return f"an upload or an export, in {blob.project}"


def remove_orphans(names: Iterable[str]) -> int:
    """Only files that are named as Facetry names them. Others may be someone else's."""
    hashes = defaultdict(list)
    for match in filter(None, map(_STORAGE_NAME.fullmatch, names)):
        hashes[int(match[1])].append(match[3])
    return sum(freeing.remove_files(project, own) for project, own in hashes.items())


def _size_fault(blob: Blob) -> Fault | None:
    try:
        return None if default_storage.size(blob.storage_name) == blob.size else Fault.DAMAGED
    except FileNotFoundError:
        return Fault.MISSING
