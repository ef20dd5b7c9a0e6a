"""Which of a dataset's results stands for it."""

from django.db.models import F, Q, QuerySet

from webapp.datasets.models import Dataset
from webapp.runs.models import Run, Verdict
from webapp.tasks.models import State

IS_CURRENT = Q(version=F("dataset__current"))


def standing(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Those that may. Of a dataset's, the first does: the accepted result, or else the latest.

    When a capture's files change, only its accepted result stands until it has been run again.
    Photo sets and libraries grow all the time, and their results stand meanwhile.
    """
    is_accepted, grows = Q(verdict=Verdict.ACCEPTED), ~Q(dataset__kind=Dataset.Kind.CAPTURE)
    fit = runs.filter(IS_CURRENT | is_accepted | grows, undone=False, task__state=State.SUCCEEDED)
    return fit.annotate(is_accepted=is_accepted).order_by("-version", "-is_accepted", "-pk")
