"""Waking workers through Dramatiq.

A message only rings one of a worker's bells, so it does no harm when it comes twice or never.
Each worker has a mailbox of its own: from a shared one, a busy worker would take the message that
an idle one needs.
"""

import threading
from contextlib import suppress

import dramatiq
from django.conf import settings
from dramatiq.brokers.stub import StubBroker

from webapp.tasks.models import Lane

# The bell that a worker rings itself, to learn whether messages reach it.
ECHO = "echo"
BELLS = {name: threading.Event() for name in (*Lane.values, ECHO)}

# Dramatiq polls Redis, and a click on a photo waits for it. The in-process broker needs no polling.
_POLL_MILLISECONDS = 30 if settings.REDIS_URL else 1000
_REDIS_TIMEOUT_SECONDS = 2


def _connect() -> dramatiq.Broker:
    # No middleware: the database counts the attempts, where a crash cannot lose the count.
    if not settings.REDIS_URL:
        return StubBroker(middleware=[])
    from dramatiq.brokers.redis import RedisBroker
    from redis import Redis

    client = Redis.from_url(settings.REDIS_URL, socket_timeout=_REDIS_TIMEOUT_SECONDS)
    return RedisBroker(client=client, middleware=[])


_broker = _connect()


@dramatiq.actor(broker=_broker)
def ring(bell: str) -> None:
    BELLS[bell].set()


def send(worker: str, bell: str) -> None:
    # The in-process broker has no mailbox for a worker in another process.
    with suppress(dramatiq.QueueNotFound):
        _broker.enqueue(ring.message(bell).copy(queue_name=worker))


def listen(worker: str) -> None:
    _broker.declare_queue(worker)
    dramatiq.Worker(
        _broker, queues={worker}, worker_threads=1, worker_timeout=_POLL_MILLISECONDS
    ).start()


def remove_mailbox(worker: str) -> None:
    if settings.REDIS_URL:
        _broker.flush(worker)


def ring_lanes() -> None:
    """Have this process's own supervisors look for work, which needs no broker."""
    for lane in Lane.values:
        ring(lane)
