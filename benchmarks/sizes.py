"""How true the sizes of exact outlines are, and how soon a camera gets its answer.

python -m benchmarks.sizes                   the errors and the intervals
python -m benchmarks.sizes --time MODEL      the timings alone, with a trained model or "otsu"
"""

import argparse
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.isolate_cases import print_row
from benchmarks.server import FACETRY, Server, seconds, wait_for
from pipelines.core.result import read_result
from pipelines.fragments.lumps import Lumps, measure_lumps
from pipelines.fragments.plane import plane_of
from pipelines.fragments.spec import Sizing
from pipelines.fragments.summary import summarise
from pipelines.samples.belts.generate import KINDS, Filming, write_belt
from pipelines.samples.belts.load import loaded_belt
from pipelines.scoring.sizes import Distribution

SHARES = (0.1, 0.5, 0.8)
BELTS, SIDE = 4, 1024
# The corners of a belt, as a camera sees them that is twice as far from one end as from the other.
TILTED = (256, 200, 768, 200, 1024, 900, 0, 900)
FRAMES = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", metavar="MODEL")
    if model := parser.parse_args().time:
        with tempfile.TemporaryDirectory() as folder:
            time_frames(Path(folder), ["--method" if model == "otsu" else "--model", model])
        return
    chance = np.random.default_rng(0)
    belts = [loaded_belt(chance, (SIDE, SIDE), *KINDS["ore"]).lumps for _ in range(BELTS)]
    print_row("Error of", "D10", "D50", "D80")
    for side in (512, 320):
        cut_lumps(belts, side)
    tilt(belts)
    print_row("Intervals that hold", "D10", "D50", "D80", "Top size")
    for count in (15, 150, 1000):
        coverage(chance, count)


def cut_lumps(belts: list[np.ndarray], side: int) -> None:
    """Frames at even steps over belts that are laid side by side without end."""
    whole = [_measure(np.pad(belt, 8), Sizing()) for belt in belts]
    steps = [(y, x) for y in range(0, SIDE + 8, 129) for x in range(0, SIDE + 8, 129)]
    frames = []
    for belt in belts:
        # Each copy has numbers of its own, and lies a gap apart from the next.
        tile = np.pad(belt, 4)
        copies = [tile + (tile > 0) * np.uint16(copy * belt.max()) for copy in range(4)]
        endless = np.block([copies[:2], copies[2:]])
        frames += [_measure(endless[y : y + side, x : x + side], Sizing()) for y, x in steps]
    truth = _plain_sizes([lumps.diameters for lumps in whole])
    ways = {
        "corrected": _sizes(frames, Sizing()),
        "cut lumps left out": _plain_sizes([own.diameters[~own.is_cut] for own in frames]),
        "cut lumps as seen": _plain_sizes([own.diameters for own in frames]),
    }
    for way, sizes in ways.items():
        _print_errors(f"{side} px frames, {way}", sizes, truth)


def tilt(belts: list[np.ndarray]) -> None:
    square = np.array([[0, 0], [SIDE, 0], [SIDE, SIDE], [0, SIDE]], np.float32)
    view = cv2.getPerspectiveTransform(square - 0.5, np.reshape(TILTED, (4, 2)).astype("f4") - 0.5)
    seen = [cv2.warpPerspective(b, view, (SIDE, SIDE), flags=cv2.INTER_NEAREST) for b in belts]
    truth = _sizes([_measure(belt, Sizing()) for belt in belts], Sizing())
    ways = {
        "four points": Sizing(corners=TILTED, corners_mm=(SIDE, SIDE), region=TILTED),
        "a line across the middle": Sizing(line=(128, 550, 896, 550), line_mm=SIDE, region=TILTED),
    }
    for way, sizing in ways.items():
        sizes = _sizes([_measure(outlined, sizing) for outlined in seen], sizing)
        _print_errors(f"Tilted, {way}", sizes, truth)


def coverage(chance: np.random.Generator, count: int) -> None:
    """On 1,000 samples of a log-normal distribution."""
    samples = chance.lognormal(3, 0.5, (1000, count))
    truth = [*_plain_sizes([samples.ravel()]), np.median(samples.max(axis=1))]
    found = [[*map(own.estimate, SHARES), own.top_size()] for own in map(Distribution.of, samples)]
    hits = [[s.low <= t <= s.high for s, t in zip(row, truth, strict=True)] for row in found]
    print_row(f"{count} lumps", *(f"{share:.0%}" for share in np.mean(hits, axis=0)))


def time_frames(folder: Path, finder: list[str]) -> None:
    write_belt(photos := folder / "belt", "ore", 0, Filming(FRAMES))
    subprocess.run([*FACETRY, "fragments", photos, "--out", folder / "out", *finder], check=True)
    timings = read_result(folder / "out")["timings"]
    each = sum(
        taken for stage, taken in timings.items() if stage.startswith(("Outlining", "Saving"))
    )
    print_row("The command, frames a second once it has started", f"{FRAMES / each:.1f}")
    frames = [path.read_bytes() for path in sorted(photos.glob("images/*"))]
    with Server(folder) as server, server.api(token := server.add_user("engineer")[-1]) as api:
        subprocess.run(server.push_command(token, photos, "--kind", "photos"), check=True)
        where = ["--url", server.url, "--token", token, "--project", "Pushed"]
        subprocess.run([*FACETRY, "camera", "Belt", *finder, *where], check=True)

        def post(frame: bytes) -> None:
            api.post("/cameras/1/frames", content=frame).raise_for_status()

        def answer_time(some: list[bytes]) -> str:
            return f"{1000 * statistics.median(seconds(partial(post, f)) for f in some):.0f} ms"

        print_row("The first posted frame", answer_time(frames[:1]))
        print_row("A posted frame", answer_time(frames))
        wait_for(lambda: api.get("/captures/1/labels").json()["items"])
        for _ in range(20):
            api.post("/captures/1/fragments", json={"camera": 1}).raise_for_status()
        wait_for(lambda: api.get("/runs/1").json()["task"]["started"], pause=0.2)
        print_row("A posted frame, with 20 runs queued", answer_time(frames))


def _measure(outlined: np.ndarray, sizing: Sizing) -> Lumps:
    plane = plane_of(sizing, *outlined.shape[::-1])
    return measure_lumps(outlined * plane.inside, plane, sizing)


def _sizes(photos: list[Lumps], sizing: Sizing) -> list[float]:
    sizes = summarise(photos, sizing)
    return [size.value for size in (sizes.d10, sizes.d50, sizes.d80) if size]


def _plain_sizes(diameters: list[np.ndarray]) -> list[float]:
    return list(map(Distribution.of(np.concatenate(diameters)).size_at, SHARES))


def _print_errors(name: str, sizes: list[float], truth: list[float]) -> None:
    print_row(name, *(f"{error:+.1%}" for error in np.divide(sizes, truth) - 1))


if __name__ == "__main__":
    main()
