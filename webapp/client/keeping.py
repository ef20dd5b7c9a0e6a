"""Exporting, importing and binning a server's projects."""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress, TerminalProgress
from webapp.client import steps
from webapp.client.connection import Connection


def export_project(arguments: argparse.Namespace) -> None:
    out: Path = arguments.out
    if out.exists():
        raise InputError("This exists already.", file=out, mend="Give a new file to --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with closing(TerminalProgress()) as progress:
        server, project = steps.connect(arguments)
        export = server.call("POST", f"/projects/{project}/project-exports")
        export = steps.wait(server, f"/project-exports/{export['id']}", progress)
        with progress.stage("Downloading"), tempfile.TemporaryDirectory(dir=out.parent) as scratch:
            steps.fetch(server, f"/project-exports/{export['id']}/download", Path(scratch, "zip"))
            Path(scratch, "zip").rename(out)
    print(f"Wrote {out} ({export['size'] / 1e6:,.1f} MB).")


def import_project(arguments: argparse.Namespace) -> None:
    files = steps.list_files(arguments.export)
    with closing(TerminalProgress()) as progress:
        server = Connection(arguments.url, arguments.token, progress)
        project = steps.find_project(server, arguments.project, or_make=True)
        if server.call("GET", f"/projects/{project}/captures", params={"limit": 1})["count"]:
            raise InputError(f"{arguments.project} is not empty.", mend="Give a new name.")
        hashes = steps.upload(server, project, files, progress)
        body = {"files": hashes, "same_people": arguments.same_people}
        order = server.call("POST", f"/projects/{project}/project-imports", json=body)
        order = steps.wait(server, f"/project-imports/{order['id']}", progress)
    print(f"Imported. Nobody was given a role; its members were {', '.join(order['members'])}.")
    print(f"{server.url}/projects/{project}")


def bin(arguments: argparse.Namespace) -> None:
    if arguments.action == "erase" and not arguments.yes:
        raise InputError("Erasing cannot be undone.", mend="Add --yes to confirm.")
    server = Connection(arguments.url, arguments.token, Progress())
    if arguments.capture or arguments.action == "list":
        _use_own_bin(server, steps.find_project(server, arguments.project), arguments)
    elif arguments.action == "put":
        server.call("POST", f"/projects/{steps.find_project(server, arguments.project)}/discard")
    else:
        project = _one_called(arguments.project, list(server.list_all("/bin")))
        server.call("POST", f"/projects/{project['id']}/{arguments.action}", json=_named(project))


def _use_own_bin(server: Connection, project: int, arguments: argparse.Namespace) -> None:
    if arguments.action == "put":
        capture = steps.find_capture(server, project, arguments.capture)
        server.call("PATCH", f"/captures/{capture}", json={"in_bin": True})
        return
    binned = list(server.list_all(f"/projects/{project}/captures", state="in_bin"))
    if arguments.action == "list":
        for each in binned:
            print(each["name"])
        return
    chosen = _one_called(arguments.capture, binned)
    if arguments.action == "restore":
        server.call("PATCH", f"/captures/{chosen['id']}", json={"in_bin": False})
    else:
        server.call("POST", f"/captures/{chosen['id']}/erase", json=_named(chosen))


def _one_called(name: str, binned: list[dict]) -> dict:
    found = [each for each in binned if each["name"] == name]
    if not found:
        raise InputError(f"Nothing in the bin is called “{name}”.")
    if found[1:]:
        raise InputError(f"{len(found)} in the bin are called “{name}”.", mend="Use the browser.")
    return found[0]


def _named(record: dict) -> dict:
    return {"name": record["name"]}
