"""How time and memory grow, up to 200 photos of 24 megapixels and 5 million triangles.

python -m benchmarks.isolate_scale REFERENCE_CASE [--keep FOLDER]
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.isolate_cases import ISOLATE, print_row, score_labels, timed, warm_up
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size

SIZES = {
    "quarter": Size(photos=50, photo_side=6000, faces=1_250_000),
    "full": Size(photos=200, photo_side=6000, faces=5_000_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("reference", type=Path, help="The case whose time is the unit.")
    parser.add_argument("--keep", type=Path, help="Keep the generated captures here for next time.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        cases = {name: (options.keep or scratch) / name for name in SIZES}
        for name, case in cases.items():
            if not (case / "truth" / "labels.npy").exists():
                # Apart, since a command's peak memory starts from that of the process that runs it.
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(write_sample, case, "carved-base", 1, SIZES[name]).result()
        warm_up(options.reference, scratch)
        print_row("", "IoU", "seconds", "x reference", "GB")
        unit = 0.0
        for name, case in ({"reference": options.reference} | cases).items():
            out = scratch / f"{name}-out"
            cost = timed(*ISOLATE, case / "capture", "--out", out)
            unit = unit or cost.seconds
            iou = score_labels(out, case).iou
            print_row(name, iou, cost.seconds, cost.seconds / unit, cost.gigabytes)


if __name__ == "__main__":
    main()
