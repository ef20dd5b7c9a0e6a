import pkgutil
from typing import Any

from django.apps import AppConfig

from pipelines.registry import JOBS
from webapp.tasks.signals import child_started


def load_jobs(lane: str, **_: Any) -> None:
    """Someone is watching the first re-solve too, so it should not wait for imports."""
    if lane == "interactive":
        for job in JOBS.values():
            pkgutil.resolve_name(job.run)


class RunsConfig(AppConfig):
    name = "webapp.runs"

    def ready(self) -> None:
        child_started.connect(load_jobs)
