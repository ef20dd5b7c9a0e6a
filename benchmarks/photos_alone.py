"""Score and time masks from photos alone, and from an export that has only tie points.

python -m benchmarks.photos_alone DATA [--cases FOLDER...]

DATA is the folder of public test data. Other cases each hold `capture/images` and `truth/masks`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.isolate_cases import ISOLATE, print_row, score_masks, timed
from pipelines.capture.inventory import inspect_capture
from pipelines.core.result import read_result
from pipelines.files.masks import mask_names, read_mask
from pipelines.scoring.overlap import overlap

_POSE_STAGES = ("Finding features in the photos", "Matching the photos", "Solving the camera poses")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", nargs="+", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    heads = [options.data / "captures" / "real" / name for name in ("marble-head", "bronze-head")]
    print_row("", "photos", "aligned", "mask IoU", "poses s", "whole s", "GB")
    for case in options.cases or heads:
        with tempfile.TemporaryDirectory() as scratch:
            _photos_alone(case, Path(scratch))
    if not options.cases:
        with tempfile.TemporaryDirectory() as scratch:
            _tie_points(options.data / "exports" / "axe-photoscan", Path(scratch))


def _photos_alone(case: Path, out: Path) -> None:
    cost = timed(*ISOLATE, case / "capture" / "images", "--out", out)
    result = read_result(out)
    photos = len(result["inputs"])
    aligned = photos - len(result["unaligned_photos"])
    poses = sum(result["timings"][stage] for stage in _POSE_STAGES)
    costs = f"{poses:.0f}", f"{cost.seconds:.0f}", f"{cost.gigabytes:.1f}"
    print_row(case.name, str(photos), str(aligned), score_masks(out, case), *costs)


def _tie_points(export: Path, out: Path) -> None:
    """Scored against the masks that came with the export, which the command leaves unused."""
    cost = timed(*ISOLATE, export, "--out", out, "--refine-masks")
    found = inspect_capture(export)
    names = mask_names(photo.name for photo in found.photos)
    scores = [
        overlap(read_mask(out / "masks" / names[photo]), read_mask(theirs)).iou
        for photo, theirs in found.masks.items()
    ]
    costs = "given", f"{cost.seconds:.0f}", f"{cost.gigabytes:.1f}"
    print_row(export.name, str(len(names)), str(len(found.views)), float(np.mean(scores)), *costs)


if __name__ == "__main__":
    main()
