"""A server's workers and queues, for its operator."""

import argparse

from pipelines.core.progress import Progress
from webapp.client.connection import Connection


def status(arguments: argparse.Namespace) -> None:
    now = Connection(arguments.url, arguments.token, Progress()).call("GET", "/operations")
    print("Worker", "Device", "Queues", "Lanes", "Doing", sep="\t")
    for worker in now["workers"]:
        tasks = "; ".join("task {id} ({kind}) {stage}".format(**task) for task in worker["tasks"])
        doing = (tasks or "idle") if worker["is_answering"] else "not answering"
        takes = (",".join(worker[key]) for key in ("queues", "lanes"))
        print(worker["name"], worker["device"], *takes, doing, sep="\t")
    print("\nLane", "Queue", "Waiting", "Running", "Workers", sep="\t")
    for each in now["queues"]:
        print(*(each[key] for key in ("lane", "queue", "waiting", "running", "workers")), sep="\t")
    for warning in now["warnings"]:
        print(f"\n{warning}")
