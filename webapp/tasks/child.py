"""The long-lived process that performs one lane's tasks.

It keeps networks loaded between tasks, can be killed in the middle of native code, and ends
with its parent, however that ends.
"""

import os
import signal
import sys
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

from webapp.tasks.tether import Tethered

# Where they share the cores, clicks and pages come before a run, and a run before a training.
NICENESS = {"long": 10, "training": 15}


class Child:
    def __init__(self, lane: str) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-P", "-m", __name__, lane, str(theirs.fileno())]
            self._process = Tethered(command, pass_fds=[theirs.fileno()])
        self._is_spent = False

    @property
    def is_fit(self) -> bool:
        return not self._is_spent and self._process.poll() is None

    def begin(self, task_id: int, attempt: int) -> None:
        with suppress(BrokenPipeError):  # `wait` reports the death.
            self._pipe.send((task_id, attempt))

    def wait(self, seconds: float) -> bool:
        """Whether the task has ended. Raises ChildProcessError where the process has died."""
        try:
            if has_ended := self._pipe.poll(seconds):
                self._is_spent = self._pipe.recv()
        except (EOFError, ConnectionError) as error:
            was_killed = self._process.wait() == -signal.SIGKILL
            how = "was killed, perhaps for lack of memory" if was_killed else "crashed"
            raise ChildProcessError(f"The worker {how}.") from error
        return has_ended

    def kill(self) -> None:
        self._pipe.close()
        self._process.end()


def _serve(lane: str, pipe: Connection) -> None:
    import django
    from django.db import close_old_connections

    os.nice(NICENESS.get(lane, 0))
    # When memory runs out, Linux then kills this process, and not the server or the database.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    django.setup()
    from webapp.tasks.attempt import Attempt
    from webapp.tasks.signals import child_started
    from webapp.tasks.troubles import Trouble

    child_started.send(None, lane=lane)
    with suppress(EOFError, ConnectionError):
        while True:
            attempt = Attempt(*pipe.recv())
            close_old_connections()
            trouble = attempt.perform()
            # Only a new process is sure to have all its memory again.
            pipe.send(trouble == Trouble.NO_MEMORY)


if __name__ == "__main__":
    _serve(sys.argv[1], Connection(int(sys.argv[2])))
