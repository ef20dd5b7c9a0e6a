"""A project's reports, its thresholds, and the page of one report."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.job import Job
from pipelines.reporting.scheme import Scheme
from webapp.annotations.access import check_sighted
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.models import Project, Right
from webapp.reports import choosing, results, sizing, snapshots, thresholds
from webapp.reports.forms import ReportForm, ThresholdsForm
from webapp.reports.thresholds import SCORED_JOBS
from webapp.runs.models import Run

_REPORTS_A_PAGE = 20


def reports_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    check_sighted(request, project)
    reports = project.reports.select_related("task", "author")
    page = Paginator(reports, _REPORTS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "page": page,
        "reports": snapshots.moved_on(list(page)).items(),
        "is_busy": any(report.task.is_active for report in page),
        "standards": [(job, _standard(project, job)) for job in SCORED_JOBS.values()],
    }
    return render(request, "reports/list.html", context)


def new_report(request: HttpRequest, project_id: int) -> HttpResponse:
    """Of the project, or with ?capture= or ?run= of one dataset."""
    project = get_project(request, project_id, Right.RUN)
    check_sighted(request, project)
    run = _named(results.scorable(project), request.GET.get("run"))
    capture = run.dataset if run else _named(project.datasets.all(), request.GET.get("capture"))
    runs = results.scorable(project)
    runs = runs.filter(dataset=capture) if capture else runs
    jobs = [job for job in SCORED_JOBS.values() if runs.filter(job=job.name).exists()]
    usual = next(iter(jobs or SCORED_JOBS.values()))
    job = run.spec if run else _job(request.GET.get("job", usual.name))
    initial = {"compared": [run.pk]} if run else {}
    form = ReportForm(request.POST or None, project, job, capture, initial=initial)
    if form.is_valid():
        try:
            return redirect(choosing.start(project, signed_in(request), form.ask()))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"project": project, "capture": capture, "form": form, "job": job, "jobs": jobs}
    context["noun"] = Scheme.of(job).noun
    return render(request, "reports/new.html", context)


@require_POST
def size_report(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_record(request, Run, run_id, Right.RUN)
    check_sighted(request, run.project)
    return redirect(sizing.start(run, signed_in(request)))


def report_page(request: HttpRequest, report_id: int) -> HttpResponse:
    report = snapshots.get_report(request, report_id)
    if "HX-Request" in request.headers and not report.task.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    context: dict[str, Any] = {
        "project": report.project,
        "report": report,
        "task": report.task,
        "can_repeat": report.builder == choosing.BUILDER and Right.RUN in report.project.rights,
    }
    if not report.task.has_succeeded:
        return render(request, "reports/progress.html", context)
    context["document"] = snapshots.document_of(report)
    context["moved_on"] = some(snapshots.moved_on([report])[report])
    return render(request, "reports/report.html", context)


@require_POST
def repeat_report(request: HttpRequest, report_id: int) -> HttpResponse:
    """The same question, of the results and the truth as they are now."""
    report = snapshots.get_report(request, report_id, Right.RUN)
    if report.builder != choosing.BUILDER:
        raise Http404
    ask = choosing.Ask(**report.request)
    return redirect(choosing.start(report.project, signed_in(request), ask))


def edit_thresholds(request: HttpRequest, project_id: int, job_name: str) -> HttpResponse:
    project, job = get_project(request, project_id, Right.REVIEW), _job(job_name)
    form = ThresholdsForm(request.POST or None, job, thresholds.of(project, job))
    if form.is_valid():
        thresholds.change(project, job, form.thresholds())
        messages.success(request, "The thresholds are saved. New reports will use them.")
        return redirect("reports", project.pk)
    context = {"project": project, "job": job, "noun": Scheme.of(job).noun, "form": form}
    return render(request, "reports/thresholds.html", context)


def _standard(project: Project, job: Job) -> list[tuple[str, str]]:
    own = thresholds.of(project, job)
    return [(one.title, one.demand(own[one.key])) for one in Scheme.of(job).goals if one.key in own]


def _job(name: str) -> Job:
    if name not in SCORED_JOBS:
        raise Http404
    return SCORED_JOBS[name]


def _named(records: Any, pk: str | None) -> Any:
    if pk and not pk.isdecimal():
        raise Http404
    return get_object_or_404(records, pk=pk) if pk else None
