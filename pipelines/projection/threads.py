"""Working on many views at once. Drawing, decoding and most of NumPy release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Each thread may hold a full-size photo, so their number bounds the memory.
_THREADS = min(os.cpu_count() or 1, 8)


def in_threads(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Results in order. Only a few are made ahead of the consumer, who can stop at any time."""
    with ThreadPoolExecutor(_THREADS) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > _THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
