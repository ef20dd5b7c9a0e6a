"""Accepting, rejecting and undoing results."""

from django.db import transaction
from django.utils import timezone

from pipelines.core.errors import InputError
from webapp.datasets.models import Dataset
from webapp.projects.models import User
from webapp.runs.models import Run, Verdict


@transaction.atomic
def judge(run: Run, reviewer: User, verdict: Verdict | None) -> None:
    """Accepting a result takes the acceptance away from the capture's other results."""
    if not (run.task.has_succeeded and run.spec.output_kind == "surface_labels"):
        raise InputError("Only a finished result can be accepted or rejected.")
    dataset = Dataset.objects.select_for_update(no_key=True).get(pk=run.dataset_id)
    if verdict == Verdict.ACCEPTED:
        accepted = dataset.runs.filter(job=run.job, verdict=Verdict.ACCEPTED)
        accepted.update(verdict="", reviewer=None, reviewed=None)
        run.undone = False
    run.verdict = verdict or ""
    run.reviewer, run.reviewed = (reviewer, timezone.now()) if verdict else (None, None)
    run.save(update_fields=["verdict", "reviewer", "reviewed", "undone"])


def undo(run: Run) -> None:
    """Take a mend back, so that the result before it stands again."""
    mends = Run.objects.filter(pk=run.pk, parent__job=run.job)
    if not mends.exclude(verdict=Verdict.ACCEPTED).update(undone=True):
        raise InputError("Only a mend can be undone, and not while it is accepted.")
    run.undone = True
