"""Does the pose check pass sound captures and refuse wrong ones?

python -m benchmarks.alignment FOLDER...

Each FOLDER holds cases with `capture/` and `truth/`. Every case is checked as it is, as a sparse
cloud, in each known frame, and with its geometry made wrong in several ways.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from pipelines.capture.capture import Capture
from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import open_capture
from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.projection.alignment import measure_fit
from pipelines.projection.framing import up_direction

_OUTCOMES = ("fits", "loose", "unknown", "refused", "wrong frame")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    cases = sorted(p.parent for f in parser.parse_args().folders for p in f.glob("**/truth"))
    outcomes: dict[str, Counter] = defaultdict(Counter)
    seconds = []
    stranger = _load(cases[-1])
    for case in cases:
        capture, middle, radius = loaded = _load(case)
        agreements = []
        for name, geometry, frame in _variants(capture, middle, radius, stranger):
            start = time.process_time()
            fit = measure_fit(capture.views, geometry, capture.frames)
            if name == "as it is":
                seconds.append(time.process_time() - start)
            took_another = frame is not None and fit.frame is not capture.frames[frame]
            outcome = "refused" if fit.problem else "wrong frame" if took_another else fit.verdict
            outcomes[name][outcome] += 1
            agreements.append(f"{fit.agreement or 0:.2f}{outcome[0]}")
        print(f"{case.name:<28}", *agreements, flush=True)
        stranger = loaded
    print(f"\n| Geometry | {' | '.join(_OUTCOMES)} |\n|{'---|' * (len(_OUTCOMES) + 1)}")
    for name, counts in outcomes.items():
        print(f"| {name} | {' | '.join(str(counts[outcome]) for outcome in _OUTCOMES)} |")
    print(f"\nCPU seconds as it is: median {np.median(seconds):.2f}, most {max(seconds):.2f}")


def _load(case: Path) -> tuple[Capture, np.ndarray, float]:
    """The capture, and its object's middle and radius."""
    capture = open_capture(case / "capture", CaptureChoice(), Progress())
    points = capture.geometry.element_centres()[np.load(case / "truth" / "labels.npy") == 1]
    middle = points.mean(axis=0)
    return capture, middle, float(np.linalg.norm(points - middle, axis=1).max())


def _variants(
    capture: Capture, middle: np.ndarray, radius: float, stranger: tuple[Capture, np.ndarray, float]
) -> Iterator[tuple[str, Geometry, int | None]]:
    """Name, geometry, and the index of its right frame where it has one."""
    vertices, faces = capture.geometry.vertices, capture.geometry.faces
    yield "as it is", capture.geometry, 0
    yield "2,000 of its points", Geometry(np.random.default_rng(0).choice(vertices, 2000)), 0
    for index, frame in enumerate(capture.frames[1:], start=1):
        yield f"to be taken {frame.name}", Geometry(vertices @ frame.matrix[:3, :3], faces), index
    up = up_direction(capture.views)
    level = np.cross(up, capture.views[0].camera.forward)
    level /= np.linalg.norm(level)
    centred = vertices - middle
    wrong = {
        "tipped by 90 degrees": Rotation.from_rotvec(level * np.pi / 2).apply(centred),
        "upside down": Rotation.from_rotvec(level * np.pi).apply(centred),
        "spun by 90 degrees": Rotation.from_rotvec(up * np.pi / 2).apply(centred),
        "slid by its radius": centred + radius * level,
        "lifted by a third of its radius": centred + radius * up / 3,
        "1.5 times as large": centred * 1.5,
        "1,000 times as large": centred * 1000,
    }
    for name, moved in wrong.items():
        yield name, Geometry(moved + middle, faces), None
    other, other_middle, other_radius = stranger
    placed = (other.geometry.vertices - other_middle) * radius / other_radius + middle
    yield "another object in its place", Geometry(placed, other.geometry.faces), None


if __name__ == "__main__":
    main()
