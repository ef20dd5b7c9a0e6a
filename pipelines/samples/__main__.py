"""`python -m pipelines.samples OUT`: a folder of generated captures with their truth."""

from functools import partial
from itertools import product

from pipelines.samples.command import case_parser, write_cases
from pipelines.samples.generate import write_sample
from pipelines.samples.kinds import KINDS
from pipelines.samples.options import DEGRADATIONS, Size


def main(argv: list[str] | None = None) -> None:
    description = "Generate a capture with its truth for each kind, seed and degradation."
    parser = case_parser("pipelines.samples", description, KINDS)
    add = parser.add_argument
    add("--degradations", nargs="+", choices=DEGRADATIONS, default=["none"], help="Flaws.")
    add("--photos", type=int, default=Size.photos, metavar="N", help="Photos in a capture.")
    add("--photo-side", type=int, default=Size.photo_side, metavar="N", help="Longer side.")
    add("--faces", type=int, default=Size.faces, metavar="N", help="Triangles in a mesh.")
    arguments = parser.parse_args(argv)
    try:
        size = Size(arguments.photos, arguments.photo_side, arguments.faces)
    except ValueError as error:
        parser.error(str(error))
    writers = {
        f"{kind}-{seed}-{flaw}".removesuffix("-none"): partial(
            write_sample, kind=kind, seed=seed, size=size, flaws=DEGRADATIONS[flaw]
        )
        for kind, seed, flaw in product(arguments.kinds, arguments.seeds, arguments.degradations)
    }
    write_cases(parser, arguments.out, writers)


if __name__ == "__main__":
    main()
