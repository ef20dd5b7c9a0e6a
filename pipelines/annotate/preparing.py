"""Slow preparations, done in the background with the most wanted first, and kept for a while."""

import os
import sys
import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

# A waiting person goes first, yet a busy machine does not starve the preparations.
_NICENESS = 5


class Preparer(Generic[K, V]):
    """Holds what `make` gives for the `room` keys that were wanted last."""

    def __init__(self, make: Callable[[K], V], room: int) -> None:
        self._make, self._room = make, room
        self._wanted: dict[K, Future[V]] = {}  # The most wanted first.
        self._lock = threading.Lock()
        self._is_working = False

    def want(self, keys: Sequence[K]) -> list[bool]:
        """Put `keys` first, and say which are ready. Raises what making the first one raised."""
        futures = self._put_first(keys)
        ready = [future.done() and not future.cancelled() for future in futures]
        if keys and ready[0]:
            self._result(keys[0], futures[0])
        return [done and not f.exception() for done, f in zip(ready, futures, strict=True)]

    def get(self, key: K) -> V:
        while True:
            # Other callers may push the key out before its turn.
            with suppress(CancelledError):
                return self._result(key, self._put_first([key])[0])

    def _result(self, key: K, future: Future[V]) -> V:
        if future.exception():
            with self._lock:  # A failure is reported once; asking again tries again.
                self._wanted.pop(key, None)
        return future.result()

    def _put_first(self, keys: Sequence[K]) -> list[Future[V]]:
        with self._lock:
            futures = {key: Future[V]() for key in keys} | self._wanted
            entries = list(futures.items())
            self._wanted = dict(entries[: self._room])
            for _, future in entries[self._room :]:
                future.cancel()
            if not self._is_working and not all(f.done() for f in self._wanted.values()):
                self._is_working = True
                threading.Thread(target=self._work, daemon=True).start()
        return [futures[key] for key in keys]

    def _work(self) -> None:
        if sys.platform == "linux":  # Elsewhere the whole process would give way.
            os.nice(_NICENESS)
        while entry := self._next():
            key, future = entry
            try:
                future.set_result(self._make(key))
            except Exception as error:
                future.set_exception(error)

    def _next(self) -> tuple[K, Future[V]] | None:
        with self._lock:
            for key, future in self._wanted.items():
                if not future.done():
                    future.set_running_or_notify_cancel()
                    return key, future
            self._is_working = False
            return None
