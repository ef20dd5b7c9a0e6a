"""Sending files by tus, leaving out what the server has."""

import base64
import hashlib
import socket
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import httpx

from pipelines.core.progress import Progress
from pipelines.core.result import file_sha256
from webapp.client.connection import Connection, RefusalError

CHUNK_BYTES = 8 * 2**20
# Where a proxy refuses a chunk as too large, chunks are halved down to this.
LEAST_CHUNK_BYTES = 2**18
PARALLEL_FILES = 4
CHECK_BATCH = 500
TUS = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}


@dataclass(eq=False)
class LocalFile:
    path: Path
    size: int
    # Changes whenever the file may have, without the cost of reading it.
    key: str
    sha256: str | None = None
    is_stored: bool = False
    location: str | None = None
    sent: int = 0
    knows_offset: bool = False

    @classmethod
    def at(cls, path: Path) -> "LocalFile":
        stat = path.stat()
        identity = (socket.gethostname(), path.resolve(), stat.st_mtime_ns, stat.st_ctime_ns)
        return cls(path, stat.st_size, hashlib.sha256(ascii(identity).encode()).hexdigest())


class Sender:
    def __init__(self, connection: Connection, project_id: int, progress: Progress) -> None:
        self._connection = connection
        self._uploads = f"/projects/{project_id}/uploads"
        self._progress = progress
        self._chunk_bytes = CHUNK_BYTES
        self._stopped = threading.Event()

    def send(self, files: Sequence[LocalFile]) -> list[LocalFile]:
        """Leave each file with its `sha256`, and return those that had to be sent."""
        with self._progress.stage("Comparing with the server"):
            unsure = self._check(files)
            for file in self._progress.each(unsure):
                file.sha256 = file_sha256(file.path)
            self._check(unsure)
        # The largest go first, so that none is left to travel alone at the end.
        new = sorted((file for file in files if not file.is_stored), key=lambda file: -file.size)
        total = sum(file.size for file in new)
        with self._progress.stage("Uploading"), ThreadPoolExecutor(PARALLEL_FILES) as pool:
            self._stopped.clear()
            try:
                for sending in [pool.submit(self._send_file, file) for file in new]:
                    while not _wait(sending):
                        self._progress.advance(sum(file.sent for file in new), total)
            finally:
                self._stopped.set()
        return new

    def _check(self, files: Sequence[LocalFile]) -> list[LocalFile]:
        """Note what the server has; return the files that only their hash can settle."""
        unsure = []
        for start in range(0, len(files), CHECK_BATCH):
            batch = files[start : start + CHECK_BATCH]
            offers = [{"key": f.key, "size": f.size, "sha256": f.sha256} for f in batch]
            answers = self._connection.call(
                "POST", f"{self._uploads}/check", json={"files": offers}
            )
            for file, answer in zip(batch, answers, strict=True):
                file.sha256, file.location = answer["sha256"], answer["location"]
                file.is_stored = file.sha256 is not None
                if answer["worth_hashing"]:
                    unsure.append(file)
        return unsure

    def _send_file(self, file: LocalFile) -> None:
        while not (file.is_stored or self._stopped.is_set()):
            self._connection.persist(lambda: self._step(file))

    def _step(self, file: LocalFile) -> None:
        """One request. Unless it succeeds, the offset has to be asked for again."""
        knew_offset, file.knows_offset = file.knows_offset, False
        if self._stopped.is_set():
            return
        if file.location and not knew_offset:
            self._note(file, self._connection.http.head(file.location, headers=TUS))
        else:
            self._send_chunk(file)

    def _send_chunk(self, file: LocalFile) -> None:
        with file.path.open("rb") as stream:
            stream.seek(file.sent)
            chunk = stream.read(min(self._chunk_bytes, file.size - file.sent))
        if LocalFile.at(file.path).key != file.key:
            raise OSError(f"{file.path} changed while it was being sent. Push it again.")
        if file.location:
            method, url, headers = "PATCH", file.location, {"Upload-Offset": str(file.sent)}
        else:
            metadata = f"key {base64.b64encode(file.key.encode()).decode()}"
            method, url = "POST", f"/api{self._uploads}"
            headers = {"Upload-Length": str(file.size), "Upload-Metadata": metadata}
        try:
            http = self._connection.http
            self._note(file, http.request(method, url, content=chunk, headers=TUS | headers))
        except RefusalError as refusal:
            if refusal.status == 413 and len(chunk) > LEAST_CHUNK_BYTES:
                self._chunk_bytes = min(self._chunk_bytes, len(chunk) // 2)
            elif refusal.status != httpx.codes.CONFLICT:
                refusal.file = file.path
                raise

    @staticmethod
    def _note(file: LocalFile, response: httpx.Response) -> None:
        file.location = response.headers.get("Location", file.location)
        file.sent, file.knows_offset = int(response.headers["Upload-Offset"]), True
        file.sha256 = response.headers.get("Upload-Sha256")
        file.is_stored = file.sha256 is not None


def _wait(sending: Future[None]) -> bool:
    """Whether it has finished, after a moment's wait. Its failure is raised here."""
    if not wait([sending], timeout=0.2).done:
        return False
    sending.result()
    return True
