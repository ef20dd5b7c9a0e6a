"""What a project calls good enough."""

from collections.abc import Mapping

from pipelines.core.errors import InputError
from pipelines.core.job import Job
from pipelines.registry import JOBS
from pipelines.reporting.scheme import Scheme
from webapp.projects.models import Project

SCORED_JOBS = {name: job for name, job in JOBS.items() if job.scoring}


def of(project: Project, job: Job) -> dict[str, float]:
    """Measure -> the least score, or the most error."""
    standard = project.standards.filter(job=job.name).first()
    return standard.thresholds if standard else dict(Scheme.of(job).default_thresholds)


def change(project: Project, job: Job, thresholds: Mapping[str, float]) -> None:
    checked = Scheme.of(job).checked(thresholds)
    project.standards.update_or_create(job=job.name, defaults={"thresholds": checked})


def scored_job(name: str) -> Job:
    if name not in SCORED_JOBS:
        raise InputError(
            f"The job “{name}” has no scores.", mend=f"Choose from {', '.join(SCORED_JOBS)}."
        )
    return SCORED_JOBS[name]
