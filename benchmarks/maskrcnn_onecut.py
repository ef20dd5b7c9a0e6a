"""Train Mask R-CNN, and print the paper's two tables for the captures that it has not seen.

python -m benchmarks.maskrcnn_onecut CAPTURES WORK [--guards] [--timing]

In name order, every other case below CAPTURES is trained on, with generated captures; the rest are
scored. WORK keeps the generated captures and the model, so that a second run only scores.
"""

import argparse
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.isolate_cases import ISOLATE, find_cases, print_row, timed, warm_up
from benchmarks.server import FACETRY, seconds
from pipelines.capture.inventory import inspect_capture
from pipelines.core.card import read_card
from pipelines.core.result import read_result
from pipelines.exchange.reading import read_labels
from pipelines.files.photos import open_photo
from pipelines.isolate.maskrcnn_onecut.method import full_size, load_finder, mask_photos
from pipelines.isolate.maskrcnn_onecut.recipe import ObjectFinder
from pipelines.samples.generate import write_sample
from pipelines.samples.kinds import KINDS
from pipelines.samples.options import Size
from pipelines.scoring.overlap import Overlap, confusion, mean, overlap

# Many scenes teach more than many views of each. The other benchmarks use lower seeds.
SEEDS = range(100, 116)
SIZE = Size(photos=4, photo_side=384, faces=1000)
# This seed holds back generated captures only, of which there are plenty.
TRAINING = ("--small", "--steps", "2200", "--validation-share", "0.02", "--seed", "1")
STAGES = {"Mask R-CNN": "network", "One Cut": "cut", "Union": "union"}
LARGE_PIXELS = 20e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("captures", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--timing", action="store_true", help="Only time, on two cases.")
    parser.add_argument("--guards", action="store_true", help="Depart from the published method.")
    options = parser.parse_args()
    cases = find_cases(options.captures)
    model, unseen = train(cases[::2], options.work), cases[1::2]
    finder = load_finder(model)
    if options.timing:
        unseen = sorted(unseen, key=lambda case: len(list(case.rglob("*.png"))))[:2]
    else:
        print_photo_table(finder, options.guards, unseen)
    with tempfile.TemporaryDirectory() as scratch:
        print_triangle_tables(model, options.guards, unseen, Path(scratch))
        large = time_a_large_photo(finder, unseen[0], Path(scratch))
    print(f"\nOne 20-megapixel photo: {large:.1f} s")


def train(cases: list[Path], work: Path) -> Path:
    model = work / "model.safetensors"
    if not model.exists():
        for kind, seed in product(KINDS, SEEDS):
            if not (case := work / "generated" / f"{kind}-{seed}").exists():
                write_sample(work / "unfinished", kind, seed, SIZE)
                case.parent.mkdir(exist_ok=True)
                (work / "unfinished").rename(case)
        data = map(str, [work / "generated", *cases])
        subprocess.run([*FACETRY, "train", "isolate", *data, "--out", model, *TRAINING], check=True)
    card = read_card(model)
    photos = sum(len(used.photos) for used in card.data if used.use == "training")
    print(f"Trained on {photos} photos, for {card.steps} steps in {card.seconds / 60:.0f} min.")
    return model


def print_photo_table(finder: ObjectFinder, guarded: bool, cases: list[Path]) -> None:
    print()
    print_row("Photos", *(cell for name in STAGES for cell in (name, "", "")))
    print_row("", *["mP", "mR", "mIoU"] * len(STAGES))
    print_rows({case.name: score_photos(finder, guarded, case) for case in cases})


def score_photos(finder: ObjectFinder, guarded: bool, case: Path) -> list[float]:
    photos = inspect_capture(case / "capture").photos
    truth = read_labels(case / "truth", photos).photos
    scores: dict[str, list[Overlap]] = {stage: [] for stage in STAGES.values()}
    for masks in mask_photos(finder, [photo for photo in photos if photo.name in truth], guarded):
        true = truth[masks.photo.name].classes
        for stage, overlaps in scores.items():
            overlaps.append(overlap(full_size(getattr(masks, stage), masks.photo), true))
    return [
        mean(getattr(photo, score) for photo in overlaps)
        for overlaps in scores.values()
        for score in ("precision", "recall", "iou")
    ]


def print_triangle_tables(model: Path, guarded: bool, cases: list[Path], scratch: Path) -> None:
    warm_up(cases[-1], scratch)
    trained = ["--model", str(model), "--guards" if guarded else "--no-guards"]
    for method, options in {"maskrcnn-onecut": trained, "auto": []}.items():
        print()
        print_row(f"Triangles, {method}", "P", "R", "IoU", "deleted", "remaining", "seconds")
        rows = {c.name: score_triangles(c, scratch / method / c.name, options) for c in cases}
        print_rows(rows)


def score_triangles(case: Path, out: Path, options: list[str]) -> list[float]:
    cost = timed(*ISOLATE, case / "capture", "--out", out, *options)
    if read_result(out).get("model", {}).get("trained_on"):
        raise SystemExit(f"The model was trained on {case}. Give another WORK folder.")
    counts = confusion(np.load(out / "labels.npy"), np.load(case / "truth" / "labels.npy"))
    kept = counts.foreground
    shares = [counts.wrongly_deleted, counts.remaining]
    return [kept.precision, kept.recall, kept.iou, *shares, cost.seconds]


def time_a_large_photo(finder: ObjectFinder, case: Path, scratch: Path) -> float:
    """From its file to its mask at full size."""
    small = Image.fromarray(inspect_capture(case / "capture").photos[0].read())
    scale = np.sqrt(LARGE_PIXELS / (small.width * small.height))
    small.resize((round(scale * small.width), round(scale * small.height))).save(scratch / "l.jpg")
    photo = open_photo(scratch / "l.jpg", "l.jpg")
    return seconds(lambda: full_size(next(mask_photos(finder, [photo], False)).union, photo))


def print_rows(rows: dict[str, list[float]]) -> None:
    for name, row in rows.items():
        print_row(name, *row)
    print_row("mean", *np.mean(list(rows.values()), axis=0))


if __name__ == "__main__":
    main()
