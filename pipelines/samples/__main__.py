"""`python -m pipelines.samples OUT`: a folder of generated captures with their truth."""

import argparse
from itertools import product
from pathlib import Path

from tqdm import tqdm

from pipelines.samples.generate import write_sample
from pipelines.samples.kinds import KINDS
from pipelines.samples.options import DEGRADATIONS, Size


def main(argv: list[str] | None = None) -> None:
    parser = _parser()
    arguments = parser.parse_args(argv)
    try:
        size = Size(arguments.photos, arguments.photo_side, arguments.faces)
    except ValueError as error:
        parser.error(str(error))
    cases = {
        arguments.out / f"{kind}-{seed}-{flaw}".removesuffix("-none"): (kind, seed, flaw)
        for kind, seed, flaw in product(arguments.kinds, arguments.seeds, arguments.degradations)
    }
    if taken := [folder for folder in cases if folder.exists()]:
        parser.error(f"{taken[0]} exists already. Remove it, or choose another OUT.")
    for folder, (kind, seed, flaw) in tqdm(cases.items(), unit="capture", disable=None):
        write_sample(folder, kind, seed, size, DEGRADATIONS[flaw])
    print(f"Wrote {len(cases)} to {arguments.out}.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m pipelines.samples",
        description="Generate a capture with its truth for each kind, seed and degradation.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("out", type=Path, metavar="OUT", help="The folder to put them in.")
    add("--kinds", nargs="+", choices=KINDS, default=list(KINDS), metavar="KIND", help="Scenes.")
    add("--seeds", nargs="+", type=_seed, default=[0], metavar="N", help="Variations of each.")
    add("--degradations", nargs="+", choices=DEGRADATIONS, default=["none"], help="Flaws.")
    add("--photos", type=int, default=Size.photos, metavar="N", help="Photos in a capture.")
    add("--photo-side", type=int, default=Size.photo_side, metavar="N", help="Longer side.")
    add("--faces", type=int, default=Size.faces, metavar="N", help="Triangles in a mesh.")
    return parser


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("A seed is a whole number, 0 or more.")
    return int(text)


if __name__ == "__main__":
    main()
