"""Time and memory of part labelling on 5 million points with 200 masks.

python -m benchmarks.parts_scale [--keep FOLDER]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from benchmarks.isolate_cases import print_row, timed
from benchmarks.parts import COMMAND
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.samples.parts.generate import Recording, write_sequence
from pipelines.scoring.overlap import confusion

PHOTOS, POINTS = 200, 5_000_000
# Scanning is slow, so each scanned point becomes several, within its own spacing.
_COPIES = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="Make the case here, or reuse it.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        case, out = arguments.keep or Path(name) / "case", Path(name) / "out"
        if not case.exists():
            write_case(case)
        cost = timed(*COMMAND, case / "capture", "--masks", case / "truth" / "masks", "--out", out)
        found = confusion(np.load(out / "labels.npy"), np.load(case / "truth" / "labels.npy"))
    print_row("", "time", "memory", "accuracy", "macro F1")
    cells = (f"{cost.seconds:.0f} s", f"{cost.gigabytes:.1f} GB", found.accuracy, found.macro_f1)
    print_row(f"{POINTS:,} points", *cells)


def write_case(case: Path) -> None:
    write_sequence(case, "spacecraft", 200, Recording(photos=PHOTOS, points=POINTS // _COPIES))
    cloud_file, labels_file = case / "capture" / "cloud.ply", case / "truth" / "labels.npy"
    cloud = read_geometry(cloud_file)
    assert cloud.colours is not None
    spacing = np.median(KDTree(cloud.vertices).query(cloud.vertices[::100], [2])[0])
    points = np.tile(cloud.vertices, (_COPIES, 1))
    points += np.random.default_rng(0).normal(scale=spacing / 2, size=points.shape)
    write_geometry(cloud_file, Geometry(points, colours=np.tile(cloud.colours, (_COPIES, 1))))
    np.save(labels_file, np.tile(np.load(labels_file), _COPIES))


if __name__ == "__main__":
    main()
