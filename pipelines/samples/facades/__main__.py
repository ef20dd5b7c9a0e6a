"""`python -m pipelines.samples.facades OUT`: photos to measure in, with their truth."""

from pipelines.samples.command import case_parser, each_case, write_cases
from pipelines.samples.facades.generate import USUAL_SIDE, write_facade
from pipelines.samples.facades.kinds import KINDS

_SIDES = range(256, 8193)


def main(argv: list[str] | None = None) -> None:
    description = "Draw a facade, with its specs, depth and truth, for each kind and seed."
    parser = case_parser("pipelines.samples.facades", description, KINDS)
    parser.add_argument("--photo-side", type=int, default=USUAL_SIDE, metavar="N", help="Width.")
    given = parser.parse_args(argv)
    if given.photo_side not in _SIDES:
        parser.error(f"A photo's side is from {_SIDES[0]} to {_SIDES[-1]} pixels.")
    write_cases(parser, given.out, each_case(given, write_facade, side=given.photo_side))


if __name__ == "__main__":
    main()
