"""A comparison shows ground truth or a second run, so it needs the right to see those too."""

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from webapp.annotations.access import check_sighted
from webapp.comparisons.comparing import comparable_runs
from webapp.comparisons.models import Comparison
from webapp.projects.access import get_record, signed_in
from webapp.runs.models import Run


def get_run(request: HttpRequest, run_id: int) -> Run:
    runs = comparable_runs(signed_in(request)).select_related("dataset", "version")
    run = get_record(request, runs, run_id)
    check_sighted(request, run.dataset)
    return run


def siblings(request: HttpRequest, run: Run) -> QuerySet[Run]:
    """The results of the same job on the same capture, `run` among them."""
    return comparable_runs(signed_in(request)).filter(dataset=run.dataset_id, job=run.job)


def get_sibling(request: HttpRequest, run: Run, sibling_id: int | None) -> Run | None:
    return None if sibling_id is None else get_object_or_404(siblings(request, run), pk=sibling_id)


def get_comparison(request: HttpRequest, comparison_id: int) -> Comparison:
    comparison = get_record(request, Comparison, comparison_id)
    comparison.run = get_run(request, comparison.run_id)
    get_sibling(request, comparison.run, comparison.against_id)
    return comparison
