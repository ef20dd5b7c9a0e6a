"""Taped lengths, as the truth that runs are scored against."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from pipelines.core.errors import InputError
from pipelines.core.units import parse_length
from webapp.measure.models import Mark
from webapp.runs.models import Run

# A mark whose points have moved farther than this is no longer the one that a run measured.
_SAME_PIXELS = 4


def taped(runs: Sequence[Run]) -> dict[int, dict[str, float]]:
    """Run id -> name -> length in the run's unit, for the runs that have any. One query."""
    marks = Mark.objects.filter(kind=Mark.Kind.SEGMENT, removed=False).exclude(taped="")
    marks = marks.filter(drawing__item__dataset__in={run.dataset_id for run in runs})
    by_file = defaultdict(list)
    columns = ("drawing__item__dataset", "drawing__item__path", "points", "taped")
    for dataset, path, points, text in marks.values_list(*columns):
        by_file[dataset, path.rpartition("/")[2]].append((f"/{path}", points, text))
    found: dict[int, dict[str, float]] = defaultdict(dict)
    for run in runs:
        photo = run.result.get("photo", "")
        for path, points, text in by_file[run.dataset_id, photo.rpartition("/")[2]]:
            for name, length in run.result["lengths"].items():
                if path.endswith(f"/{photo}") and _coincide(points, length["points"]):
                    with suppress(InputError):  # The photo's own page shows what is mistyped.
                        found[run.pk][name] = parse_length(text, run.result["unit"])
    return dict(found)


def _coincide(first: list, second: list) -> bool:
    return len(first) == len(second) and max(map(math.dist, first, second)) <= _SAME_PIXELS
