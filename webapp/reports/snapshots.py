"""Making a report of any kind on a worker, and reading it afterwards."""

import pkgutil
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponseBase

from pipelines.reporting import files
from pipelines.reporting.document import Document
from webapp.annotations.access import check_sighted
from webapp.datasets import blobs, downloads
from webapp.names import safe_name
from webapp.projects.access import get_record
from webapp.projects.models import Project, Right, User
from webapp.reports import results, truths
from webapp.reports.models import Report, ReportedRun, ReportFile
from webapp.runs.models import Run
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane
from webapp.tasks.queue import enqueue

_DOCUMENT = "document.json"


class Download(StrEnum):
    PDF = "pdf"
    XLSX = "xlsx"
    CSV = "csv"
    JSON = "json"


_PATHS = {Download.PDF: files.PDF, Download.XLSX: files.WORKBOOK, Download.JSON: files.SCORES}


@transaction.atomic
def start(
    project: Project, author: User, title: str, builder: str, request: dict[str, Any]
) -> Report:
    """Queue a report. `builder` names a function of the report and a Progress, which returns a
    Document."""
    task = enqueue(f"{__name__}:perform", Lane.SHORT, urgent=True)
    return project.reports.create(
        author=author, title=title[:300], builder=builder, request=request, task=task
    )


def perform(attempt: Attempt) -> None:
    report = Report.objects.select_related("project", "author").get(task=attempt.task_id)
    document: Document = pkgutil.resolve_name(report.builder)(report, attempt.progress)
    with attempt.scratch() as folder, attempt.progress.stage("Writing the report"):
        files.write_report(folder, document)
        (folder / _DOCUMENT).write_text(document.abridged().model_dump_json(), "utf-8")
        stored = blobs.store_folder(report.project_id, folder)
    report.label = document.label
    if answer := document.answer:
        report.answer, report.tone = answer.title, answer.tone
    with attempt.publishing():
        report.save()
        ReportFile.objects.bulk_create(
            ReportFile(report=report, path=path, blob=blob) for path, blob in stored.items()
        )


def note_truth(report: Report, runs: Sequence[Run]) -> dict[Run, truths.Truth]:
    """The runs' truth as it is now, which the report will remember."""
    stamps, truth = truths.stamps(runs), truths.of(runs)
    prints = {run: one.fingerprint for run, one in truth.items()}
    report.runs.all().delete()  # An earlier attempt's.
    ReportedRun.objects.bulk_create(
        ReportedRun(report=report, run=run, stamp=stamps.get(run, ""), truth=prints.get(run, ""))
        for run in set(runs)
    )
    return truth


def moved_on(reports: Sequence[Report]) -> dict[Report, list[str]]:
    """For each report, the names of the cases whose truth has changed since it was made."""
    noted = ReportedRun.objects.filter(report__in=reports)
    own = Run.objects.filter(pk__in=noted.values("run"))
    runs = {run.pk: run for some in results.for_truth(own) for run in some}
    stamps = truths.stamps(runs.values())
    doubted = [
        (report_id, runs[pk], then)
        for report_id, pk, stamp, then in noted.values_list("report", "run", "stamp", "truth")
        if stamps.get(runs[pk], "") != stamp
    ]
    now = {run: one.fingerprint for run, one in truths.of({run for _, run, _ in doubted}).items()}
    moved: dict[int, set[str]] = {report.pk: set() for report in reports}
    for report_id, run, then in doubted:
        if now.get(run, "") != then:
            moved[report_id].add(results.case_name(run))
    return {report: sorted(moved[report.pk]) for report in reports}


def get_report(request: HttpRequest, report_id: int, right: Right = Right.VIEW) -> Report:
    """A report may picture any truth in its project, so a blind annotator sees none."""
    report = get_record(request, Report.objects.select_related("task", "author"), report_id, right)
    check_sighted(request, report.project)
    return report


def document_of(report: Report) -> Document:
    with blobs.read(report.files.select_related("blob").get(path=_DOCUMENT).blob) as file:
        return Document.model_validate_json(file.read())


def download(report: Report, kind: Download) -> HttpResponseBase:
    stored, name = blobs.by_path(report.files.all()), safe_name(report.title)
    tables = {Path(path).name: blob for path, blob in stored.items() if path.endswith(".csv")}
    if kind == Download.CSV and stored:
        return downloads.download_zip(tables, name)
    if blob := stored.get(_PATHS.get(kind, "")):
        return downloads.download(blob, f"{name}.{kind}")
    raise Http404
