"""`python -m pipelines.samples.belts OUT`: photos of a conveyor whose lumps are known."""

from pipelines.samples.belts.generate import KINDS, Filming, write_belt
from pipelines.samples.command import case_parser, each_case, write_cases


def main(argv: list[str] | None = None) -> None:
    description = "Simulate photos of ore on a belt, with their truth, for each kind and seed."
    parser = case_parser("pipelines.samples.belts", description, KINDS)
    add = parser.add_argument
    add("--photos", type=int, default=Filming.photos, metavar="N", help="Photos in a set.")
    add("--width", type=int, default=Filming.width, metavar="N", help="In pixels.")
    add("--height", type=int, default=Filming.height, metavar="N", help="In pixels.")
    given = parser.parse_args(argv)
    try:
        filming = Filming(given.photos, given.width, given.height)
    except ValueError as error:
        parser.error(str(error))
    write_cases(parser, given.out, each_case(given, write_belt, filming=filming))


if __name__ == "__main__":
    main()
