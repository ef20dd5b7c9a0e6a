"""Accuracy on fresh generated captures, and how well "needs a look" picks out the failures.

python -m benchmarks.isolate_generated [--seeds 101 102] [--degraded-seeds 103]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.isolate_cases import print_row, score_labels
from pipelines.core.errors import InputError
from pipelines.core.job import Order
from pipelines.core.result import execute
from pipelines.isolate.spec import ISOLATE, IsolateSettings
from pipelines.samples.generate import write_sample
from pipelines.samples.kinds import KINDS
from pipelines.samples.options import DEGRADATIONS

POOR, GOOD = 0.97, 0.99


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="*", default=[101, 102])
    parser.add_argument("--degraded-seeds", type=int, nargs="*", default=[103, 104])
    options = parser.parse_args()
    flaws = [name for name in DEGRADATIONS if name != "none"]
    sound = [(kind, seed, "none") for kind in KINDS for seed in options.seeds]
    degraded = [
        (kind, seed, flaws[(number + seed) % len(flaws)])
        for number, kind in enumerate(KINDS)
        for seed in options.degraded_seeds
    ]
    print_row("", "IoU", "recall", "confidence", "needs a look")
    rows = np.array([measure(*case) for case in sound + degraded])
    for name, part in (("sound", rows[: len(sound)]), ("degraded", rows[len(sound) :])):
        if len(part):
            print_row(f"{name}: mean", *np.nanmean(part[:, :2], axis=0))
            print_row(f"{name}: least", *np.nanmin(part[:, :2], axis=0))
    ious, flagged = rows[:, 0], rows[:, 3] > 0
    for name, chosen in ((f"below {POOR}", ious < POOR), (f"above {GOOD}", ious > GOOD)):
        print(f"Marked as needing a look, {name} IoU: {flagged[chosen].sum()} of {chosen.sum()}")
    print(f"Refused: {np.isnan(ious).sum()}")


def measure(kind: str, seed: int, flaw: str) -> tuple[float, ...]:
    name = f"{kind}-{seed}" + ("" if flaw == "none" else f"-{flaw}")
    with tempfile.TemporaryDirectory() as scratch:
        case, out = Path(scratch, "case"), Path(scratch, "out")
        write_sample(case, kind, seed, flaws=DEGRADATIONS[flaw])
        try:
            result = execute(ISOLATE, Order(case / "capture", out), IsolateSettings())
        except InputError as error:
            print(f"{name} was refused: {error.cause}")
            return (np.nan,) * 4
        score = score_labels(out, case)
    figures = (score.iou, score.recall, result["confidence"])
    print_row(name, *figures, "yes" if result["needs_look"] else "")
    return (*figures, result["needs_look"])


if __name__ == "__main__":
    main()
