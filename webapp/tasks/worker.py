"""The threads that make this process a worker."""

import logging
import os
import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import OperationalError, close_old_connections
from django.db.models.functions import Coalesce, Now

from webapp.tasks import asking, broker, queue
from webapp.tasks.attempt import LEASE, requeue
from webapp.tasks.models import Lane, Queue, State, Task, Worker
from webapp.tasks.signals import tidying_due
from webapp.tasks.supervisor import Supervisor
from webapp.tasks.troubles import patiently

TIDYING_INTERVAL = timedelta(hours=1)
ECHO_SECONDS = 2

logger = logging.getLogger(__name__)


class Working:
    def __init__(
        self, lanes: Sequence[str] = Lane.values, queues: Sequence[str] = Queue.values
    ) -> None:
        # A container that starts again has the same host name and process number.
        name = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(2)}"
        self.worker = Worker(name=name, lanes=sorted(set(lanes)), queues=sorted(set(queues)))
        self._stopping = threading.Event()
        self._last_beat = 0.0

    def start(self) -> None:
        if not settings.REDIS_URL:
            # This is the only worker, so whatever was running died with its predecessor.
            queue.take_back(Task.objects.all())
            Worker.objects.all().delete()
        broker.listen(self.worker.name)
        for lane in self.worker.lanes:
            _repeat(Supervisor(self.worker, lane, self._stopping).serve, timedelta())
        threading.Thread(target=self._find_device, daemon=True).start()
        _repeat(self.beat, Worker.BEAT)

    def stop(self) -> None:
        """Call this just before the process ends, which ends its children."""
        self._stopping.set()
        close_old_connections()
        hand_back(self.worker.name)

    def beat(self) -> None:
        """Say that this worker is here, take back what others have lost, and look for work."""
        if self._is_reached():
            self.worker.seen = Now()
        if self._stopping.is_set():
            return
        patiently(self.worker.save)
        self.worker.refresh_from_db(fields=["seen"])
        previous, self._last_beat = self._last_beat, time.time()
        # After an outage or a laptop's sleep every lease has lapsed. Holders get a beat to renew.
        if self._last_beat - previous < (LEASE - Worker.BEAT).total_seconds():
            queue.sweep()
        broker.ring_lanes()

    def _is_reached(self) -> bool:
        try:
            broker.send(self.worker.name, broker.ECHO)
        except Exception as error:
            logger.warning("The broker does not answer: %s", error)
            return False
        is_reached = broker.BELLS[broker.ECHO].wait(ECHO_SECONDS)
        broker.BELLS[broker.ECHO].clear()
        return is_reached

    def _find_device(self) -> None:
        """Only torch knows, and takes seconds to say, so it is not asked where no GPU can be."""
        may_have_gpu = os.environ.get("FACETRY_DEVICE") or shutil.which("nvidia-smi")
        if Queue.GPU in self.worker.queues and (may_have_gpu or sys.platform == "darwin"):
            asking_torch = [sys.executable, "-P", "-m", "pipelines.networks.device"]
            self.worker.device = subprocess.check_output(asking_torch, text=True).strip()
        else:
            self.worker.device = "CPU"


def hand_back(worker: str | None = None) -> None:
    """A worker, or every one, was told to stop. Its tasks start again without losing a try."""
    tasks, workers = Task.objects.all(), Worker.objects.all()
    if worker:
        tasks, workers = tasks.filter(worker=worker), workers.filter(name=worker)
    with suppress(OperationalError):  # Without the database, their leases lapse instead.
        requeue(tasks, "The worker was shut down.")
        workers.delete()


def keep_tidy() -> None:
    _repeat(tidy, TIDYING_INTERVAL)


def tidy() -> None:
    close_old_connections()
    # Where a host went down, nobody was left to clear its scratch folders.
    for folder in settings.SCRATCH_FOLDER.glob("[0-9]*-*"):
        if not Task.objects.filter(pk=folder.name.split("-")[0], state=State.RUNNING).exists():
            shutil.rmtree(folder, ignore_errors=True)
    asking.forget_old()
    tidying_due.send_robust(None)  # Logs a receiver that fails, and goes on to the next.
    workers = Worker.objects.alias(last=Coalesce("seen", "started"))
    for gone in workers.filter(last__lt=Now() - TIDYING_INTERVAL):
        broker.remove_mailbox(gone.name)
        gone.delete()


def _repeat(action: Callable[[], object], interval: timedelta) -> None:
    def loop() -> None:
        while True:
            try:
                action()
            except Exception:
                logger.exception("%s failed, and will be tried again", action.__qualname__)
                time.sleep(1)
            time.sleep(interval.total_seconds())

    threading.Thread(target=loop, daemon=True).start()
