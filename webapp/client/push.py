"""`facetry push`: upload a folder, and perhaps run a job on it and fetch the results."""

import argparse
import os
import tempfile
import time
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from pipelines.capture.choice import CaptureChoice
from pipelines.cli import read_settings_file
from pipelines.core.card import read_card
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress, TerminalProgress
from pipelines.core.result import check_out_folder, publish
from pipelines.files.kinds import is_litter
from pipelines.registry import JOBS
from webapp.client.connection import Connection
from webapp.client.sending import LocalFile, Sender
from webapp.names import safe_name

POLL_SECONDS = 0.2


def push(arguments: argparse.Namespace) -> None:
    settings = _check_arguments(arguments)
    files = _list_files(arguments.folder)
    with closing(TerminalProgress()) as progress:
        server = Connection(arguments.url, arguments.token, progress)
        project = _find_project(server, arguments.project)
        if settings.get("model"):
            settings["model"] = _find_model(server, project, Path(settings["model"]), progress)
        sent = Sender(server, project, progress).send(list(files.values()))
        megabytes = sum(file.size for file in sent) / 1e6
        progress.log(f"Sent {len(sent)} of {len(files)} files ({megabytes:,.1f} MB).")
        hashes = {os.fsencode(path).decode(errors="replace"): f.sha256 for path, f in files.items()}
        delivery = server.call("POST", f"/projects/{project}/deliveries", json={"files": hashes})
        delivery = _wait(server, f"/deliveries/{delivery['id']}", progress)
        for note in delivery["notes"]:
            progress.warn(note)
        captures = [server.call("GET", f"/captures/{pk}") for pk in delivery["captures"]]
        for capture in captures:
            print(f"{capture['name']}: {server.url}/captures/{capture['id']}", flush=True)
        if arguments.run:
            _run_all(server, captures, arguments, settings, progress)
            return
        for capture in captures:
            if problem := _wait(server, f"/captures/{capture['id']}", progress, "version")[
                "problem"
            ]:
                progress.warn(f"{capture['name']} cannot be run yet. {problem}")


def _check_arguments(arguments: argparse.Namespace) -> dict[str, Any]:
    """Refuse mistakes before a long upload, and return the job's settings."""
    if not arguments.run:
        if arguments.out or arguments.settings or arguments.model:
            raise InputError("--out, --settings and --model need --run.")
        return {}
    if arguments.out:
        check_out_folder(arguments.out, arguments.run, arguments.overwrite)
    model = {"model": arguments.model} if arguments.model else {}
    settings = JOBS[arguments.run].parse_settings(read_settings_file(arguments.settings) | model)
    return settings.model_dump(mode="json", exclude_unset=True)


def _list_files(source: Path) -> dict[str, LocalFile]:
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


def _find_project(server: Connection, name: str) -> int:
    projects = list(server.list_all("/projects", name=name))
    if len(projects) > 1:
        raise InputError(f"You have {len(projects)} projects called “{name}”.", mend="Rename one.")
    return (projects or [server.call("POST", "/projects", json={"name": name})])[0]["id"]


def _find_model(server: Connection, project: int, wanted: Path, progress: Progress) -> int:
    """A local file, which is uploaded, or the project's "name" or "name v2"."""
    if wanted.is_file():
        read_card(wanted)
        Sender(server, project, progress).send([file := LocalFile.at(wanted)])
        return server.call("POST", f"/projects/{project}/models", json={"sha256": file.sha256})[
            "id"
        ]
    for model in server.list_all(f"/projects/{project}/models"):
        names = (Path(model["name"]), Path(f"{model['name']} v{model['version']}"))
        if wanted in names and not model["retired"]:
            return model["id"]
    raise InputError(
        "There is no such file, and the project has no such model.",
        file=wanted,
        mend="Give a .safetensors file, or a name from the project's Models page.",
    )


def _run_all(
    server: Connection,
    captures: list[dict],
    arguments: argparse.Namespace,
    settings: dict[str, Any],
    progress: Progress,
) -> None:
    """One capture's failure does not cost the others their results."""
    runs, failures = {}, []
    for capture in captures:
        try:
            runs[capture["name"]] = _start(server, capture["id"], arguments.run, settings)
        except InputError as error:
            failures.append(f"{capture['name']}: {error}")
    for name, run in runs.items():
        try:
            _wait(server, f"/runs/{run}", progress)
            if arguments.out:
                out = arguments.out / safe_name(name) if len(captures) > 1 else arguments.out
                check_out_folder(out, arguments.run, arguments.overwrite)
                _download(server, run, out, progress)
        except InputError as error:
            failures.append(f"{name}: {error}")
    if failures:
        raise InputError("\n".join(failures))


def _start(server: Connection, capture: int, job: str, settings: dict[str, Any]) -> int:
    if choice := {name: settings[name] for name in CaptureChoice.model_fields if name in settings}:
        server.call("PATCH", f"/captures/{capture}", json={"choice": choice})
    return server.call("POST", f"/captures/{capture}/runs/{job}", json={"settings": settings})["id"]


def _wait(server: Connection, path: str, progress: Progress, part: str = "") -> dict:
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


def _download(server: Connection, run: int, out: Path, progress: Progress) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    with progress.stage("Downloading"), tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        archive, staged = Path(scratch, "result.zip"), Path(scratch, "result")
        server.persist(partial(_fetch, server, f"/api/runs/{run}/download/everything", archive))
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(staged)
        publish(staged, out)


def _fetch(server: Connection, url: str, target: Path) -> None:
    with server.http.stream("GET", url) as response, target.open("wb") as file:
        file.writelines(response.iter_bytes())
