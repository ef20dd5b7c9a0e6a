"""What the isolation benchmarks share: running a whole command on a case, and scoring it.

A case is a folder that holds `capture/` and `truth/`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipelines.capture.inventory import inspect_capture
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import write_geometry
from pipelines.files.masks import read_mask
from pipelines.scoring.overlap import Overlap, mean, overlap

ISOLATE = (sys.executable, "-m", "webapp", "isolate")
BASELINE = (sys.executable, "-m", "benchmarks.isolate_baseline")


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def find_cases(folder: Path) -> list[Path]:
    cases = sorted(truth.parent.parent for truth in folder.rglob("truth/labels.npy"))
    if not cases:
        raise SystemExit(f"{folder} holds no case: a folder with capture/ and truth/labels.npy.")
    return cases


def timed(*command: str | Path) -> Cost:
    """Run a whole command with an empty embedding cache."""
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, env=os.environ | {"FACETRY_CACHE": cache}, stdout=log, stderr=log
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{log.read()}")
    return Cost(seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6))


def warm_up(case: Path, scratch: Path) -> None:
    """One untimed run, which downloads the weights and compiles the kernels on a new machine."""
    timed(*ISOLATE, case / "capture", "--out", scratch / "warm-up")


def score_labels(out: Path, case: Path) -> Overlap:
    return overlap(np.load(out / "labels.npy"), np.load(case / "truth" / "labels.npy"))


def score_masks(out: Path, case: Path) -> float:
    """The mean IoU over the photos that have a true mask; a missing mask counts as 0."""
    truths = case / "truth" / "masks"
    pairs = [(out / "masks" / path.relative_to(truths), path) for path in truths.rglob("*.png")]
    scores = [
        overlap(read_mask(ours), read_mask(truth)).iou if ours.exists() else 0.0
        for ours, truth in pairs
    ]
    return mean(scores)


def as_cloud(capture: Path, copy: Path) -> Path:
    """Copy a capture, with its face centres in place of its mesh."""
    found = inspect_capture(capture)
    assert found.geometry is not None
    shutil.copytree(capture, copy, copy_function=shutil.copyfile)
    mesh = copy / found.geometry_files[0]
    mesh.parent.chmod(0o755)
    mesh.unlink()
    write_geometry(mesh.with_suffix(".ply"), Geometry(found.geometry.element_centres()))
    return copy


def print_row(name: str, *cells: str | float) -> None:
    texts = [cell if isinstance(cell, str) else f"{cell:.4f}" for cell in cells]
    print(f"{name:<28}" + "".join(f"{text:>13}" for text in texts), flush=True)
