"""How audits stand, and what that says of their batches."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest

from pipelines.scoring.intervals import Estimate, share_interval
from webapp.audits.models import Audit, Member
from webapp.projects.access import get_record
from webapp.projects.models import Right
from webapp.runs.models import Verdict


class Outcome(StrEnum):
    PASSES = "passes"
    FAILS = "fails"
    UNSETTLED = "unsettled"


@dataclass(frozen=True)
class Finding:
    rate: Estimate
    outcome: Outcome


def with_counts() -> QuerySet[Audit]:
    audits = Audit.objects.select_related("author", "closer", "report__task").order_by("-pk")
    return audits.annotate(  # type: ignore[no-redef]
        batch_size=Count("members"),
        sample_size=Count("members__place"),
        accepted=Count("members", Q(members__verdict=Verdict.ACCEPTED)),
        rejected=Count("members", Q(members__verdict=Verdict.REJECTED)),
    )


def get_audit(request: HttpRequest, audit_id: int, right: Right = Right.VIEW) -> Audit:
    return get_record(request, with_counts(), audit_id, right)


def finding(audit: Audit) -> Finding | None:
    """Only of a whole sample: stopping at a good moment would flatter the batch."""
    if audit.judged < audit.sample_size:
        return None
    rate = share_interval(audit.accepted, audit.sample_size, audit.batch_size)
    if rate.low >= audit.required_rate:
        return Finding(rate, Outcome.PASSES)
    return Finding(rate, Outcome.FAILS if rate.high < audit.required_rate else Outcome.UNSETTLED)


def rivals(audit: Audit) -> list[Audit]:
    """The other samples of the same job that were drawn from any of the same captures."""
    captures = audit.members.values("run__dataset")
    sharing = Member.objects.filter(run__dataset__in=captures, audit__job=audit.job)
    return list(with_counts().filter(pk__in=sharing.values("audit")).exclude(pk=audit.pk))
