"""Audits, and a project's dashboard."""

from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from webapp.audits import dashboard, drawing, judging, tallies
from webapp.audits.models import Audit, Member
from webapp.projects.access import get_project, signed_in
from webapp.projects.api import Body
from webapp.projects.models import Right
from webapp.runs.models import Verdict

LONGEST_STATEMENT = 2000

router = Router(tags=["Audits"])


class FindingOut(Schema):
    rate: float = Field(alias="rate.value")
    low: float = Field(alias="rate.low", description="Of the 95% interval for the whole batch.")
    high: float = Field(alias="rate.high")
    outcome: tallies.Outcome


class AuditOut(Schema):
    id: int
    title: str
    job: str
    scope: str
    required_rate: float
    seed: str
    author: str = Field(alias="author.username")
    created: datetime
    batch_size: int
    sample_size: int
    accepted: int
    rejected: int
    finding: FindingOut | None = Field(description="Null until all of the sample is judged.")
    state: Audit.State
    closed_by: str | None = Field(None, alias="closer.username")
    closed: datetime | None
    statement: str
    report: int | None = Field(alias="report_id")
    page: str = Field(alias="get_absolute_url")

    @staticmethod
    def resolve_finding(audit: Audit) -> tallies.Finding | None:
        return tallies.finding(audit)


class MemberOut(Schema):
    place: int
    run: int = Field(alias="run_id")
    capture: str = Field(alias="name")
    verdict: str
    note: str
    judged_by: str | None = Field(None, alias="judge.username")
    judged: datetime | None


class AuditDetailOut(AuditOut):
    sample: list[MemberOut]
    other_draws: list[int] = Field(description="The audits that share captures with this one.")

    @staticmethod
    def resolve_other_draws(audit: Audit) -> list[int]:
        return [rival.pk for rival in tallies.rivals(audit)]


class JudgementIn(Body):
    """A field that is left out stays as it is."""

    verdict: Verdict | None = None
    note: str = Field("", max_length=500)


class SignatureIn(Body):
    statement: str = Field("", max_length=LONGEST_STATEMENT)
    accepted: int | None = Field(None, description="Sign only if this many are still accepted.")


class AbandonmentIn(Body):
    reason: str = Field(max_length=LONGEST_STATEMENT)


@router.get("/projects/{int:project_id}/dashboard", response=dashboard.Dashboard, tags=["Projects"])
def read_dashboard(request: HttpRequest, project_id: int) -> dashboard.Dashboard:
    """What is uploaded, running, failed, awaiting review and below threshold."""
    return dashboard.of_project(get_project(request, project_id), signed_in(request))


@router.get("/projects/{int:project_id}/audits", response=list[AuditOut])
@paginate
def list_audits(request: HttpRequest, project_id: int) -> QuerySet[Audit]:
    return tallies.with_counts().filter(project=get_project(request, project_id))


@router.post("/projects/{int:project_id}/audits", response={201: AuditDetailOut})
def draw_audit(request: HttpRequest, project_id: int, plan: drawing.Plan) -> Status:
    """Draw a random sample of a batch. Every draw stays on record."""
    audit = drawing.draw(get_project(request, project_id, Right.REVIEW), signed_in(request), plan)
    return Status(201, tallies.get_audit(request, audit.pk))


@router.get("/audits/{int:audit_id}", response=AuditDetailOut)
def read_audit(request: HttpRequest, audit_id: int) -> Audit:
    return tallies.get_audit(request, audit_id)


@router.put("/audits/{int:audit_id}/sample/{int:place}", response=MemberOut)
def judge_drawn(request: HttpRequest, audit_id: int, place: int, body: JudgementIn) -> Member:
    audit = tallies.get_audit(request, audit_id, Right.REVIEW)
    return judging.judge(audit, place, signed_in(request), **body.model_dump(exclude_unset=True))


@router.post("/audits/{int:audit_id}/sign", response=AuditDetailOut)
def sign_audit(request: HttpRequest, audit_id: int, body: SignatureIn) -> Audit:
    """Close the audit in your name, and queue its report."""
    audit = tallies.get_audit(request, audit_id, Right.REVIEW)
    judging.sign(audit, signed_in(request), body.statement, body.accepted)
    return tallies.get_audit(request, audit_id)


@router.post("/audits/{int:audit_id}/abandon", response=AuditDetailOut)
def abandon_audit(request: HttpRequest, audit_id: int, body: AbandonmentIn) -> Audit:
    """Close the audit unsigned. Later reports on the same captures list it, with your reason."""
    audit = tallies.get_audit(request, audit_id, Right.REVIEW)
    judging.abandon(audit, signed_in(request), body.reason)
    return tallies.get_audit(request, audit_id)
