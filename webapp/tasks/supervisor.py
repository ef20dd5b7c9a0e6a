"""Runs one lane's tasks in a child process, and watches over each."""

import time

from webapp.tasks.attempt import LEASE, Attempt
from webapp.tasks.child import Child

# How soon a cancelled task stops.
WATCH_SECONDS = 0.25
RENEW_SECONDS = LEASE.total_seconds() / 6


class Supervisor:
    def __init__(self, lane: str) -> None:
        self._lane = lane
        self._child = Child(lane)

    def drain(self) -> None:
        """Work until the lane is empty."""
        while attempt := Attempt.claim(self._lane):
            if not self._child.is_alive:
                self._replace_child()
            try:
                self._watch(attempt)
            except ChildProcessError as death:
                attempt.give_up(str(death))
            except Exception:
                # The database is out of reach. The lease will lapse, and the task start again.
                self._replace_child()
                raise

    def _watch(self, attempt: Attempt) -> None:
        self._child.begin(attempt.task_id, attempt.number)
        renewed = time.monotonic()
        while not self._child.wait(WATCH_SECONDS):
            if attempt.is_superseded():
                self._replace_child()
                return
            if time.monotonic() - renewed > RENEW_SECONDS:
                attempt.renew()
                renewed = time.monotonic()

    def _replace_child(self) -> None:
        self._child.kill()
        self._child = Child(self._lane)
