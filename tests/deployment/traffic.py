"""An annotator and an uploader who keep at it through a fault, and remember what was promised."""

import base64
import hashlib
import itertools
import os
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from benchmarks.server import wait_for
from tests.deployment.driving import RECOVERY_SECONDS, WORK_SECONDS

TUS = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}
CHUNK_BYTES = 2**18
# The proxy's word for a server that is away, the server's for an outage, and a full disk.
PASSING = (502, 503, 507)


class Traffic:
    def __init__(self, site):
        self._site = site
        self.is_over = threading.Event()
        self.saves, self.files, self.refusals = {}, [], set()
        self._entry = site.get(f"/captures/{site.capture}/labels")["items"][1]
        self._history = f"/items/{self._entry['item_id']}/revisions"
        self._earlier = site.get(self._history)["count"]

    def keep_saving(self):
        parent = (self._entry["latest"] or {}).get("id")
        height, width = self._entry["shape"]
        for marked in itertools.count(self._earlier + 1):
            labels = {"lengths": [marked, height * width - marked], "classes": [1, 0]}
            body = {"parent": parent, "labels": {"shape": [height, width], **labels}}
            parent = self._insist("POST", self._history, json=body).raise_for_status().json()["id"]
            self.saves[parent] = marked
            if self.is_over.wait(0.02):
                return

    def keep_uploading(self):
        while not self.is_over.wait(0.02):
            content, key = os.urandom(3 * CHUNK_BYTES), base64.b64encode(uuid.uuid4().hex.encode())
            about = {"Upload-Length": str(len(content)), "Upload-Metadata": f"key {key.decode()}"}
            begun = self._insist("POST", f"/projects/{self._site.project}/uploads", TUS | about)
            path, answer, offset = begun.headers["Location"].removeprefix("/api"), begun, 0
            while "Upload-Sha256" not in answer.headers:
                chunk, place = (
                    content[offset : offset + CHUNK_BYTES],
                    {"Upload-Offset": str(offset)},
                )
                answer = self._insist("PATCH", path, TUS | place, content=chunk)
                if answer.status_code == httpx.codes.CONFLICT:  # More arrived than was answered.
                    answer = self._insist("HEAD", path, TUS)
                promised, offset = offset, int(answer.raise_for_status().headers["Upload-Offset"])
                assert offset >= promised
            assert answer.headers["Upload-Sha256"] == hashlib.sha256(content).hexdigest()
            self.files.append(answer.headers["Upload-Sha256"])

    def assert_nothing_is_lost(self):
        site = self._site
        assert site.get(self._history)["count"] == self._earlier + len(self.saves)
        for revision, marked in self.saves.items():
            assert site.get(f"/revisions/{revision}/labels")["lengths"][0] == marked
        offers = [{"key": "", "size": 3 * CHUNK_BYTES, "sha256": each} for each in self.files]
        known = site.api.post(f"/projects/{site.project}/uploads/check", json={"files": offers})
        assert [answer["sha256"] for answer in known.json()] == self.files
        for sha256 in self.files:
            [stored] = site.data.glob(f"blobs/*/*/{sha256}")
            assert hashlib.sha256(stored.read_bytes()).hexdigest() == sha256

    def _insist(self, method, path, headers=None, **body):
        deadline = time.monotonic() + WORK_SECONDS
        while time.monotonic() < deadline:
            try:
                response = self._site.api.request(method, path, headers=headers, **body)
                if response.status_code not in PASSING:
                    return response
                self.refusals.add(response.status_code)
            except httpx.TransportError:
                pass
            time.sleep(0.2)
        raise TimeoutError(path)


@contextmanager
def traffic(site):
    """Saves and uploads are under way before, during and after the block, and none is lost."""
    flow = Traffic(site)

    def wait_for_more():
        saves, files = len(flow.saves), len(flow.files)
        wait_for(
            lambda: (
                (len(flow.saves) > saves + 1 and len(flow.files) > files + 1)
                or any(each.done() for each in senders)
            ),
            RECOVERY_SECONDS,
        )

    with ThreadPoolExecutor() as pool:
        senders = [pool.submit(flow.keep_saving), pool.submit(flow.keep_uploading)]
        try:
            wait_for_more()
            yield flow
            wait_for_more()
        finally:
            flow.is_over.set()
    for sender in senders:
        sender.result()
    flow.assert_nothing_is_lost()
