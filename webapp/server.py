"""The commands that work on an installation: `serve`, `worker` and `adduser`."""

import ipaddress
import multiprocessing
import os
import shutil
import signal
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from filelock import FileLock, Timeout

from pipelines.core.errors import InputError
from webapp.data_folder import data_folder

# Threads are made on demand, and each keeps a connection to the database. An upload over a dead
# connection holds one.
THREADS_IN_ALL = 64
LEAST_THREADS_EACH = 8
# Where prometheus_client gathers the counts of several processes.
METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"


def serve(host: str, port: int, processes: int, data: Path | None) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    is_alone = not os.environ.get("REDIS_URL")
    if processes < 1 or (processes > 1 and is_alone):
        raise InputError("--processes is 1, or more where REDIS_URL names a queue for them.")
    _check_address(host, port)
    folder = set_up(data)
    # Without Redis, a server takes it that no other is working.
    lock = FileLock(folder / "serve.lock")
    try:
        if is_alone:
            lock.acquire(timeout=0)
    except Timeout as error:
        raise InputError("Facetry is already serving this folder.", file=folder) from error

    from django.conf import settings
    from django.db import connections

    from webapp.migrating import migrate
    from webapp.projects.people import owner_welcome_path
    from webapp.tasks import worker

    migrate()
    address = settings.PUBLIC_URL or f"http://{host}:{port}"
    print(f"Facetry is at {address}, and keeps its data in {folder}", flush=True)
    if welcome := owner_welcome_path():
        print(f"Make the first account with this one-time link:\n{address}{welcome}", flush=True)
    connections.close_all()
    server = Granian(
        f"{__name__}:application_with_worker",
        factory=True,
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=max(THREADS_IN_ALL // processes, LEAST_THREADS_EACH),
        websockets=False,
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING | {"loggers": {}},
    )
    worker.keep_tidy()
    with _shared_metrics(processes):
        server.serve()
    if is_alone:
        worker.hand_back()


def application_with_worker() -> Callable:
    """Called in Granian's serving process, which has to share its queue with the worker."""
    from webapp.wsgi import application

    from webapp.tasks.worker import Working  # isort: skip

    threading.Thread(target=_end_with_parent, daemon=True).start()
    # With Redis, `facetry worker` takes the tasks, here or on other hosts.
    if not os.environ.get("REDIS_URL"):
        Working().start()
    return application


def work(lanes: list[str], queues: list[str], data: Path | None) -> None:
    if not os.environ.get("REDIS_URL"):
        raise InputError("A worker needs REDIS_URL.", mend="`facetry serve` has its own worker.")
    open_site(data)
    from webapp.tasks.worker import Working, keep_tidy

    told_to_stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: told_to_stop.set())
    working = Working(lanes, queues)
    working.start()
    keep_tidy()
    print(f"Taking {' and '.join(queues)} tasks in these lanes: {', '.join(lanes)}", flush=True)
    told_to_stop.wait()
    working.stop()


def add_user(
    name: str, with_token: bool, is_operator: bool, exists: bool, data: Path | None
) -> None:
    open_site(data)
    from webapp.projects import people

    user = people.find_user(name) if exists else people.add_user(name)
    people.change_account(None, user, is_active=True, is_operator=is_operator or user.is_operator)
    print(f"To set the password of {user}, open this path on the server within a week:")
    print(people.reset_path(None, user))
    if with_token:
        print("API token:")
        print(people.issue_token(None, user, "facetry adduser"))


def open_site(data: Path | None) -> Path:
    """Make the models usable, with the database up to date. Returns the data folder."""
    folder = set_up(data)
    from webapp.migrating import migrate

    migrate()
    return folder


def set_up(data: Path | None) -> Path:
    """Through the environment, which the server's other processes inherit."""
    if data:
        os.environ["FACETRY_DATA"] = str(data.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    return data_folder()


def _check_address(host: str, port: int) -> None:
    """Granian would silently share a port with another Granian."""
    try:
        is_v6 = ipaddress.ip_address(host).version == 6
    except ValueError as error:
        raise InputError("--host is an IP address, such as 0.0.0.0.") from error
    try:
        family = socket.AF_INET6 if is_v6 else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} is in use or not allowed on {host}.", mend="Choose another with --port."
        ) from error


@contextmanager
def _shared_metrics(processes: int) -> Iterator[None]:
    os.environ.pop(METRICS_FOLDER, None)  # Only a folder of our own is ours to remove.
    if processes == 1:
        yield
        return
    # In memory where that can be: writing to a mapped file on a full disk kills the process.
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="facetry-metrics-", dir=memory) as folder:
        os.environ[METRICS_FOLDER] = folder
        yield


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        if metrics := os.environ.get(METRICS_FOLDER):
            shutil.rmtree(metrics, ignore_errors=True)
        os._exit(1)
