"""Queueing and cancelling tasks, and the Dramatiq actors that work through them.

A message names only a lane. So it does no harm when it comes twice, and a lost one is made up
for by the next sweep.
"""

import os
import socket
from functools import cache, partial

import dramatiq
from django.conf import settings
from django.db import close_old_connections, transaction
from django.utils import timezone
from dramatiq.brokers.stub import StubBroker

from webapp.tasks.attempt import Attempt
from webapp.tasks.models import ACTIVE, Heartbeat, Lane, State, Task
from webapp.tasks.supervisor import Supervisor

UPKEEP = "upkeep"


supervisor = cache(Supervisor)


def enqueue(handler: str, lane: Lane, *, urgent: bool = False) -> Task:
    """Call this in the transaction that makes the records which the handler will read."""
    task = Task.objects.create(handler=handler, lane=lane, urgent=urgent)
    transaction.on_commit(partial(wake, lane), robust=True)
    return task


def cancel(task: Task) -> None:
    active = Task.objects.filter(pk=task.pk, state__in=ACTIVE)
    active.update(state=State.CANCELLED, finished=timezone.now())
    task.refresh_from_db()


def wake(queue_name: str) -> None:
    ACTORS[queue_name].send(str(queue_name))


def sweep() -> None:
    """Take back tasks whose worker has gone, and wake the lanes that have work."""
    for task in Task.objects.filter(state=State.RUNNING, lease_ends__lt=timezone.now()):
        Attempt(task.pk, task.attempt).give_up("The worker stopped.")
    waiting = Task.objects.filter(state=State.QUEUED).values_list("lane", flat=True)
    for lane in waiting.distinct():
        wake(lane)


def beat() -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"
    Heartbeat.objects.update_or_create(worker=name, defaults={"seen": timezone.now()})
    sweep()


def _act(queue_name: str) -> None:
    close_old_connections()
    if queue_name == UPKEEP:
        beat()
    else:
        supervisor(queue_name).drain()


def _connect() -> dramatiq.Broker:
    # No middleware: the database counts the attempts, where a crash cannot lose the count.
    if not settings.REDIS_URL:
        return StubBroker(middleware=[])
    from dramatiq.brokers.redis import RedisBroker

    return RedisBroker(url=settings.REDIS_URL, middleware=[])


# Each queue needs a thread of its own, and Dramatiq takes one pool of threads to a broker.
ACTORS: dict[str, dramatiq.Actor] = {
    name: dramatiq.actor(actor_name=name, queue_name=name, broker=_connect())(_act)
    for name in (*Lane.values, UPKEEP)
}
