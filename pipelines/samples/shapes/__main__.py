"""`python -m pipelines.samples.shapes OUT`: libraries of parts, with queries of known classes."""

from functools import partial

from pipelines.samples.command import case_parser, write_cases
from pipelines.samples.shapes.families import FAMILIES
from pipelines.samples.shapes.generate import write_library


def main(argv: list[str] | None = None) -> None:
    description = "Draw a library of these kinds of part, with queries and truth, for each seed."
    parser = case_parser("pipelines.samples.shapes", description, FAMILIES)
    add = parser.add_argument
    add("--parts", type=int, default=10, metavar="N", help="Of each kind in the library.")
    add("--queries", type=int, default=6, metavar="N", help="Of each kind among the queries.")
    add("--unknown", type=int, default=4, metavar="N", help="Kinds that the library lacks.")
    given = parser.parse_args(argv)
    counts = {name: vars(given)[name] for name in ("parts", "queries", "unknown")}
    write = partial(write_library, families=given.kinds, **counts)
    write_cases(parser, given.out, {f"shapes-{n}": partial(write, seed=n) for n in given.seeds})


if __name__ == "__main__":
    main()
