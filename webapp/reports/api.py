from datetime import datetime
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from pipelines.core.errors import InputError
from pipelines.reporting.scheme import Scheme
from webapp.annotations.access import check_sighted
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.api import Body
from webapp.projects.models import Right
from webapp.reports import choosing, results, scores, sizing, snapshots, thresholds
from webapp.reports.models import Report
from webapp.runs.models import Run
from webapp.tasks.schemas import TaskOut

router = Router(tags=["Reports"])


class ReportOut(Schema):
    id: int
    title: str
    label: str = Field(description="What kind of report it is, once it is made.")
    answer: str
    author: str = Field(alias="author.username")
    created: datetime
    request: dict[str, Any]
    task: TaskOut
    page: str = Field(alias="get_absolute_url")


class ReportNowOut(ReportOut):
    truth_moved_on: list[str] = Field(description="The cases whose truth has since changed.")

    @staticmethod
    def resolve_truth_moved_on(report: Report) -> list[str]:
        return snapshots.moved_on([report])[report]


class MethodOut(Schema):
    job: str
    method: str
    captures: int = Field(description="How many cases it has results of.")


class ThresholdsIn(Body):
    job: str = "isolate"
    thresholds: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = Field(
        description="Measure -> the least score, or the most error. Others have no threshold."
    )


class ScoresOut(Schema):
    values: dict[str, float | None] = Field(description="Null where a score is undefined.")
    shortfalls: list[str] = Field(description="The measures that miss their thresholds.")
    intervals: dict[str, tuple[float, float]]
    details: dict[str, Any]
    gaps: list[str] = Field(description="What was left out of the scores.")


@router.post("/projects/{int:project_id}/reports", response={202: ReportOut})
def start_report(request: HttpRequest, project_id: int, ask: choosing.Ask) -> Status:
    """Score results against ground truth, and make a report of them."""
    project = get_project(request, project_id, Right.RUN)
    check_sighted(request, project)
    return Status(202, choosing.start(project, signed_in(request), ask))


@router.post("/runs/{int:run_id}/size-report", response={202: ReportOut})
def start_size_report(request: HttpRequest, run_id: int) -> Status:
    """The sizes, passing curve and oversize lumps of a `fragments` run. It needs no truth."""
    run = get_record(request, Run, run_id, Right.RUN)
    check_sighted(request, run.project)
    return Status(202, sizing.start(run, signed_in(request)))


@router.get("/projects/{int:project_id}/reports", response=list[ReportOut])
@paginate
def list_reports(request: HttpRequest, project_id: int) -> QuerySet[Report]:
    """The latest first."""
    project = get_project(request, project_id)
    check_sighted(request, project)
    return project.reports.select_related("task", "author")


@router.get("/reports/{int:report_id}", response=ReportNowOut)
def read_report(request: HttpRequest, report_id: int) -> Report:
    return snapshots.get_report(request, report_id)


@router.get("/reports/{int:report_id}/download/{kind}")
def download_report(
    request: HttpRequest, report_id: int, kind: snapshots.Download
) -> HttpResponseBase:
    """`csv` is a ZIP with a file for each table. `json` is an evaluation's scores.json."""
    return snapshots.download(snapshots.get_report(request, report_id), kind)


@router.get("/projects/{int:project_id}/methods", response=list[MethodOut])
@paginate
def list_methods(request: HttpRequest, project_id: int) -> list[dict]:
    """The methods, models and settings that the project has results of."""
    runs = results.scorable(get_project(request, project_id))
    return [
        {"job": job, "method": method, "captures": len(own)}
        for job in thresholds.SCORED_JOBS
        for method, own in results.by_method(runs.filter(job=job)).items()
    ]


@router.get("/projects/{int:project_id}/thresholds", response=dict[str, dict[str, float]])
def read_thresholds(request: HttpRequest, project_id: int) -> dict[str, dict[str, float]]:
    """Job -> measure -> the least score, or the most error."""
    project = get_project(request, project_id)
    return {name: thresholds.of(project, job) for name, job in thresholds.SCORED_JOBS.items()}


@router.put("/projects/{int:project_id}/thresholds", response=dict[str, dict[str, float]])
def set_thresholds(request: HttpRequest, project_id: int, body: ThresholdsIn) -> dict:
    """Reports that exist keep the thresholds that they were made with."""
    project = get_project(request, project_id, Right.REVIEW)
    thresholds.change(project, thresholds.scored_job(body.job), body.thresholds)
    return read_thresholds(request, project_id)


@router.get("/runs/{int:run_id}/scores", response={200: ScoresOut, 202: None})
def read_scores(request: HttpRequest, run_id: int) -> Status:
    """Against the present ground truth. 202 means that a worker is scoring it: ask again."""
    run = get_record(request, Run, run_id)
    check_sighted(request, run.dataset)
    scheme = Scheme.of(run.spec)
    found = scores.look_up([run]).get(run) if run.task.has_succeeded else None
    if found is None or found.problem:
        raise InputError(found.problem if found else "Scores need a result and ground truth.")
    if found.values is None:
        return Status(202, None)
    short = scheme.shortfalls(found.values, thresholds.of(run.project, run.spec)) or []
    shortfalls = [one.measure.key for one in short]
    return Status(200, scores.in_full(run).model_dump() | {"shortfalls": shortfalls})
