"""A task's life: claimed, kept alive by a lease, then published, failed or tried again."""

import errno
import logging
import pkgutil
import time
from collections.abc import Iterator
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
from django.db.models.functions import Concat
from django.utils import timezone

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from webapp.tasks.models import State, Task

LEASE = timedelta(seconds=30)
MOST_ATTEMPTS = 3
PROGRESS_SECONDS = 0.25

OUT_OF_MEMORY = "The worker ran out of memory. Use a smaller model, or a worker with more memory."
DISK_FULL = "The server's disk is full. Free some space, then try again."
BUG = "Facetry met a fault of its own. The server's log has the details."

logger = logging.getLogger(__name__)


class SupersededError(Exception):
    """The task was cancelled, or given to another attempt."""


@dataclass(frozen=True)
class Attempt:
    task_id: int
    number: int

    @classmethod
    def claim(cls, lane: str) -> "Attempt | None":
        """Take the lane's next task. The conditional update lets only one worker have it."""
        waiting = Task.objects.filter(lane=lane, state=State.QUEUED).order_by("-urgent", "pk")
        while task := waiting.first():
            now = timezone.now()
            if waiting.filter(pk=task.pk, attempt=task.attempt).update(
                state=State.RUNNING, attempt=task.attempt + 1, started=now, lease_ends=now + LEASE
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
        return not mine.exclude(state__in=[State.CANCELLED, State.QUEUED]).exists()

    def renew(self) -> None:
        self.held().update(lease_ends=timezone.now() + LEASE)

    def perform(self) -> None:
        """Call the task's handler, which ends by `publishing` or by raising."""
        try:
            pkgutil.resolve_name(Task.objects.get(pk=self.task_id).handler)(self)
        except SupersededError:
            pass
        except InputError as error:
            self.fail(str(error))
        except MemoryError:
            self.fail(OUT_OF_MEMORY)
        except Exception as error:
            logger.exception("Task %s failed", self.task_id)
            self.fail(DISK_FULL if getattr(error, "errno", None) == errno.ENOSPC else BUG)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        settings.SCRATCH_FOLDER.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=settings.SCRATCH_FOLDER, prefix=f"{self.task_id}-") as folder:
            yield Path(folder)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Succeed and record the outcome in one transaction, unless this attempt is stale."""
        with transaction.atomic():
            if not self._end(State.SUCCEEDED):
                raise SupersededError
            yield

    def fail(self, cause: str) -> None:
        self._end(State.FAILED, error=cause)

    def give_up(self, cause: str) -> None:
        """This attempt died: queue another, unless too many have."""
        if self.number >= MOST_ATTEMPTS:
            self.fail(f"{cause} That happened {MOST_ATTEMPTS} times, so Facetry stopped trying.")
            return
        self.held().update(
            state=State.QUEUED, stage="", fraction=None, log=_with_line(f"{cause} Starting again.")
        )

    def _end(self, state: State, **fields: Any) -> bool:
        return bool(self.held().update(state=state, finished=timezone.now(), **fields))


class _StoredProgress(Progress):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt
        self._shown_stage = ""
        self._shown_at = 0.0

    def show(self, stage: str, fraction: float | None) -> None:
        now = time.monotonic()
        if stage != self._shown_stage:
            self._attempt.held().update(stage=stage[:200], fraction=fraction, log=_with_line(stage))
        elif now - self._shown_at > PROGRESS_SECONDS:
            self._attempt.held().update(fraction=fraction)
        else:
            return
        self._shown_stage, self._shown_at = stage, now

    def log(self, message: str) -> None:
        self._attempt.held().update(log=_with_line(f"  {message}"))


def _with_line(line: str) -> Concat:
    return Concat(F("log"), Value(f"{line}\n"), output_field=TextField())
