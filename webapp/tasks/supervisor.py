"""Runs one lane's tasks in a child process, and watches over each."""

import logging
import threading
import time

from webapp.tasks import broker
from webapp.tasks.attempt import LEASE, Attempt
from webapp.tasks.child import Child
from webapp.tasks.models import Lane, Task, Worker
from webapp.tasks.troubles import patiently

# How soon a cancelled task stops.
WATCH_SECONDS = 0.25
RENEW_SECONDS = LEASE.total_seconds() / 8

logger = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, worker: Worker, lane: str, stopping: threading.Event) -> None:
        self._worker, self._lane, self._stopping = worker, lane, stopping
        self._child: Child | None = None

    def serve(self) -> None:
        """Wait for the lane's bell, then work until the lane is empty."""
        self._rest()
        broker.BELLS[self._lane].wait()
        broker.BELLS[self._lane].clear()
        while attempt := patiently(self._claim):
            try:
                self._watch(attempt)
            except BaseException:
                self._dismiss_child()
                raise
            self._rest()
            # It may have queued more, and a child's in-process broker reaches nobody.
            broker.ring_lanes()
            self._log(attempt)

    def _claim(self) -> Attempt | None:
        if self._stopping.is_set():
            return None
        return Attempt.claim(self._lane, self._worker.queues, self._worker.name)

    def _watch(self, attempt: Attempt) -> None:
        child = self._fit_child()
        child.begin(attempt.task_id, attempt.number)
        renewed = time.monotonic()
        try:
            while not child.wait(WATCH_SECONDS):
                if patiently(attempt.is_superseded):
                    self._dismiss_child()
                    attempt.clear_scratch()
                    return
                if time.monotonic() - renewed > RENEW_SECONDS:
                    patiently(attempt.renew)
                    renewed = time.monotonic()
        except ChildProcessError as death:
            cause = str(death)
            attempt.clear_scratch()
            patiently(lambda: attempt.give_up(cause))

    def _rest(self) -> None:
        """Keep a child ready, except for trainings, which are rare and hold much of a GPU."""
        if self._lane == Lane.TRAINING:
            self._dismiss_child()
        else:
            self._fit_child()

    def _fit_child(self) -> Child:
        if not (self._child and self._child.is_fit):
            self._dismiss_child()
            self._child = Child(self._lane)
        return self._child

    def _dismiss_child(self) -> None:
        if self._child:
            self._child.kill()
        self._child = None

    def _log(self, attempt: Attempt) -> None:
        if not logger.isEnabledFor(logging.INFO):
            return
        if task := patiently(Task.objects.filter(pk=attempt.task_id).first):
            names = ("handler", "lane", "queue", "state", "error", "seconds")
            facts = {name: getattr(task, name) for name in names}
            mine = {"task": task.pk, "attempt": attempt.number, "worker": self._worker.name}
            logger.info("Task %s is %s", task.pk, task.state, extra=facts | mine)
