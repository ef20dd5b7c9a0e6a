"""The commands that work on an installation: `serve`, `worker` and `adduser`."""

import multiprocessing
import os
import socket
import threading
from collections.abc import Callable
from pathlib import Path

import django
from filelock import FileLock, Timeout

from pipelines.core.errors import InputError
from webapp.data_folder import data_folder

HOST = "127.0.0.1"


def serve(port: int, data: Path | None) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    _check_port(port)
    folder = _set_up(data)
    lock = FileLock(folder / "serve.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise InputError("Facetry is already serving this folder.", file=folder) from error
    _migrate(folder)

    from django.db import connections

    from webapp.projects.people import owner_welcome_path

    address = f"http://{HOST}:{port}"
    print(f"Facetry is at {address}, and keeps its data in {folder}", flush=True)
    if welcome := owner_welcome_path():
        print(f"Make the owner's account with this one-time link:\n{address}{welcome}", flush=True)
    connections.close_all()
    Granian(
        f"{__name__}:application_with_worker",
        factory=True,
        address=HOST,
        port=port,
        interface=Interfaces.WSGI,
        blocking_threads=64,  # Made on demand. An upload over a dead connection holds one.
        websockets=False,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
    ).serve()


def application_with_worker() -> Callable:
    """Called in Granian's serving process, which has to share its queue with the worker."""
    from webapp.wsgi import application

    from webapp.tasks import worker  # isort: skip

    threading.Thread(target=_end_with_parent, daemon=True).start()
    # With Redis, `facetry worker` takes the tasks, here or on other hosts.
    if not os.environ.get("REDIS_URL"):
        worker.start()
    return application


def work(lanes: list[str], data: Path | None) -> None:
    if not os.environ.get("REDIS_URL"):
        raise InputError("A worker needs REDIS_URL.", mend="`facetry serve` has its own worker.")
    _set_up(data)
    from webapp.tasks import worker

    worker.start(lanes)
    print(f"Working on these lanes: {', '.join(lanes)}", flush=True)
    threading.Event().wait()


def add_user(name: str, with_token: bool, exists: bool, data: Path | None) -> None:
    _migrate(_set_up(data))
    from webapp.projects import people
    from webapp.projects.models import Token

    user = people.find_user(name) if exists else people.add_user(name)
    print(f"To set the password of {user}, open this path on the server within a week:")
    print(people.welcome_path(user))
    if with_token:
        print("API token:")
        print(Token(user=user, name="facetry adduser").issue())


def _set_up(data: Path | None) -> Path:
    """Through the environment, which the server's other processes inherit."""
    if data:
        os.environ["FACETRY_DATA"] = str(data.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    return data_folder()


def _migrate(folder: Path) -> None:
    from django.core.management import call_command

    with FileLock(folder / "migrate.lock"):
        call_command("migrate", verbosity=0, skip_checks=True)


def _check_port(port: int) -> None:
    """Granian would silently share a port with another Granian."""
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} is in use or not allowed.", mend="Choose another with --port."
        ) from error


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
