"""What the commands that generate cases share."""

import argparse
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import product
from pathlib import Path

from tqdm import tqdm


def case_parser(package: str, description: str, kinds: Collection[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"python -m {package}",
        description=description,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("out", type=Path, metavar="OUT", help="The folder to put them in.")
    add("--kinds", nargs="+", choices=kinds, default=list(kinds), metavar="KIND", help="Scenes.")
    add("--seeds", nargs="+", type=_seed, default=[0], metavar="N", help="Variations of each.")
    return parser


def each_case(
    given: argparse.Namespace, write: Callable[..., None], **options: object
) -> dict[str, Callable[[Path], None]]:
    """A writer for each of the kinds and seeds, by its folder's name."""
    return {
        f"{kind}-{seed}": partial(write, kind=kind, seed=seed, **options)
        for kind, seed in product(given.kinds, given.seeds)
    }


def write_cases(
    parser: argparse.ArgumentParser, out: Path, writers: Mapping[str, Callable[[Path], None]]
) -> None:
    """Give each writer the folder of its name in `out`, unless any of those exists."""
    if taken := [name for name in writers if (out / name).exists()]:
        parser.error(f"{out / taken[0]} exists already. Remove it, or choose another OUT.")
    for name, write in tqdm(writers.items(), unit="capture", disable=None):
        write(out / name)
    print(f"Wrote {len(writers)} to {out}.")


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("A seed is a whole number, 0 or more.")
    return int(text)
