"""Scores and times of the methods that find lumps, on labelled photo sets.

python -m benchmarks.fragments ../shared/data/fragments/*/test --methods otsu sam sam-grid
python -m benchmarks.fragments ../shared/data/fragments/belt/test --models belt.safetensors
python -m benchmarks.fragments --models belt.safetensors    # frames a second alone
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.isolate_cases import print_row
from pipelines.core.job import TrainingSettings
from pipelines.core.progress import Progress
from pipelines.fragments.finding import Finder, load_finder
from pipelines.networks.training.data import Sample, find_cases, read_data
from pipelines.samples.belts.generate import Filming, belt_photos
from pipelines.scoring.instances import match_instances, pooled
from pipelines.scoring.lumps import large_and_small
from pipelines.scoring.sizes import Distribution, equivalent_diameter

COLUMNS = ("F1", "large found", "large false", "D50 error", "D80 error", "s a photo", "core s")
FRAMES = Filming(photos=20, width=512, height=512)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folders", type=Path, nargs="*", help="Each holds images/ beside annotations.json.")
    add("--methods", nargs="+", default=[], choices=["otsu", "sam", "sam-grid"])
    add("--models", type=Path, nargs="+", default=[], metavar="FILE")
    add("--photos", type=int, help="Take only so many of each folder, evenly spread.")
    given = parser.parse_args()
    finders = {method: load_finder(method, None, Progress()) for method in given.methods}
    finders |= {model.stem: load_finder("auto", model, Progress()) for model in given.models}
    with tempfile.TemporaryDirectory() as cache:
        for folder in given.folders:
            samples = read_samples(folder, given.photos)
            print_row(f"{'/'.join(folder.parts[-2:])}: {len(samples)} photos", *COLUMNS)
            for name, finder in finders.items():
                os.environ["FACETRY_CACHE"] = tempfile.mkdtemp(dir=cache)
                print_row(name, *score(finder, samples))
    if given.models and not given.folders:
        frames = [picture for picture, _ in belt_photos("ore", 0, FRAMES)]
        print_row("512 px", "frames a s", "core s")
        for model in given.models:
            _, seconds, core_seconds = find_timed(finders[model.stem], frames)
            print_row(model.stem, f"{1 / seconds:.1f}", core_seconds)


def read_samples(folder: Path, count: int | None) -> list[Sample]:
    settings = TrainingSettings(validation_share=0)
    examples = read_data(find_cases([folder]), settings, Progress(), as_photo_sets=True).training
    count = min(count or len(examples), len(examples))
    some = [examples[(2 * n + 1) * len(examples) // (2 * count)] for n in range(count)]
    return [example.read(max(example.photo.width, example.photo.height)) for example in some]


def find_timed(finder: Finder, pictures: list[np.ndarray]) -> tuple[list[np.ndarray], float, float]:
    """The instance maps, and a picture's median time on the clock and on the cores."""
    if finder.method != "sam-grid":  # Its first call is no slower, and a second would be dear.
        finder.find(pictures[0][:64, :64])
    found, seconds, core_seconds = [], [], []
    for picture in pictures:
        start, core_start = time.perf_counter(), time.process_time()
        found.append(finder.find(picture))
        seconds.append(time.perf_counter() - start)
        core_seconds.append(time.process_time() - core_start)
    return found, statistics.median(seconds), statistics.median(core_seconds)


def score(finder: Finder, samples: list[Sample]) -> list[str | float]:
    found, *times = find_timed(finder, [sample.picture for sample in samples])
    truths = (sample.labels.instances for sample in samples)
    matching = pooled(
        match_instances(ours, np.zeros_like(ours) if truth is None else truth)
        for ours, truth in zip(found, truths, strict=True)
    )
    large, _ = large_and_small(matching)
    errors = d50_and_d80(matching.found.areas) / d50_and_d80(matching.true.areas) - 1
    shares = matching.counts.f1, large.found_share, large.false_share
    return [*shares, *(f"{error:+.1%}" for error in errors), *times]


def d50_and_d80(areas: np.ndarray) -> np.ndarray:
    sizes = Distribution.of(equivalent_diameter(areas))
    return np.array([sizes.size_at(0.5), sizes.size_at(0.8)])


if __name__ == "__main__":
    main()
