"""The state of the workers and the queues. The page, the API and the metrics all show this."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import product

from django.conf import settings
from django.db import connection
from django.db.models import Count, Min
from django.db.models.functions import Coalesce
from django.utils import timezone

from webapp.datasets import uploads
from webapp.tasks.models import Lane, Queue, State, Task, Worker

FAILURES_SINCE = timedelta(days=7)
MOST_FAILURES = 10


@dataclass(frozen=True)
class TaskStatus:
    id: int
    # The application that it works for, such as "runs" or "reports".
    kind: str
    lane: Lane
    stage: str
    seconds: float
    finished: datetime | None
    error: str

    @classmethod
    def of(cls, task: Task) -> "TaskStatus":
        kind = task.handler.removeprefix("webapp.").partition(".")[0]
        lane = Lane(task.lane)
        return cls(task.pk, kind, lane, task.stage, task.seconds, task.finished, task.error)


@dataclass(frozen=True)
class WorkerStatus:
    name: str
    device: str
    lanes: list[Lane]
    queues: list[Queue]
    is_answering: bool
    started: datetime
    seen: datetime | None
    tasks: list[TaskStatus]


@dataclass(frozen=True)
class QueueStatus:
    lane: Lane
    queue: Queue
    waiting: int
    running: int
    longest_wait_seconds: float
    workers: int


@dataclass(frozen=True)
class Status:
    warnings: list[str]
    workers: list[WorkerStatus]
    queues: list[QueueStatus]
    failures: list[TaskStatus]
    database: str
    broker: str
    storage: str
    free_bytes: int


def current() -> Status:
    running = list(Task.objects.filter(state=State.RUNNING).defer("log").order_by("pk"))
    answering = list(Worker.answering())
    queues = _queues(running, answering)
    failed = Task.objects.filter(state=State.FAILED, finished__gt=timezone.now() - FAILURES_SINCE)
    is_on_s3 = "OPTIONS" in settings.STORAGES["default"]
    return Status(
        warnings=_warnings(queues),
        workers=[_worker(w, w in answering, running) for w in Worker.objects.order_by("name")],
        queues=queues,
        failures=[TaskStatus.of(task) for task in failed.order_by("-finished")[:MOST_FAILURES]],
        database=connection.display_name,
        broker="Redis" if settings.REDIS_URL else "In the server",
        storage="S3" if is_on_s3 else "The data folder",
        free_bytes=shutil.disk_usage(settings.DATA).free,
    )


def _worker(worker: Worker, is_answering: bool, running: list[Task]) -> WorkerStatus:
    return WorkerStatus(
        name=worker.name,
        device=worker.device,
        lanes=[lane for lane in Lane if lane in worker.lanes],
        queues=[queue for queue in Queue if queue in worker.queues],
        is_answering=is_answering,
        started=worker.started,
        seen=worker.seen,
        tasks=[TaskStatus.of(task) for task in running if task.worker == worker.name],
    )


def _queues(running: list[Task], answering: list[Worker]) -> list[QueueStatus]:
    rows = Task.waiting().values_list("lane", "queue")
    counted = rows.annotate(count=Count("pk"), since=Min(Coalesce("not_before", "created")))
    waiting = {(lane, queue): (count, since) for lane, queue, count, since in counted}
    now, queues = timezone.now(), []
    for lane, queue in product(Lane, Queue):
        count, since = waiting.get((lane, queue), (0, now))
        queues.append(
            QueueStatus(
                lane=lane,
                queue=queue,
                waiting=count,
                running=sum((task.lane, task.queue) == (lane, queue) for task in running),
                longest_wait_seconds=max((now - since).total_seconds(), 0),
                workers=sum(worker.takes(lane, queue) for worker in answering),
            )
        )
    return queues


def _warnings(queues: list[QueueStatus]) -> list[str]:
    warnings = []
    if not any(each.workers for each in queues):
        warnings.append("No worker answers. See that one is running, and can reach the broker.")
    else:
        warnings += [
            f"Tasks are waiting in the {each.queue.label} queue's {each.lane} lane, which no "
            f"worker takes. Start one: facetry worker --queues {each.queue}"
            for each in queues
            if each.waiting and not each.workers
        ]
    if not uploads.has_room(0):
        warnings.append("The disk is nearly full, so uploads are refused.")
    return warnings
