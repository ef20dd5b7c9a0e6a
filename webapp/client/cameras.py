"""Managing cameras on a server, and posting their frames."""

import argparse
import json
from datetime import UTC, datetime
from typing import Any

from pipelines.cli import read_settings_file
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.fragments.records import Sizes
from pipelines.fragments.spec import FRAGMENTS, Sizing
from webapp.client import steps
from webapp.client.connection import Connection
from webapp.client.push import find_model


def camera(arguments: argparse.Namespace) -> None:
    server, project = steps.connect(arguments)
    changes, known = _changes(server, project, arguments), _cameras(server, project)
    if arguments.name is None:
        if changes or arguments.bin or arguments.save_settings or arguments.webhook is not None:
            raise InputError("Name the camera.")
        for name, listed in known.items():
            print(name, server.url + listed["page"], sep="\t")
        return
    if changes and not arguments.bin:
        known[arguments.name] = _save(server, project, arguments.name, known, changes)
    own = _named(known, arguments.name)
    path = f"/cameras/{own['id']}"
    if arguments.bin == "erase":
        server.call("DELETE", path)
        return
    if arguments.bin:
        own = server.call("PUT", f"{path}/bin", json={"in_bin": arguments.bin == "put"})
    if arguments.webhook is not None:
        own["webhook"] = server.call("PUT", f"{path}/webhook", json={"url": arguments.webhook})
    if arguments.save_settings:
        with arguments.save_settings.open("x") as file:
            json.dump(own["settings"], file, indent=2)
    print(json.dumps(own, indent=2, ensure_ascii=False))


def frame(arguments: argparse.Namespace) -> None:
    # The time is fixed here, so that a frame which has to be sent again is not counted twice.
    taken, content = arguments.taken or datetime.now(UTC).isoformat(), arguments.photo.read_bytes()
    server, project = steps.connect(arguments)
    path = f"/cameras/{_named(_cameras(server, project), arguments.camera)['id']}/frames"
    answer = server.call("POST", path, params={"taken": taken}, content=content)
    sizes = Sizes.model_validate(answer["sizes"])
    print(
        json.dumps(answer, indent=2) if arguments.json else f"{sizes.in_words()} {sizes.verdict}."
    )


def _cameras(server: Connection, project: int) -> dict[str, dict]:
    return {own["name"]: own for own in server.list_all(f"/projects/{project}/cameras")}


def _named(known: dict[str, dict], name: str) -> dict:
    if name not in known:
        raise InputError(f"The project has no camera called “{name}”.")
    return known[name]


def _changes(server: Connection, project: int, arguments: argparse.Namespace) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    if arguments.settings:
        sizing = Sizing.parse(read_settings_file(arguments.settings))
        changes["settings"] = sizing.model_dump(mode="json")
    if arguments.method or arguments.model:
        wanted = arguments.model
        model = wanted and find_model(server, project, FRAGMENTS.name, wanted, Progress())
        changes |= {"method": arguments.method or "auto", "model": model}
    if arguments.keep_days is not None:
        changes["keep_days"] = arguments.keep_days
    return changes


def _save(server: Connection, project: int, name: str, known: dict, changes: dict) -> dict:
    if (own := known.get(name)) is None:
        return server.call("POST", f"/projects/{project}/cameras", json={"name": name} | changes)
    kept = {key: own[key] for key in ("name", "settings", "method", "keep_days")}
    body = kept | {"model": own["model_id"]} | changes
    return server.call("PUT", f"/cameras/{own['id']}", json=body)
