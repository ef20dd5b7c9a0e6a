"""Score and time `facetry isolate` on every case below a folder.

python -m benchmarks.isolate FOLDER [--cloud] [--refine-masks] [--re-solve] [--baseline]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.isolate_cases import (
    BASELINE,
    ISOLATE,
    as_cloud,
    find_cases,
    print_row,
    score_labels,
    score_masks,
    timed,
    warm_up,
)
from pipelines.core.job import Order
from pipelines.core.result import execute, read_result
from pipelines.files.geometry_io import read_geometry
from pipelines.isolate.spec import ISOLATE as JOB
from pipelines.isolate.spec import IsolateSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cloud", action="store_true", help="Use face centres as a point cloud.")
    parser.add_argument("--refine-masks", action="store_true")
    parser.add_argument("--re-solve", action="store_true", help="Also time one click.")
    parser.add_argument("--baseline", action="store_true", help="Also run SAM on every photo.")
    options = parser.parse_args()
    cases = find_cases(options.folder)
    rows: list[dict[str, float]] = []
    with tempfile.TemporaryDirectory() as scratch:
        warm_up(cases[0], Path(scratch))
        for number, case in enumerate(cases):
            rows.append(measure(case, Path(scratch, str(number)), options))
            if number == 0:
                print_row("", *rows[0])
            print_row(case.name, *rows[-1].values())
    table = np.array([list(row.values()) for row in rows])
    print_row("mean", *table.mean(axis=0))
    print_row("least", *table.min(axis=0))


def measure(case: Path, scratch: Path, options: argparse.Namespace) -> dict[str, float]:
    capture, out = case / "capture", scratch / "out"
    if options.cloud:
        capture = as_cloud(capture, scratch / "cloud")
    cost = timed(*ISOLATE, capture, "--out", out, *["--refine-masks"] * options.refine_masks)
    labels = score_labels(out, case)
    row = {
        "IoU": labels.iou,
        "recall": labels.recall,
        "mask IoU": score_masks(out, case),
        "confidence": read_result(out)["confidence"],
        "seconds": cost.seconds,
        "GB": cost.gigabytes,
    }
    if options.re_solve:
        row |= time_a_click(capture, out, scratch)
    if options.baseline:
        seconds = timed(*BASELINE, capture, scratch / "baseline").seconds
        row["baseline IoU"] = score_labels(scratch / "baseline", case).iou
        row |= {"baseline s": seconds, "times faster": seconds / cost.seconds}
    return row


def time_a_click(capture: Path, parent: Path, scratch: Path) -> dict[str, float]:
    """Remove a spot: as a whole command, and in a process that is warm, as the web worker is."""
    spot = read_geometry(next(parent.glob("object.*"))).vertices[0].tolist()
    arguments = ("--from", str(parent), "--remove", *(f"{value:f}" for value in spot))
    command = timed(*ISOLATE, capture, "--out", scratch / "command", *arguments)
    for attempt in ("cold", "warm"):
        start = time.perf_counter()
        order = Order(capture, scratch / attempt, parent=parent)
        execute(JOB, order, IsolateSettings(remove=[spot]))
    return {"click s": time.perf_counter() - start, "click CLI s": command.seconds}


if __name__ == "__main__":
    main()
