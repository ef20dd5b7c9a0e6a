"""A real `facetry serve` in a process of its own, for benchmarks and tests."""

import os
import re
import socket
import ssl
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self, TypeVar

import httpx

T = TypeVar("T")

FACETRY = [sys.executable, "-m", "webapp"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def wait_for(condition: Callable[[], T | None], patience: float = 120, pause: float = 0.03) -> T:
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {patience} s in vain.")
        time.sleep(pause)
    return value


class Server:
    def __init__(self, folder: Path, **environment: str) -> None:
        self.data, self.log = folder / "data", folder / "server.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | {"FACETRY_DATA": str(self.data)} | environment
        self.arguments = ["serve"]
        self.facetry = FACETRY
        self.tls: ssl.SSLContext | bool = True

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def start(self) -> None:
        self.process = self.launch([*self.facetry, *self.arguments, "--port", str(self.port)])
        with self.http() as http:
            wait_for(lambda: self._is_healthy(http), patience=300)

    def launch(self, command: Sequence[str], **environment: str) -> subprocess.Popen:
        with self.log.open("ab") as log:
            own = self.environment | environment
            return subprocess.Popen(command, env=own, stdout=log, stderr=log)

    def kill(self) -> None:
        """As a power cut would, with no chance to tidy up."""
        self.process.kill()
        self.process.wait()
        wait_for(lambda: not is_listening(self.port))

    def welcome_link(self) -> str:
        return re.findall(r"https?://\S+/welcome/\w+", self.log.read_text())[-1]

    def add_user(self, name: str, *options: str) -> list[str]:
        """The lines that `facetry adduser` prints. The last is a token."""
        command = [*self.facetry, "adduser", name, "--token", *options]
        return subprocess.check_output(command, env=self.environment, text=True).splitlines()

    def http(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, verify=self.tls, timeout=120)

    def api(self, token: str) -> httpx.Client:
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(
            base_url=f"{self.url}/api", headers=headers, verify=self.tls, timeout=120
        )

    def push_command(self, token: str, folder: Path, *options: str | Path) -> list[str]:
        server = ["--url", self.url, "--token", token]
        return [*FACETRY, "push", str(folder), *server, "--project", "Pushed", *map(str, options)]

    def _is_healthy(self, http: httpx.Client) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text())
        try:
            return http.get("/healthz").is_success
        except httpx.TransportError:
            return False
