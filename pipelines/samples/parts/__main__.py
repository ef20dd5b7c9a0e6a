"""`python -m pipelines.samples.parts OUT`: sequences round objects whose parts are known."""

from pipelines.samples.command import case_parser, each_case, write_cases
from pipelines.samples.parts.generate import KINDS, Recording, write_sequence


def main(argv: list[str] | None = None) -> None:
    description = "Simulate photos and a point cloud, with their truth, for each kind and seed."
    parser = case_parser("pipelines.samples.parts", description, KINDS)
    add = parser.add_argument
    add("--photos", type=int, default=Recording.photos, metavar="N", help="Photos in a sequence.")
    add("--photo-side", type=int, default=Recording.photo_side, metavar="N", help="Their side.")
    add("--points", type=int, default=Recording.points, metavar="N", help="0 for no cloud.")
    given = parser.parse_args(argv)
    try:
        recording = Recording(given.photos, given.photo_side, given.points)
    except ValueError as error:
        parser.error(str(error))
    write_cases(parser, given.out, each_case(given, write_sequence, recording=recording))


if __name__ == "__main__":
    main()
