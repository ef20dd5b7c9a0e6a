"""Lengths in one photo: errors, intervals and time.

python -m benchmarks.measure FOLDER [--time]
python -m benchmarks.measure FOLDER --vary --seeds 100 101
python -m benchmarks.measure --seeds 100 101 [--depth]
"""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.isolate_cases import print_row, timed
from benchmarks.measure_variations import VARIATIONS, write_variation
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.photos import open_photo
from pipelines.measure.depth import method as depth_reference
from pipelines.measure.depth.maps import DepthMap, read_depth
from pipelines.measure.finding import place_references
from pipelines.measure.geometry import method as geometry
from pipelines.measure.geometry.lines import find_lines
from pipelines.measure.markup import Markup, read_markup
from pipelines.measure.optics import optics_from
from pipelines.measure.sizes import Reading
from pipelines.measure.spec import DepthSettings
from pipelines.measure.upright import Upright
from pipelines.samples.facades.generate import write_facade
from pipelines.samples.facades.kinds import KINDS
from pipelines.scoring.lengths import Lengths

COMMAND = (sys.executable, "-m", "webapp", "measure")
SPECS = ("length", "rectangle", "marker", "parallels")

# What was tried, and its readings, which are None where the method declined.
Trials = Iterator[tuple[str, Markup, list[Reading] | None]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="Holds a folder for each case.")
    parser.add_argument("--seeds", type=int, nargs="+", default=[], help="Generate these cases.")
    parser.add_argument("--vary", action="store_true", help="Make them from the folder's photos.")
    parser.add_argument("--depth", action="store_true", help="Add the method depth-reference.")
    parser.add_argument("--time", action="store_true", help="Only time the whole command.")
    given = parser.parse_args()
    cases = sorted(p.parent for p in given.folder.glob("*/truth.json")) if given.folder else []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if given.time:
            time_cases(cases, scratch)
            return
        if given.vary:
            for number, (case, kind, seed) in enumerate(product(cases, VARIATIONS, given.seeds)):
                write_variation(case, scratch / f"{kind}-{number}", kind, seed)
        else:
            for kind, seed in product(KINDS, given.seeds):
                write_facade(scratch / f"{kind}-{seed}", kind, seed)
        score_cases(sorted(scratch.iterdir()) or cases, given.depth)


def score_cases(cases: list[Path], with_depth: bool) -> None:
    rows: dict[tuple[str, str], list[list[float]]] = {}
    for case in cases:
        photo = Upright.read(open_photo(case / "photo.jpg", case.name))
        truth, kind = json.loads((case / "truth.json").read_text()), case.name.rpartition("-")[0]
        trials = [*by_geometry(case, photo), *(by_depth(case, photo) if with_depth else ())]
        for trial, markup, readings in trials:
            if readings is None:
                print(f"{case.name}, {trial}: declined")
                continue
            for mark, reading in zip(markup.segments, readings, strict=True):
                row = [truth[mark.name], *vars(reading).values()]
                for group in (kind if mark.plane == "wall" else mark.plane, "(all)"):
                    rows.setdefault((trial, group), []).append(row)
    print_row("", "", "lengths", "median error", "within 5%", "held", "half-width")
    for (trial, group), values in sorted(rows.items()):
        found = Lengths(*np.array(values).T)
        shares = found.median_error, found.within(0.05), found.intervals_hold, found.half_width
        print_row(trial, group, str(len(found)), *(f"{s:.2%}".replace("nan%", "") for s in shares))


def by_geometry(case: Path, photo: Upright) -> Trials:
    lines = find_lines(photo)
    specs = {n: read_markup(path) for n in SPECS if (path := case / f"{n}.json").exists()}
    specs["length, no focal"] = specs["length"].model_copy(update={"focal_px": None})
    for trial, markup in specs.items():
        try:
            markup = place_references(markup, photo, None, Progress())
            optics = optics_from(photo.width, photo.height, markup, {})
            solution = geometry.solve(markup, optics, lines)
            yield trial, markup, [solution.measure(mark) for mark in markup.segments]
        except InputError:
            yield trial, markup, None
    known = specs["length"].references[0]
    scale = known.sides[0] / math.dist(*known.points)
    spans = [scale * math.dist(*m.points) for m in specs["length"].segments]
    yield "pixels scaled", specs["length"], [Reading(s, np.nan, np.nan) for s in spans]


def by_depth(case: Path, photo: Upright) -> Trials:
    """On the true depth, made wrong as networks make it: in scale, and as shifted inverse depth."""
    true, rng = (
        read_depth(case / "depth.npy", False, photo),
        np.random.default_rng([*case.name.encode()]),
    )
    scale = 1.3 ** rng.normal()
    inverse = scale / true.values
    shifted = inverse - rng.uniform(0, 0.8) * np.nanmin(inverse)
    maps = {
        "depth": DepthMap(scale * true.values, False, true.error),
        "inverse": DepthMap(shifted, True, true.error),
    }
    uses = (("length", 1, "k = 1"), ("length", None, "length"), ("rectangle", None, "rectangle"))
    for (name, depth), (spec, k, use) in product(maps.items(), uses):
        markup = read_markup(case / f"{spec}.json")
        optics = optics_from(photo.width, photo.height, markup, {})
        try:
            solution = depth_reference.solve(markup, optics, depth, DepthSettings.parse({"k": k}))
            yield f"{name}, {use}", markup, [solution.measure(mark) for mark in markup.segments]
        except InputError:
            yield f"{name}, {use}", markup, None


def time_cases(cases: list[Path], scratch: Path) -> None:
    print_row("", "command", "analysis", "memory")
    for case in cases:
        options = ("--spec", case / "length.json", "--out", scratch / "out", "--overwrite")
        cost = timed(*COMMAND, case / "photo.jpg", *options)
        timings = json.loads((scratch / "out" / "result.json").read_text())["timings"]
        analysis = sum(
            timings[s] for s in ("Reading the photo", "Finding the lines", "Solving the planes")
        )
        print_row(
            case.name, f"{cost.seconds:.2f} s", f"{analysis:.2f} s", f"{cost.gigabytes:.2f} GB"
        )


if __name__ == "__main__":
    main()
