"""A 5 GB capture through `facetry push`, beside a plain HTTP copy of the same files."""

import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import psutil

from benchmarks.server import Server, free_port, is_listening, seconds, wait_for

# A day's photos, and one large mesh.
FILE_MEGABYTES = [20] * 200 + [1000]


def upload(scratch: Path, _: Path) -> None:
    (source := scratch / "capture").mkdir()
    random = np.random.default_rng(0)
    for number, megabytes in enumerate(FILE_MEGABYTES):
        (source / f"{number}.bin").write_bytes(random.bytes(10**6) * megabytes)
    os.sync()
    total = sum(FILE_MEGABYTES)
    plain = {flush: _plain_copy(source, scratch / "copy", flush) for flush in (False, True)}
    print(f"plain HTTP copy: {total / plain[False]:.0f} MB/s into the page cache,", end=" ")
    print(f"{total / plain[True]:.0f} MB/s onto the disk")
    with Server(scratch) as server:
        command = server.push_command(server.add_user("bench")[-1], source)
        peak = _PeakMemory(server.process.pid)
        pushed = seconds(partial(subprocess.run, command, check=True, capture_output=True))
        print(f"facetry push: {total / pushed:.0f} MB/s onto the disk,", end=" ")
        print(f"{plain[False] / pushed:.2f} and {plain[True] / pushed:.2f} times those")
        print(f"the web process's memory: {peak.first:.0f} MB before, {peak.most:.0f} MB at most")


def _plain_copy(source: Path, target: Path, flush: bool) -> float:
    port = free_port()
    command = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", str(source), str(port)]

    def copy() -> None:
        for file in source.iterdir():
            url = f"http://127.0.0.1:{port}/{file.name}"
            with urlopen(url) as response, (target / file.name).open("wb") as out:
                shutil.copyfileobj(response, out, 2**20)
                if flush:
                    os.fsync(out.fileno())

    target.mkdir()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as plain:
        try:
            wait_for(partial(is_listening, port))
            return seconds(copy)
        finally:
            plain.terminate()
            shutil.rmtree(target)
            os.sync()


class _PeakMemory:
    """Of the process that serves, in megabytes."""

    def __init__(self, supervisor: int) -> None:
        self._web = next(
            child for child in psutil.Process(supervisor).children() if child.children()
        )
        self.first = self.most = self._web.memory_info().rss / 1e6
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while not psutil.wait_procs([self._web], timeout=0.1)[0]:
            self.most = max(self.most, self._web.memory_info().rss / 1e6)
