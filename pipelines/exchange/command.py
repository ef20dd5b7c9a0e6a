"""`facetry convert`. Keep this module light: every command imports it."""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path
from typing import get_args

from pipelines.core.errors import InputError
from pipelines.core.progress import TerminalProgress
from pipelines.core.result import publish
from pipelines.exchange.offered import FORMATS, Frame


def add_command(commands: argparse._SubParsersAction) -> None:
    summary = "Convert labels from one format to another."
    parser = commands.add_parser("convert", help=summary, description=summary)
    add_source_options(parser)
    add_target_options(parser)
    parser.add_argument(
        "--capture",
        type=Path,
        metavar="PATH",
        help="The capture, photos or model that was labelled. It gives the photos' names, sizes "
        "and EXIF rotations, and the model for PLY and LAS.",
    )
    parser.add_argument("--classes", type=Path, metavar="FILE", help="One class on each line.")
    parser.set_defaults(handle=_convert)


def add_source_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", type=Path, metavar="LABELS", help="A folder or a file.")
    parser.add_argument(
        "--frame",
        choices=get_args(Frame),
        help="How the labels lie on photos with an EXIF rotation. By default, as is usual for "
        "their format.",
    )


def add_target_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", choices=FORMATS, default="indexed", help="indexed by default.")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="A new folder.")


def check_new_folder(out: Path) -> None:
    """Labels written among others would be read back as one set."""
    if out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise InputError("This is not an empty folder.", file=out, mend="Give --out a new one.")


def _convert(arguments: argparse.Namespace) -> None:
    from pipelines.capture.wording import counted, some
    from pipelines.exchange.reading import read_labels
    from pipelines.exchange.writing import write_labels

    check_new_folder(out := arguments.out.resolve())
    photos = geometry = None
    if arguments.capture:
        from pipelines.capture.inventory import inspect_capture

        found = inspect_capture(arguments.capture)
        photos, geometry = found.photos or None, found.geometry
    labels = read_labels(arguments.labels, photos, classes=arguments.classes, frame=arguments.frame)
    if not (labels.photos or labels.surface):
        raise InputError("None of these labels is named after a photo.", file=arguments.labels)
    out.parent.mkdir(parents=True, exist_ok=True)
    with (
        closing(TerminalProgress()) as progress,
        tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}-") as staging,
    ):
        for warning in labels.warnings:
            progress.warn(warning)
        if labels.unmatched:
            progress.warn(f"These fit no photo, and were left out: {some(labels.unmatched)}.")
        with progress.stage("Converting"):
            write_labels(Path(staging), labels, arguments.to, progress, geometry)
        publish(Path(staging), out)
    surface = " and the surface" if labels.surface else ""
    print(f"Wrote {arguments.out}: the labels of {counted(len(labels.photos), 'photo')}{surface}.")
