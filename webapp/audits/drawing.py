"""Choosing a batch, and drawing its sample."""

import hashlib
import secrets
from bisect import bisect_left
from collections.abc import Iterable
from datetime import date

from django.db import transaction
from django.db.models import QuerySet
from ninja import Field

from pipelines.core.errors import InputError
from pipelines.isolate.spec import ISOLATE
from pipelines.scoring.intervals import share_interval
from webapp.audits.models import Audit, Member
from webapp.datasets.models import Dataset
from webapp.projects.api import Body
from webapp.projects.models import Project, User
from webapp.reports import results
from webapp.reports.thresholds import SCORED_JOBS

# Their results can be judged by eye, in 3D.
AUDITED_JOBS = {name: job for name, job in SCORED_JOBS.items() if job.input_kind == "capture"}
LARGEST_SAMPLE = 2000
# The default sample is large enough for a batch to pass with this many rejections.
_FORGIVEN = 1


class Plan(Body):
    """There is no seed here: whoever chose it could try seeds until one drew good results."""

    title: str = Field("", max_length=200)
    job: str = ISOLATE.name
    tag: str = Field("", max_length=50, description="Only captures with this tag.")
    since: date | None = Field(None, description="Only captures uploaded on or after this day.")
    unsigned_only: bool = Field(False, description="Leave out results in a signed audit's batch.")
    required_rate: float = Field(0.9, gt=0, le=1, description="The share that must be acceptable.")
    size: int | None = Field(
        None,
        ge=1,
        le=LARGEST_SAMPLE,
        description="By default, the fewest with which the batch passes despite one rejection.",
    )


@transaction.atomic
def draw(project: Project, author: User, plan: Plan) -> Audit:
    if not (job := AUDITED_JOBS.get(plan.job)):
        cause = f"Results of “{plan.job}” cannot be audited."
        raise InputError(cause, mend=f"Choose {' or '.join(AUDITED_JOBS)}.")
    captures, scope = _captures(project, plan)
    current = results.current(results.scorable(project).filter(job=job.name, dataset__in=captures))
    signed = Member.objects.filter(audit__project=project, audit__state=Audit.State.SIGNED)
    covered = set(signed.values_list("run", flat=True)) if plan.unsigned_only else set()
    if not (batch := [run for run in current if run.pk not in covered]):
        raise InputError("There are no such results.", mend="Run the job, or widen the batch.")
    audit = project.audits.create(
        author=author,
        title=plan.title.strip() or f"Audit {project.audits.count() + 1}",
        job=job.name,
        scope=scope,
        without_result=captures.count() - len(current),
        required_rate=plan.required_rate,
        seed=secrets.token_hex(8),
    )
    size = plan.size or default_size(len(batch), plan.required_rate)
    drawn = shuffled((run.pk for run in batch), audit.seed)[:size]
    places = {run_id: place for place, run_id in enumerate(drawn, 1)}
    Member.objects.bulk_create(
        Member(audit=audit, run=run, name=run.dataset.name, place=places.get(run.pk))
        for run in batch
    )
    return audit


def shuffled(run_ids: Iterable[int], seed: str) -> list[int]:
    """In an order that a reader of the report can check with any tool for SHA-256."""
    return sorted(run_ids, key=lambda run_id: hashlib.sha256(f"{seed}:{run_id}".encode()).digest())


def default_size(batch: int, required_rate: float) -> int:
    def passes(size: int) -> bool:
        return share_interval(max(size - _FORGIVEN, 0), size, batch).low >= required_rate

    most = min(batch, LARGEST_SAMPLE)
    return 1 + bisect_left(range(1, most), True, key=passes)


def _captures(project: Project, plan: Plan) -> tuple[QuerySet[Dataset], str]:
    captures = project.datasets.filter(kind=Dataset.Kind.CAPTURE, in_bin=False)
    words = ["The current result of each capture"]
    if plan.tag:
        captures = captures.filter(tags__name=plan.tag)
        words.append(f"tagged “{plan.tag}”")
    if plan.since:
        captures = captures.filter(created__date__gte=plan.since)
        words.append(f"uploaded since {plan.since.day} {plan.since:%B %Y}")
    return captures, " ".join(words) + ", unless signed off before" * plan.unsigned_only
