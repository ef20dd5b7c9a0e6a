"""Queueing and cancelling tasks, and taking them back from workers that have gone."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from webapp.tasks import broker
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import ACTIVE, Lane, Queue, State, Task, Worker


def enqueue(
    handler: str,
    lane: Lane,
    *,
    urgent: bool = False,
    gpu: bool = False,
    delay: timedelta | None = None,
) -> Task:
    """Call this in the transaction that makes the records which the handler will read.

    `gpu` is for a task that runs a network. One with a `delay` starts within a beat of its time.
    """
    task = Task.objects.create(
        handler=handler,
        lane=lane,
        queue=Queue.GPU if gpu else Queue.CPU,
        urgent=urgent,
        not_before=timezone.now() + delay if delay else None,
    )
    transaction.on_commit(lambda: wake(task), robust=True)
    return task


def cancel(task: Task) -> None:
    active = Task.objects.filter(pk=task.pk, state__in=ACTIVE)
    active.update(state=State.CANCELLED, finished=timezone.now())
    task.refresh_from_db()


def wake(task: Task) -> None:
    for worker in Worker.answering():
        if worker.takes(task.lane, task.queue):
            broker.send(worker.name, task.lane)


def sweep() -> None:
    take_back(Task.objects.filter(lease_ends__lt=Now()))


def take_back(tasks: QuerySet[Task]) -> None:
    """Those of `tasks` that are running have lost their worker."""
    running = tasks.filter(state=State.RUNNING)
    if not running.exists():  # A transaction would take SQLite's one turn to write.
        return
    with transaction.atomic():
        # A row that is locked is being published.
        lost = running.select_for_update(skip_locked=True).values_list("pk", "attempt")
        attempts = [Attempt(*key) for key in lost]
        for attempt in attempts:
            attempt.give_up("The worker stopped.")
    for attempt in attempts:
        attempt.clear_scratch()
