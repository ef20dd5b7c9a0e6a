"""What the commands that talk to a server have in common."""

import argparse
import os
import tempfile
import time
import zipfile
from pathlib import Path, PurePosixPath

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import publish
from pipelines.files.kinds import is_litter
from webapp.client.connection import Connection
from webapp.client.sending import LocalFile, Sender

POLL_SECONDS = 0.2


def list_files(source: Path) -> dict[str, LocalFile]:
    """By paths that start with the folder's own name, which names the capture."""
    name = PurePosixPath(Path(os.path.abspath(source)).name)  # noqa: PTH100 - keeps a link's name
    if source.is_file():
        return {str(name): LocalFile.at(source)}
    if not source.is_dir():
        raise InputError("There is no such file or folder.", file=source)
    paths = {
        Path(folder, file).relative_to(source).as_posix(): Path(folder, file)
        for folder, _, files in os.walk(source, followlinks=True)
        for file in files
    }
    found = {
        str(name / inside): LocalFile.at(path)
        for inside, path in sorted(paths.items())
        if path.is_file() and not is_litter(inside)
    }
    if not found:
        raise InputError("This folder is empty.", file=source)
    return found


def connect(arguments: argparse.Namespace) -> tuple[Connection, int]:
    """The server and the project that the options name."""
    server = Connection(arguments.url, arguments.token, Progress())
    return server, find_project(server, arguments.project)


def find_project(server: Connection, name: str, *, or_make: bool = False) -> int:
    projects = list(server.list_all("/projects", name=name))
    if len(projects) > 1:
        raise InputError(f"You have {len(projects)} projects called “{name}”.", mend="Rename one.")
    if not (projects or or_make):
        raise InputError(f"You have no project called “{name}”.")
    return (projects or [server.call("POST", "/projects", json={"name": name})])[0]["id"]


def find_capture(server: Connection, project: int, name: str) -> int:
    for capture in server.list_all(f"/projects/{project}/captures", search=name):
        if capture["name"] == name:
            return capture["id"]
    raise InputError(f"The project has no capture called “{name}”.")


def upload(
    server: Connection, project: int, files: dict[str, LocalFile], progress: Progress
) -> dict[str, str | None]:
    """Send what the server lacks, and return path -> SHA-256."""
    sent = Sender(server, project, progress).send(list(files.values()))
    megabytes = sum(file.size for file in sent) / 1e6
    progress.log(f"Sent {len(sent)} of {len(files)} files ({megabytes:,.1f} MB).")
    return {os.fsencode(path).decode(errors="replace"): f.sha256 for path, f in files.items()}


def wait(server: Connection, path: str, progress: Progress, part: str = "") -> dict:
    """The record at `path`, or that `part` of it, once its task has succeeded."""
    while True:
        record = server.call("GET", path)
        record = record[part] if part else record
        task = record["task"]
        if task["state"] == "succeeded":
            return record
        if task["state"] not in ("queued", "running"):
            raise InputError(task["error"] or "It was cancelled.")
        progress.show(task["stage"] or "Waiting for a worker", task["fraction"])
        time.sleep(POLL_SECONDS)


def download(server: Connection, path: str, out: Path, progress: Progress) -> None:
    """Unpack the ZIP archive at the API's `path` into `out`."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with progress.stage("Downloading"), tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        archive, staged = Path(scratch, "result.zip"), Path(scratch, "result")
        fetch(server, path, archive)
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(staged)
        publish(staged, out)


def fetch(server: Connection, path: str, target: Path) -> None:
    def attempt() -> None:
        with server.http.stream("GET", f"/api{path}") as response, target.open("wb") as file:
            file.writelines(response.iter_bytes())

    server.persist(attempt)
