"""Part labelling from four photos, beside its ablations and two clustering baselines.

python -m benchmarks.parts FOLDER [--compare] [--next-photo] [--time]
python -m benchmarks.parts --seeds 100 101
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.cluster import Birch, KMeans

from benchmarks.isolate_cases import find_cases, print_row, timed
from pipelines.capture.inventory import inspect_capture
from pipelines.core.job import Order
from pipelines.core.result import execute
from pipelines.exchange.reading import read_labels
from pipelines.files.labels import UNSURE
from pipelines.parts.spec import PARTS, PartsSettings
from pipelines.projection.canvas import Canvas
from pipelines.projection.lifting import lift
from pipelines.projection.sightings import sighting_of
from pipelines.samples.parts.generate import KINDS, write_sequence
from pipelines.scoring.overlap import confusion

COMMAND = (sys.executable, "-m", "webapp", "parts")
FRAMES = (0, 7, 13, 19)

Trials = Iterator[tuple[str, np.ndarray]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, nargs="+", default=[], help="Simulate these cases.")
    parser.add_argument("--compare", action="store_true", help="Add ablations and baselines.")
    parser.add_argument("--next-photo", action="store_true", help="Follow the suggestions.")
    parser.add_argument("--time", action="store_true", help="Only time the whole command.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for seed in arguments.seeds:
            for kind in KINDS:
                write_sequence(scratch / "cases" / f"{kind}-{seed}", kind, seed)
        cases = find_cases(arguments.folder or scratch / "cases")
        if arguments.time:
            time_cases(cases, scratch)
        else:
            score_cases(cases, scratch, arguments.compare, arguments.next_photo)


def score_cases(cases: list[Path], scratch: Path, compare: bool, next_photo: bool) -> None:
    scores: dict[str, list[tuple[float, float]]] = {}
    print_row("", "accuracy", "macro F1")
    for case in cases:
        truth = np.load(case / "truth" / "labels.npy")
        trials = [("default", label(case, FRAMES, scratch)[0])]
        trials += [*ablations(case, scratch), *clusterings(case, truth)] if compare else []
        trials += suggestions(case, scratch) if next_photo else []
        for method, labels in trials:
            found = confusion(labels, truth)
            scores.setdefault(method, []).append((found.accuracy, found.macro_f1))
        print_row(case.name, *scores["default"][-1])
    for method, rows in scores.items():
        print_row(f"Mean, {method}", *np.mean(rows, axis=0))


def label(
    case: Path, frames: Sequence[int], scratch: Path, method: str = "auto"
) -> tuple[np.ndarray, int]:
    """The job's labels, and the frame that it suggests."""
    settings = PartsSettings.parse({"masks": give(case, frames, scratch), "method": method})
    result = execute(PARTS, Order(case / "capture", scratch / "out"), settings, overwrite=True)
    stems = [mask.stem for mask in sorted((case / "truth" / "masks").iterdir())]
    suggested = stems.index(Path(result["next_photos"][0]["photo"]).stem)
    return np.load(scratch / "out" / "labels.npy"), suggested


def give(case: Path, frames: Sequence[int], scratch: Path) -> Path:
    """A folder with the true masks of these frames alone."""
    folder, masks = scratch / "given", sorted((case / "truth" / "masks").iterdir())
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for file in (case / "truth" / "classes.txt", *(masks[frame] for frame in frames)):
        shutil.copyfile(file, folder / file.name)
    return folder


def ablations(case: Path, scratch: Path) -> Trials:
    capture = inspect_capture(case / "capture").capture()
    canvas, given = Canvas.of(capture), read_labels(give(case, FRAMES, scratch), capture.photos)
    sightings = [
        sighting_of(canvas, view.camera, given.photos[view.photo.name].classes)
        for view in canvas.site.views
        if view.photo.name in given.photos
    ]
    yield "no CRF", canvas.to_full(lift(canvas, sightings, crf=False).labels)
    for sighting in sightings:
        yield "one view", canvas.to_full(lift(canvas, [sighting]).labels)
    yield "published transfer", label(case, FRAMES, scratch, "deeplab-crf")[0]


def clusterings(case: Path, truth: np.ndarray) -> Trials:
    """On position and colour. They are told how many classes there are, and which a cluster is."""
    cloud = inspect_capture(case / "capture").capture().geometry
    assert cloud.colours is not None
    groups = [each - each.mean(axis=0) for each in (cloud.vertices, cloud.colours)]
    features = np.hstack([each / each.std() for each in groups])
    count = len(set(np.unique(truth)) - {UNSURE})
    for name, clusterer in (
        ("K-means", KMeans(count, n_init=4, random_state=0)),
        ("BIRCH", Birch(n_clusters=count)),
    ):
        clusters = clusterer.fit(features[::5]).predict(features)
        names = [np.bincount(truth[clusters == c])[:UNSURE].argmax() for c in range(count)]
        yield name, np.array(names, np.uint8)[clusters]


def suggestions(case: Path, scratch: Path) -> Trials:
    """From the first frame, three suggested photos; to be compared with the four fixed ones."""
    frames = [FRAMES[0]]
    for _ in FRAMES:
        labels, suggested = label(case, frames, scratch)
        frames.append(suggested)
    yield "three suggested", labels


def time_cases(cases: list[Path], scratch: Path) -> None:
    for case in (cases[0], *cases):  # The first run may have to compile the kernels.
        options = ("--masks", give(case, FRAMES, scratch), "--out", scratch / "out", "--overwrite")
        cost = timed(*COMMAND, case / "capture", *options)
        print_row(case.name, f"{cost.seconds:.2f} s", f"{cost.gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
