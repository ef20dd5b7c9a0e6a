"""Confirmed classes, as truth for reports."""

from collections import defaultdict
from collections.abc import Sequence

from webapp.runs.models import Run
from webapp.shapes.models import RunQuery


def truth_of(runs: Sequence[Run]) -> dict[int, dict[str, str | None]]:
    """Run id -> what its truth.json would hold. Runs with no confirmed query are left out."""
    truths: dict[int, dict[str, str | None]] = defaultdict(dict)
    confirmed = RunQuery.objects.filter(run__in=runs, query__is_confirmed=True).order_by("path")
    for run_id, path, name in confirmed.values_list("run", "path", "query__class_name"):
        truths[run_id][path] = name or None
    return dict(truths)
