"""The commands for the cameras that watch a belt. Keep this module light."""

import argparse
from functools import partial
from pathlib import Path

from pipelines.fragments.methods import METHOD_LABELS
from webapp.client.options import AddOption, add_command


def add_commands(commands: argparse._SubParsersAction) -> None:
    add = partial(add_command, commands)
    _camera(add("camera", "cameras", "List a project's cameras, or show, make or change one."))
    _frame(add("frame", "cameras", "Post a camera's frame to a server, and print its sizes."))


def _camera(option: AddOption) -> None:
    option("name", nargs="?", metavar="NAME", help="Made if need be, where anything is set.")
    option("--settings", type=Path, metavar="FILE", help="Its scale, region and limits.")
    option("--save-settings", type=Path, metavar="FILE", help="A new one, for `fragments`.")
    option("--method", choices=METHOD_LABELS, help="With auto, the newest model or else SAM.")
    option("--model", type=Path, help="Keep to this one: a file, or a name among the project's.")
    option("--keep-days", type=int, metavar="N", help="How long its frames are kept.")
    option("--webhook", metavar="URL", help="Told of oversize. An empty one removes it.")
    option("--bin", choices=["put", "restore", "erase"], help="Erasing takes all its frames.")


def _frame(option: AddOption) -> None:
    option("photo", type=Path, metavar="PHOTO")
    option("--camera", required=True, metavar="NAME")
    option("--taken", metavar="TIME", help="As 2026-03-01T10:30:00+01:00. Now by default.")
    option("--json", action="store_true", help="Print the whole answer.")
