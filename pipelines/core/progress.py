"""How a job tells its caller what it is doing."""

import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Keeps timings and warnings, and shows nothing. Subclasses override `show` and `log`."""

    def __init__(self) -> None:
        self.timings: dict[str, float] = {}
        self.warnings: list[str] = []
        self._stage = ""

    def show(self, stage: str, fraction: float | None) -> None:
        """Present the current stage; `fraction` is None where its length is unknown."""

    def log(self, message: str) -> None:
        """Present one line of the job's log."""

    @contextmanager
    def stage(self, title: str) -> Iterator[None]:
        """Time one step, titled in the user's words. A nested stage counts in its parent too."""
        outer, self._stage = self._stage, title
        self.show(title, None)
        start = time.perf_counter()
        try:
            yield
        finally:
            self.timings[title] = self.timings.get(title, 0.0) + time.perf_counter() - start
            self._stage = outer

    def advance(self, done: float, total: float) -> None:
        self.show(self._stage, done / total if total else None)

    def each(self, items: Collection[T]) -> Iterator[T]:
        """Iterate, advancing the current stage."""
        for done, item in enumerate(items):
            self.advance(done, len(items))
            yield item

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.log(f"Warning: {message}")


class TerminalProgress(Progress):
    """A bar on standard error where that is a terminal, and the log in any case."""

    def __init__(self) -> None:
        from tqdm import tqdm

        super().__init__()
        self._bar = tqdm(total=1.0, disable=None, leave=False, bar_format="{desc}")

    def show(self, stage: str, fraction: float | None) -> None:
        self._bar.bar_format = "{desc}…" if fraction is None else "{l_bar}{bar:30}|"
        self._bar.n = fraction or 0.0
        self._bar.set_description_str(stage)

    def log(self, message: str) -> None:
        self._bar.write(message, file=sys.stderr)

    def close(self) -> None:
        self._bar.close()
