"""A task's life: claimed, kept alive by a lease, then published, failed or tried again."""

import errno
import logging
import pkgutil
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet, TextField, Value
from django.db.models.functions import Concat, Now
from django.utils import timezone

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from webapp.tasks.models import Queue, State, Task
from webapp.tasks.troubles import OUTAGES, Trouble, diagnose, is_disk_full, patiently

LEASE = timedelta(seconds=20)
MOST_TRIES = 3
PROGRESS_SECONDS = 0.25

BUG = "Facetry met a fault of its own. The server's log has the details."

logger = logging.getLogger(__name__)


class SupersededError(Exception):
    """The task was cancelled, or given to another attempt."""


@dataclass(frozen=True)
class Attempt:
    task_id: int
    number: int

    @classmethod
    def claim(
        cls, lane: str, queues: Collection[str] = Queue.values, worker: str = ""
    ) -> "Attempt | None":
        """Take the lane's next task. The conditional update lets only one worker have it."""
        waiting = Task.waiting().filter(lane=lane, queue__in=queues).order_by("-urgent", "pk")
        while task := waiting.first():
            if waiting.filter(pk=task.pk, attempt=task.attempt).update(
                state=State.RUNNING,
                attempt=task.attempt + 1,
                worker=worker,
                started=timezone.now(),
                lease_ends=Now() + LEASE,
            ):
                return cls(task.pk, task.attempt + 1)
        return None

    @cached_property
    def progress(self) -> Progress:
        return _StoredProgress(self)

    def held(self) -> QuerySet[Task]:
        """The task while this attempt holds it, else nothing. Every write goes through this."""
        return Task.objects.filter(pk=self.task_id, attempt=self.number, state=State.RUNNING)

    def is_superseded(self) -> bool:
        mine = Task.objects.filter(pk=self.task_id, attempt=self.number)
        return not mine.filter(state__in=[State.RUNNING, State.SUCCEEDED]).exists()

    def renew(self) -> None:
        self.held().update(lease_ends=Now() + LEASE)

    def perform(self) -> Trouble | None:
        """Call the task's handler, which ends by `publishing` or by raising."""
        trouble = None
        try:
            task = patiently(lambda: Task.objects.get(pk=self.task_id))
            pkgutil.resolve_name(task.handler)(self)
            return None
        except SupersededError:
            return None
        except InputError as error:
            cause = str(error)
        except Exception as error:
            logger.exception("Task %s failed", self.task_id, extra={"task": self.task_id})
            trouble = diagnose(error)
            cause = trouble or BUG
        # Only here has the exception let go of the handler's memory.
        patiently(lambda: self.give_up(cause) if trouble in OUTAGES else self.fail(cause))
        return trouble

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        settings.SCRATCH_FOLDER.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=settings.SCRATCH_FOLDER, prefix=self._prefix) as folder:
            try:
                yield Path(folder)
            except Exception as error:
                # Libraries each have their own word for it, and soon there will be room again.
                if is_disk_full():
                    raise OSError(errno.ENOSPC, "The disk is full") from error
                raise

    def clear_scratch(self) -> None:
        """A process that is killed leaves it behind."""
        for folder in settings.SCRATCH_FOLDER.glob(f"{self._prefix}*"):
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Succeed and record the outcome in one transaction, unless this attempt is stale."""
        with transaction.atomic():
            if not self._end(State.SUCCEEDED):
                raise SupersededError
            yield

    def fail(self, cause: str) -> None:
        self._end(State.FAILED, error=_storable(cause))

    def give_up(self, cause: str) -> None:
        """This attempt died: queue another, unless too many have."""
        if not requeue(self.held().filter(deaths__lt=MOST_TRIES - 1), cause, deaths=1):
            self.fail(f"{cause} That happened {MOST_TRIES} times, so Facetry stopped trying.")

    @property
    def _prefix(self) -> str:
        return f"{self.task_id}-{self.number}-"

    def _end(self, state: State, **fields: Any) -> bool:
        return bool(self.held().update(state=state, finished=timezone.now(), **fields))


def requeue(tasks: QuerySet[Task], cause: str, deaths: int = 0) -> int:
    return tasks.filter(state=State.RUNNING).update(
        state=State.QUEUED,
        deaths=F("deaths") + deaths,
        stage="",
        fraction=None,
        log=_with_line(f"{cause} Starting again."),
    )


class _StoredProgress(Progress):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt
        self._shown_stage = ""
        self._shown_at = 0.0

    def show(self, stage: str, fraction: float | None) -> None:
        now = time.monotonic()
        if stage != self._shown_stage:
            self._store(stage=_storable(stage)[:200], fraction=fraction, log=_with_line(stage))
        elif now - self._shown_at > PROGRESS_SECONDS:
            self._store(fraction=fraction)
        else:
            return
        self._shown_stage, self._shown_at = stage, now

    def log(self, message: str) -> None:
        self._store(log=_with_line(f"  {message}"))

    def _store(self, **fields: Any) -> None:
        """So a run pauses while the database is away, and loses none of its work."""
        patiently(lambda: self._attempt.held().update(**fields), through=[Trouble.NO_DATABASE])


def _with_line(line: str) -> Concat:
    return Concat(F("log"), Value(f"{_storable(line)}\n"), output_field=TextField())


def _storable(text: str) -> str:
    """Messages quote users' files. PostgreSQL takes no NUL, and no database a lone surrogate."""
    return text.encode(errors="replace").decode().replace("\0", "?")
