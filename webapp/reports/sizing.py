"""The report on a run's lumps, which needs no truth."""

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.fragments.spec import FRAGMENTS
from pipelines.reporting.document import Document
from webapp.fragments import report as size_report
from webapp.projects.models import User
from webapp.reports import results, snapshots
from webapp.reports.models import Report
from webapp.runs.models import Run


def start(run: Run, author: User) -> Report:
    if not results.scorable(run.project).filter(pk=run.pk, job=FRAGMENTS.name).exists():
        raise InputError("A size report needs a finished run of “fragments” that all may see.")
    builder = f"{__name__}:build"
    return snapshots.start(run.project, author, run.dataset.name, builder, {"run": run.pk})


def build(report: Report, progress: Progress) -> Document:
    return size_report.build(report.project.runs.get(pk=report.request["run"]), progress)
