"""Processes that cannot outlive the one that started them."""

import subprocess
from collections.abc import Sequence
from os import PathLike
from typing import Any

# Its input is never written to, and closes when this process ends, however that ends. Being a
# process, it acts even on one that is stopped, or that holds Python's lock in native code.
_GUARD = ["sh", "-c", "trap '' HUP; read _; kill -KILL 0"]


class Tethered(subprocess.Popen):
    """In a process group of its own, so Ctrl+C is for the parent alone."""

    def __init__(self, command: Sequence[str | PathLike], **options: Any) -> None:
        self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
        super().__init__(
            command, stdin=subprocess.DEVNULL, process_group=self._guard.pid, **options
        )

    def end(self) -> None:
        """Kill it, with whatever it has started."""
        self.kill()
        with self, self._guard:
            pass
