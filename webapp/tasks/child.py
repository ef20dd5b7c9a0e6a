"""The long-lived process that performs one lane's tasks.

It keeps networks loaded between tasks, can be killed in the middle of native code, and ends
with its parent, however that ends.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

# Clicks and pages come before a long run when they share the cores.
LONG_LANE_NICENESS = 10


class Child:
    def __init__(self, lane: str) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, lane, str(theirs.fileno())],
                stdin=subprocess.PIPE,  # Never written: it closes when this process ends.
                pass_fds=[theirs.fileno()],
                process_group=0,  # Ctrl+C is for the parent.
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def begin(self, task_id: int, attempt: int) -> None:
        with suppress(BrokenPipeError):  # `wait` reports the death.
            self._pipe.send((task_id, attempt))

    def wait(self, seconds: float) -> bool:
        """Whether the task has ended. Raises ChildProcessError where the process has died."""
        try:
            return self._pipe.poll(seconds) and self._pipe.recv()
        except (EOFError, ConnectionError) as error:
            was_killed = self._process.wait() == -signal.SIGKILL
            how = "was killed, perhaps for lack of memory" if was_killed else "crashed"
            raise ChildProcessError(f"The worker {how}.") from error

    def kill(self) -> None:
        with self._process, self._pipe:
            self._process.kill()


def _serve(lane: str, pipe: Connection) -> None:
    import django
    from django.db import close_old_connections

    if lane == "long":
        os.nice(LONG_LANE_NICENESS)
    django.setup()
    from webapp.tasks.attempt import Attempt
    from webapp.tasks.signals import child_started

    child_started.send(None, lane=lane)
    with suppress(EOFError, ConnectionError):
        while True:
            attempt = Attempt(*pipe.recv())
            close_old_connections()
            attempt.perform()
            pipe.send(True)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _serve(sys.argv[1], Connection(int(sys.argv[2])))
