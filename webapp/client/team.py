"""Inviting, assigning and reviewing on a server."""

import argparse
import sys
from itertools import islice
from urllib.parse import quote

from pipelines.core.errors import InputError
from webapp.client import steps


def invite(arguments: argparse.Namespace) -> None:
    server, project = steps.connect(arguments)
    body = {"role": arguments.role, "places": arguments.places}
    invitation = server.call("POST", f"/projects/{project}/invitations", json=body)
    if not invitation["makes_accounts"]:
        print(
            "It is only for people who have an account. The operator makes those.", file=sys.stderr
        )
    print(invitation["link"])


def activity(arguments: argparse.Namespace) -> None:
    server, project = steps.connect(arguments)
    entries = server.list_all(f"/projects/{project}/activity", user=arguments.of or "")
    for entry in islice(entries, max(arguments.last, 0)):
        print(entry["created"], entry["user"] or "", entry["text"], sep="\t")


def assign(arguments: argparse.Namespace) -> None:
    server, project = steps.connect(arguments)
    capture = f"/captures/{steps.find_capture(server, project, arguments.capture)}"
    if arguments.end:
        for person in arguments.people:
            server.call("DELETE", f"{capture}/assignments/{quote(person, safe='')}")
        return
    chosen = _named(list(server.list_all(f"{capture}/labels")), arguments.photos)
    items = [entry["item_id"] for entry in chosen]
    body = {"people": arguments.people, "items": items, "blind": arguments.blind}
    server.call("POST", f"{capture}/assignments", json=body)


def review(arguments: argparse.Namespace) -> None:
    server, project = steps.connect(arguments)
    labels = f"/captures/{steps.find_capture(server, project, arguments.capture)}/labels"
    whose = {"of": arguments.of} if arguments.of else {}
    if arguments.set and arguments.photos:
        comment = {"text": arguments.comment} if arguments.comment else None
        chosen = _named(list(server.list_all(labels, **whose)), arguments.photos)
        if bare := [entry["name"] for entry in chosen if entry["latest"] is None]:
            raise InputError("This has no labels yet.", file=bare[0])
        for entry in chosen:
            body = {"state": arguments.set, "comment": comment}
            server.call("PUT", f"/revisions/{entry['latest']['id']}/state", json=body)
    elif arguments.comment or arguments.set == "sent_back":
        raise InputError("A comment, and sending back, need --photos and --set.")
    elif arguments.set:
        server.call("PUT", f"{labels}/state", json={"state": arguments.set}, params=whose)
    entries = list(server.list_all(labels, **whose))
    for entry in _named(entries, arguments.photos) or entries:
        latest = entry["latest"] or {"state": "unlabelled", "author": ""}
        state = "stale" if entry["is_stale"] else latest["state"]
        print(entry["name"], state, latest["author"], sep="\t")


def _named(entries: list[dict], names: list[str]) -> list[dict]:
    known = {entry[key]: entry for key in ("path", "name") for entry in entries}
    if missing := [name for name in names if name not in known]:
        raise InputError(f"The capture has no photo called “{missing[0]}”.")
    return [known[name] for name in names]
