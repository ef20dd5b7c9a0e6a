"""What deploy/compose.yaml describes, without its containers: the same commands and settings."""

import ssl
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from benchmarks.server import FACETRY, Server
from benchmarks.services import COMPOSE, DEPLOY, Postgres, Proxy, Redis


def read_settings(name: str) -> dict[str, str]:
    lines = (DEPLOY / name).read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))


class Deployment(Server):
    """The web server behind nginx, with PostgreSQL, Redis and workers.

    A worker is the name of its service in the Compose file, and perhaps more options. `web` has
    more options for the server.
    """

    def __init__(
        self,
        folder: Path,
        workers: Sequence[str] = ("cpu-worker", "gpu-worker"),
        web: str = "",
        **environment: str,
    ) -> None:
        super().__init__(folder, **read_settings("settings.env") | environment)
        self.arguments = [*COMPOSE["web"]["command"], *web.split(), "--host", "127.0.0.1"]
        self.postgres, self.redis, self.proxy = Postgres(), Redis(), Proxy(self.port)
        self.url = self.proxy.url
        self.workers: list[subprocess.Popen] = []
        self._first_workers = workers

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for service in (self.postgres, self.redis, self.proxy):
                stack.enter_context(service)
            self.tls = ssl.create_default_context(cafile=self.proxy.certificate)
            self.environment |= {
                "FACETRY_URL": self.url,
                "DATABASE_URL": self.postgres.url,
                "REDIS_URL": self.redis.url,
                "SSL_CERT_FILE": str(self.proxy.certificate),  # For `facetry push`.
            }
            stack.callback(self._stop_workers)
            for worker in self._first_workers:
                self.add_worker(worker)
            super().__enter__()
            stack.callback(super().__exit__)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def add_worker(self, worker: str, **environment: str) -> subprocess.Popen:
        service, *options = worker.split()
        command = [*FACETRY, *COMPOSE[service]["command"], *options]
        self.workers.append(self.launch(command, **environment))
        return self.workers[-1]

    def _stop_workers(self) -> None:
        for worker in self.workers:
            worker.terminate()
        for worker in self.workers:
            worker.wait()
