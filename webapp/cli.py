"""The `facetry` command."""

import argparse
import sys

from pipelines import __version__
from pipelines import cli as pipeline_cli
from pipelines.core.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="facetry", description="Recognise things in photos and in the 3D models made of them."
    )
    parser.add_argument("--version", action="version", version=f"facetry {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    pipeline_cli.add_commands(commands)
    arguments = parser.parse_args(argv)
    try:
        arguments.handle(arguments)
    except (InputError, OSError) as error:
        print(f"facetry: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
