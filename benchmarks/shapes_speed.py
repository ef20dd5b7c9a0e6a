"""The time to index a part, and to search a large library.

python -m benchmarks.shapes_speed [LIBRARY] [--parts N]

Without LIBRARY, one is generated. The large library is its rows, repeated with small changes.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.isolate_cases import timed
from pipelines.samples.shapes.generate import write_library
from pipelines.shapes.describing import Describer
from pipelines.shapes.duplicates import near_duplicates
from pipelines.shapes.encoding import find_parts
from pipelines.shapes.index import read_index
from pipelines.shapes.layout import SIZE
from pipelines.shapes.library import Library
from pipelines.shapes.method import Searcher
from pipelines.shapes.spec import SearchSettings

_SEARCHES = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", nargs="?", type=Path, metavar="LIBRARY")
    parser.add_argument("--parts", type=int, default=100_000, help="In the large library.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if not arguments.library:
            write_library(scratch, queries=0)
        rows = time_indexing(arguments.library or scratch / "library", scratch)
    time_searching(rows, arguments.parts)


def time_indexing(library: Path, scratch: Path) -> np.ndarray:
    parts, index = list(find_parts(library).values()), scratch / "index"
    command = (
        sys.executable,
        "-m",
        "webapp",
        "shapes",
        library,
        parts[0],
        "--index",
        index,
        "--overwrite",
    )
    first, again = (timed(*command, "--out", scratch / "out").seconds for _ in range(2))
    print(f"Whole command, {len(parts)} parts: {first:.1f} s, or {first / len(parts):.3f} s a part")
    print(f"Again, with its index: {again:.1f} s")
    return np.array(list(read_index(index, Describer.name).values()))


def grown(rows: np.ndarray, count: int) -> tuple[np.ndarray, list[str]]:
    """Rows and classes. Each of `rows` founds a class."""
    draw = np.random.default_rng(0)
    founders = np.arange(count) % len(rows)
    spread = 0.1 * rows.std(axis=0)
    spread[SIZE] = 0
    many = rows[founders] + spread * draw.standard_normal((count, rows.shape[1]), np.float32)
    return many, [f"class {founder}" for founder in founders]


def time_searching(rows: np.ndarray, count: int) -> None:
    many, classes = grown(rows, count + 1)
    library, settings = Library.of(many[1:], classes[1:]), SearchSettings(size_within=50)
    searcher = _report(f"Calibrating on {count:,} parts", lambda: Searcher(library))
    _report("Taking one more part in", lambda: Searcher(Library.of(many, classes), searcher))
    _report("Listing near-duplicates", lambda: near_duplicates(library.fingerprints))
    times = []
    for row in rows[:_SEARCHES]:
        start = time.perf_counter()
        searcher.answer(row).ranking(library.fitting(row[SIZE], settings))
        times.append(1000 * (time.perf_counter() - start))
    print(f"One search, ranking all: median {np.median(times):.0f} ms, worst {max(times):.0f} ms")


def _report(title: str, act: Callable[[], Any]) -> Any:
    start = time.perf_counter()
    result = act()
    print(f"{title}: {time.perf_counter() - start:.2f} s")
    return result


if __name__ == "__main__":
    main()
