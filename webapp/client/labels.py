"""Sending labels to a server, and fetching them."""

import argparse
from contextlib import closing
from pathlib import Path

from pipelines.capture.wording import counted, some
from pipelines.core.errors import InputError
from pipelines.core.progress import TerminalProgress
from pipelines.exchange.command import check_new_folder
from pipelines.exchange.reading import companions_of
from webapp.client import steps
from webapp.client.connection import Connection
from webapp.client.sending import LocalFile

_LEFT_OUT = {
    "kept": "People have worked on these, so they were left alone: {}. See --replace.",
    "blank": "Nothing is marked in these, so they were left out: {}. See --keep-blank.",
    "unmatched": "These are named after no photo of the capture: {}.",
}


def push_labels(arguments: argparse.Namespace) -> None:
    source: Path = arguments.labels
    files = {file.name: LocalFile.at(file) for file in companions_of(source.resolve())}
    files |= steps.list_files(source)
    options = {name: getattr(arguments, name) for name in ("frame", "replace", "keep_blank")}
    with closing(TerminalProgress()) as progress:
        server = Connection(arguments.url, arguments.token, progress)
        project = steps.find_project(server, arguments.project)
        options["capture"] = steps.find_capture(server, project, arguments.capture)
        options["files"] = steps.upload(server, project, files, progress)
        order = server.call("POST", f"/projects/{project}/label-imports", json=options)
        summary = steps.wait(server, f"/label-imports/{order['id']}", progress)["summary"]
        left_out = [words.format(some(summary[k])) for k, words in _LEFT_OUT.items() if summary[k]]
        for note in summary["notes"] + left_out:
            progress.warn(note)
    print(f"Imported {len(summary['imported']):,}, {len(summary['unchanged']):,} unchanged.")
    if summary["added_classes"]:
        print(f"Added the classes {some(summary['added_classes'])}.")
    print(server.url + order["page"])
    if summary["failed"]:
        raise InputError("\n".join(summary["failed"]))


def pull_labels(arguments: argparse.Namespace) -> None:
    check_new_folder(arguments.out)
    options = {
        "format": arguments.to,
        "labels": "latest" if arguments.latest else "approved",
        "with_photos": arguments.with_photos,
    }
    with closing(TerminalProgress()) as progress:
        server = Connection(arguments.url, arguments.token, progress)
        project = steps.find_project(server, arguments.project)
        if arguments.capture:
            options["capture"] = steps.find_capture(server, project, arguments.capture)
        export = server.call("POST", f"/projects/{project}/label-exports", json=options)
        export = steps.wait(server, f"/label-exports/{export['id']}", progress)
        steps.download(server, f"/label-exports/{export['id']}/download", arguments.out, progress)
    photos, models = counted(export["photos"], "photo"), counted(export["surfaces"], "model")
    print(f"Wrote {arguments.out}: the labels of {photos} and {models}.")
