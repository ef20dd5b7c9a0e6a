"""Train the part network on simulated spacecraft, and score it on others and on public cases.

python -m benchmarks.deeplab WORK [--public data/parts] [--seeds N...] [--time]

WORK keeps the cases, the checkpoint and the models, so the same command goes on after a stop.
"""

import argparse
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks.isolate_cases import find_cases, print_row, timed
from benchmarks.parts import FRAMES, Trials, clusterings
from pipelines.capture.inventory import inspect_capture
from pipelines.core.card import Ancestor, Card, read_card
from pipelines.exchange.label_set import resized
from pipelines.exchange.reading import read_labels
from pipelines.parts.deeplab.predict import PartNetwork
from pipelines.parts.deeplab.transfer import label_points
from pipelines.projection.canvas import Canvas
from pipelines.projection.lifting import lift
from pipelines.projection.sightings import sighting_of
from pipelines.samples.parts.generate import Recording, write_sequence
from pipelines.scoring.overlap import Confusion, confusion, mean

FACETRY = (sys.executable, "-m", "webapp")
TRAINING_SEEDS, UNSEEN_SEEDS = range(1000, 1600), range(200, 210)
# Few photos of many craft teach more than many photos of few.
TRAINING_RECORDING = Recording(photos=4, photo_side=768, points=0)
# Each training goes on from the one before: first the craft as a whole, and then their details.
TRAININGS = {
    "first": "--steps 6400 --picture-size 576 --border-share 0 --validation-share 0.01",
    "model": "--steps 4000 --picture-size 768 --border-share 0.5 --frozen-share 0 "
    "--learning-rate 0.0008",
}
PIXELS, DEFAULT = "pixels", "default"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("--public", type=Path, help="Score the cases in this folder too.")
    parser.add_argument("--seeds", type=int, nargs="+", default=UNSEEN_SEEDS, help="Score these.")
    parser.add_argument("--time", action="store_true", help="Only time the whole command.")
    arguments = parser.parse_args()
    work, model = arguments.work, train(arguments.work)
    unseen = simulate(work / "unseen", arguments.seeds, Recording())
    if arguments.time:
        time_case(unseen[0], model, work / "out")
        return
    card, network = read_card(model), PartNetwork.load(model)
    trainings: list[Ancestor | Card] = [*card.lineage, card]
    for training in trainings:
        print(f"Trained for {training.steps:,} steps, in {training.seconds / 60:.0f} minutes.")
    score_cases(unseen, network)
    if arguments.public:
        score_cases(find_cases(arguments.public), network)


def train(work: Path) -> Path:
    """Make the models that are missing, and return the last."""
    start: list[str | Path] = []
    for name, options in TRAININGS.items():
        model = work / f"{name}.safetensors"
        if not model.exists():
            simulate(work / "training", TRAINING_SEEDS, TRAINING_RECORDING)
            command = (*FACETRY, "train", "parts", work / "training", "--out", model, *start)
            subprocess.run([*command, *options.split()], check=True)
        start = ["--from", model]
    return model


def simulate(folder: Path, seeds: Sequence[int], recording: Recording) -> list[Path]:
    """Write the cases that are missing. One that was cut short never gets its name."""
    cases, unfinished = [folder / f"spacecraft-{seed}" for seed in seeds], folder / "unfinished"
    for seed, case in zip(seeds, tqdm(cases, disable=None, leave=False), strict=True):
        if not case.exists():
            shutil.rmtree(unfinished, ignore_errors=True)
            write_sequence(unfinished, "spacecraft", seed, recording)
            unfinished.rename(case)
    return cases


def score_cases(cases: list[Path], network: PartNetwork) -> None:
    """Figures for points are means over the cases; those for pixels are of all together."""
    scores: dict[str, list[Confusion]] = defaultdict(list)
    parts = range(1, len(network.classes))

    def print_means(name: str, rows: list[Confusion]) -> None:
        # As in the mean F1, a class counts only in the cases that have it.
        f1 = (mean(row.of(part).f1 for row in rows if part in row.present) for part in parts)
        print_row(name, mean(row.accuracy for row in rows), mean(r.macro_f1 for r in rows), *f1)

    print_row("", "accuracy", "mean F1", *network.classes[1:])
    for case in cases:
        for method, found in measure(case, network):
            scores[method].append(found)
        print_means(case.name, scores[DEFAULT][-1:])
    pixels = reduce(add, scores.pop(PIXELS))
    for method, rows in scores.items():
        print_means(f"Mean, {method}", rows)
    print(f"Photos: mean pixel accuracy {pixels.mean_accuracy:.4f}, IoU {pixels.mean_iou:.4f}\n")


def measure(case: Path, network: PartNetwork) -> Iterator[tuple[str, Confusion]]:
    capture = inspect_capture(case / "capture").capture()
    truth = read_labels(case / "truth", capture.photos).with_classes(network.classes)
    assert truth.surface
    canvas, points = Canvas.of(capture), truth.surface.classes
    pictures = [network.probabilities(view.photo) for view in canvas.site.views]
    for view, picture in zip(canvas.site.views, pictures, strict=True):
        mask = resized(truth.photos[view.photo.name], (picture.shape[1], picture.shape[0]))
        yield PIXELS, confusion(picture.argmax(axis=2), mask.classes)
    for method, labels in transfers(canvas, pictures):
        yield method, confusion(canvas.to_full(labels), points)
    for method, labels in clusterings(case, points):
        yield method, confusion(labels, points)


def transfers(canvas: Canvas, pictures: list[np.ndarray]) -> Trials:
    posed = list(zip((view.camera for view in canvas.site.views), pictures, strict=True))
    sightings, points = [sighting_of(canvas, *pair) for pair in posed], canvas.surface.centres
    yield DEFAULT, lift(canvas, sightings).labels
    yield f"{DEFAULT}, no CRF", lift(canvas, sightings, crf=False).labels
    for frame in FRAMES:
        yield f"{DEFAULT}, one view", lift(canvas, [sightings[frame]]).labels
    yield "published", label_points(points, posed)
    yield "published, no CRF", label_points(points, posed, crf=False)
    for frame in FRAMES:
        yield "published, one view", label_points(points, [posed[frame]])


def time_case(case: Path, model: Path, out: Path) -> None:
    for method in ("auto", "deeplab-crf"):
        options = ("--model", model, "--method", method, "--out", out, "--overwrite")
        cost = timed(*FACETRY, "parts", case / "capture", *options)
        print_row(method, f"{cost.seconds:.1f} s", f"{cost.gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
