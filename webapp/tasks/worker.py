"""Starts the threads that make this process a worker."""

import logging
import shutil
import threading
import time
from collections.abc import Callable
from datetime import timedelta

import dramatiq
from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone

from webapp.tasks import asking, queue
from webapp.tasks.models import Heartbeat, Lane, State, Task
from webapp.tasks.signals import tidying_due

TIDYING_INTERVAL = timedelta(hours=1)

logger = logging.getLogger(__name__)


def start(lanes: list[str] = Lane.values) -> None:
    if not settings.REDIS_URL:
        # This is the only worker, so whatever was running died with its predecessor.
        Task.objects.filter(state=State.RUNNING).update(lease_ends=timezone.now())
        Heartbeat.objects.all().delete()
    for lane in lanes:
        queue.supervisor(lane)
    for name in (*lanes, queue.UPKEEP):
        dramatiq.Worker(queue.ACTORS[name].broker, worker_threads=1, worker_timeout=200).start()
    _repeat(lambda: queue.wake(queue.UPKEEP), Heartbeat.INTERVAL)
    _repeat(tidy, TIDYING_INTERVAL)


def tidy() -> None:
    close_old_connections()
    Heartbeat.objects.filter(seen__lt=timezone.now() - TIDYING_INTERVAL).delete()
    # A killed child leaves its scratch folder behind. Each is named after its task.
    for folder in settings.SCRATCH_FOLDER.glob("*-*"):
        if not Task.objects.filter(pk=folder.name.split("-")[0], state=State.RUNNING).exists():
            shutil.rmtree(folder, ignore_errors=True)
    asking.forget_old()
    tidying_due.send(None)


def _repeat(action: Callable[[], object], interval: timedelta) -> None:
    def loop() -> None:
        while True:
            try:
                action()
            except Exception:
                logger.exception("Upkeep failed, and will be tried again")
            time.sleep(interval.total_seconds())

    threading.Thread(target=loop, daemon=True).start()
