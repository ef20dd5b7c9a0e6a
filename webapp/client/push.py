"""`facetry push`: upload a folder, and perhaps run a job on it and fetch the results."""

import argparse
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from pipelines.capture.choice import CaptureChoice
from pipelines.cli import read_settings_file
from pipelines.core.card import read_card
from pipelines.core.errors import InputError
from pipelines.core.job import Job
from pipelines.core.progress import Progress, TerminalProgress
from pipelines.core.result import check_out_folder
from pipelines.registry import JOBS
from webapp.client import steps
from webapp.client.connection import Connection
from webapp.client.sending import LocalFile, Sender
from webapp.names import safe_name


def push(arguments: argparse.Namespace) -> None:
    settings, kind = _check_arguments(arguments), _kind(arguments)
    files = steps.list_files(arguments.folder)
    with closing(TerminalProgress()) as progress:
        server = Connection(arguments.url, arguments.token, progress)
        project = steps.find_project(server, arguments.project, or_make=True)
        if settings.get("model"):
            wanted = Path(settings["model"])
            settings["model"] = find_model(server, project, arguments.run, wanted, progress)
        hashes = steps.upload(server, project, files, progress)
        body = {"files": hashes, "kind": kind}
        delivery = server.call("POST", f"/projects/{project}/deliveries", json=body)
        delivery = steps.wait(server, f"/deliveries/{delivery['id']}", progress)
        for note in delivery["notes"]:
            progress.warn(note)
        captures = [server.call("GET", f"/captures/{pk}") for pk in delivery["captures"]]
        for capture in captures:
            print(f"{capture['name']}: {server.url}/captures/{capture['id']}", flush=True)
        if arguments.run:
            start = _with_inputs(server, project, JOBS[arguments.run], settings, files, progress)
            _run_all(server, captures, arguments, start, progress)
            return
        for capture in captures:
            if problem := steps.wait(server, f"/captures/{capture['id']}", progress, "version")[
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


def _kind(arguments: argparse.Namespace) -> str:
    needed = arguments.run and JOBS[arguments.run].dataset_kind
    if needed and arguments.kind not in (None, needed):
        raise InputError(f"--run {arguments.run} needs --kind {needed}.")
    return needed or arguments.kind or "capture"


def _with_inputs(
    server: Connection,
    project: int,
    job: Job,
    settings: dict[str, Any],
    pushed: Collection[str],
    progress: Progress,
) -> dict[str, Any]:
    """The request that starts a run. Local files that the settings name are uploaded for it."""
    settings, inputs = dict(settings), {}
    for name in filter(settings.get, job.settings.input_paths()):
        path = Path(settings[name])
        if path.exists() and not any(f"/{path.as_posix()}/" in f"/{one}/" for one in pushed):
            inputs[name] = steps.upload(server, project, steps.list_files(path), progress)
            settings[name] = next(iter(inputs[name])).partition("/")[0]
    return {"settings": settings, "inputs": inputs}


def find_model(server: Connection, project: int, job: str, wanted: Path, progress: Progress) -> int:
    """A local file, which is uploaded, or the project's "name" or "name v2"."""
    if wanted.is_file():
        read_card(wanted, job)
        Sender(server, project, progress).send([file := LocalFile.at(wanted)])
        added = server.call("POST", f"/projects/{project}/models", json={"sha256": file.sha256})
        return added["id"]
    for model in server.list_all(f"/projects/{project}/models"):
        names = (Path(model["name"]), Path(f"{model['name']} v{model['version']}"))
        if wanted in names and model["job"] == job and not model["retired"]:
            return model["id"]
    raise InputError(
        f"There is no such file, and the project has no such model for {job}.",
        file=wanted,
        mend="Give a .safetensors file, or a name from the project's Models page.",
    )


def _run_all(
    server: Connection,
    captures: list[dict],
    arguments: argparse.Namespace,
    start: dict[str, Any],
    progress: Progress,
) -> None:
    """One capture's failure does not cost the others their results."""
    runs, failures = {}, []
    for capture in captures:
        try:
            runs[capture["name"]] = _start(server, capture["id"], arguments.run, start)
        except InputError as error:
            failures.append(f"{capture['name']}: {error}")
    for name, run in runs.items():
        try:
            steps.wait(server, f"/runs/{run}", progress)
            if arguments.out:
                out = arguments.out / safe_name(name) if len(captures) > 1 else arguments.out
                check_out_folder(out, arguments.run, arguments.overwrite)
                steps.download(server, f"/runs/{run}/download/everything", out, progress)
        except InputError as error:
            failures.append(f"{name}: {error}")
    if failures:
        raise InputError("\n".join(failures))


def _start(server: Connection, capture: int, job: str, start: dict[str, Any]) -> int:
    settings = start["settings"]
    if choice := {name: settings[name] for name in CaptureChoice.model_fields if name in settings}:
        server.call("PATCH", f"/captures/{capture}", json={"choice": choice})
    return server.call("POST", f"/captures/{capture}/runs/{job}", json=start)["id"]
