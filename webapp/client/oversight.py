"""Reports, audits and the dashboard of a project on a server."""

import argparse
from pathlib import Path
from typing import Any

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.exchange.command import check_new_folder
from webapp.client import steps
from webapp.client.connection import Connection

_PANELS = {
    "uploaded": "Uploaded",
    "running": "Running",
    "failed": "Failed",
    "results_to_review": "Results to review",
    "labels_to_review": "Labels to review",
    "below_threshold": "Below threshold",
}


def report(arguments: argparse.Namespace) -> None:
    check_new_folder(arguments.out)
    server, project = steps.connect(arguments)
    body = _given(arguments, "job", "tag", "title", "methods")
    body["captures"] = [steps.find_capture(server, project, name) for name in arguments.captures]
    made = server.call("POST", f"/projects/{project}/reports", json=body)
    _download_report(server, made["id"], arguments.out)


def audit(arguments: argparse.Namespace) -> None:
    verdicts = dict.fromkeys(arguments.accept, "accepted")
    verdicts |= dict.fromkeys(arguments.reject, "rejected")
    plan = _given(arguments, "job", "tag", "title", "size", "required_rate")
    if plan if arguments.audit else verdicts or arguments.sign or arguments.out:
        raise InputError("Draw a sample first. Then give its ID to judge, sign or download it.")
    if arguments.out:
        check_new_folder(arguments.out)
    server, project = steps.connect(arguments)
    number = arguments.audit or server.call("POST", f"/projects/{project}/audits", json=plan)["id"]
    for place, verdict in verdicts.items():
        server.call("PUT", f"/audits/{number}/sample/{place}", json={"verdict": verdict})
    if arguments.sign:
        server.call("POST", f"/audits/{number}/sign", json={})
    shown = server.call("GET", f"/audits/{number}")
    print(f"Audit {number}, {shown['state']}: {server.url}{shown['page']}")
    for drawn in shown["sample"]:
        print(drawn["place"], drawn["capture"], drawn["verdict"] or "not judged", sep="\t")
    if finding := shown["finding"]:
        print("Accepted: {rate:.1%}, from {low:.1%} to {high:.1%} ({outcome}).".format(**finding))
    if arguments.out and not shown["report"]:
        raise InputError("This audit has no report until it is signed.")
    if arguments.out:
        _download_report(server, shown["report"], arguments.out)


def dashboard(arguments: argparse.Namespace) -> None:
    server, project = steps.connect(arguments)
    panels = server.call("GET", f"/projects/{project}/dashboard")
    for key, title in _PANELS.items():
        if panel := panels[key]:
            print(f"{title}: {panel['count']:,}")
            for entry in panel["entries"]:
                print(f"  {entry['name']}: {entry['detail']}")


def _download_report(server: Connection, number: int, out: Path) -> None:
    answer = steps.wait(server, f"/reports/{number}", Progress())["answer"]
    steps.download(server, f"/reports/{number}/download/csv", out / "tables", Progress())
    for kind in ("pdf", "xlsx"):
        steps.fetch(server, f"/reports/{number}/download/{kind}", out / f"report.{kind}")
    print(answer)


def _given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
