"""A camera's frames over time, as a trend and as a table."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Avg, Max, Min, QuerySet, Sum
from django.db.models.functions import Trunc

from pipelines.fragments.trend import Moment, Trend
from webapp.fragments.models import Frame

# Frames are merged by the first of these steps that suits the time which they span.
_STEPS = {"second": timedelta(hours=2), "minute": timedelta(days=5), "hour": timedelta.max}


def trend_of(frames: QuerySet[Frame]) -> Trend | None:
    """Of those in the latest frame's unit, since a camera may have got its scale on the way."""
    if (latest := frames.defer("lumps").first()) is None:
        return None
    span = latest.taken - frames.aggregate(first=Min("taken"))["first"]
    step = next(step for step, longest in _STEPS.items() if span <= longest)
    merged = frames.filter(unit=latest.unit).order_by().values_list(Trunc("taken", step))
    rows = merged.annotate(Avg("d50"), Avg("d80"), Max("top_size"), Sum("oversize"))
    moments = [Moment(time.timestamp(), *figures) for time, *figures in rows]
    return Trend("Time in UTC", latest.sizes.unit, moments, is_clock=True)


def csv_lines(frames: QuerySet[Frame]) -> Iterator[str]:
    """The oldest first, each row with its own unit. No value is text that would need quoting."""
    for place, frame in enumerate(frames.defer("lumps").reverse().iterator()):
        own = {"frame": frame.pk, "taken": frame.taken.isoformat(), "unit": frame.unit}
        row = own | frame.sizes.columns(suffix="")
        if not place:
            yield ",".join(row) + "\r\n"
        yield ",".join("" if value is None else str(value) for value in row.values()) + "\r\n"
