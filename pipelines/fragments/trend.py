"""Sizes over time. Keep this module light: pages import it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property
from typing import NamedTuple

from pipelines.files.videos import frame_origin
from pipelines.fragments.records import PhotoSizes
from pipelines.fragments.spec import Unit

# Moments that are closer together than this share of the whole span become one point.
_FINEST_SHARE = 1 / 200


class Moment(NamedTuple):
    time: float
    d50: float | None
    d80: float | None
    top_size: float | None
    oversize: int

    @property
    def alarm(self) -> float | None:
        """Where an oversize lump is marked."""
        return self.top_size if self.oversize else None


@dataclass(frozen=True)
class Trend:
    title: str  # of its time
    unit: Unit
    moments: Sequence[Moment]
    is_clock: bool = False  # Then times are seconds since 1970.

    @cached_property
    def span(self) -> tuple[float, float]:
        times = [moment.time for moment in self.moments]
        return min(times), max(times)

    def points(
        self, figure: str, merge: Callable[[list[float]], float]
    ) -> list[tuple[float, float]]:
        """Times with one of the moments' figures, in order, and few enough to draw."""
        first, last = self.span
        groups = defaultdict(list)
        for moment in self.moments:
            if getattr(moment, figure) is not None:
                place = (moment.time - first) / (last - first or 1)
                groups[round(place / _FINEST_SHARE)].append(moment)
        return sorted(
            (group[0].time, merge([getattr(moment, figure) for moment in group]))
            for group in groups.values()
        )


def trend_of(photos: Sequence[PhotoSizes]) -> Trend:
    """By the time in one video, or by the clock where most photos state it, or else in order."""
    unit, dated = photos[0].sizes.unit, [(photo.taken, photo) for photo in photos if photo.taken]
    videos = {origin and origin[0] for origin in (frame_origin(photo.photo) for photo in photos)}
    if len(videos) == 1 and None not in videos:
        return Trend("Seconds into the video", unit, [_moment(p.seconds or 0, p) for p in photos])
    if 2 * len(dated) > len(photos) and len({taken for taken, _ in dated}) > 1:
        moments = [_moment(taken.replace(tzinfo=UTC).timestamp(), photo) for taken, photo in dated]
        return Trend("The camera's time", unit, moments, is_clock=True)
    return Trend("Photos, by name", unit, [_moment(n, photo) for n, photo in enumerate(photos, 1)])


def _moment(time: float, photo: PhotoSizes) -> Moment:
    sizes = photo.sizes
    d50, d80, top = (
        size.value if size else None for size in (sizes.d50, sizes.d80, sizes.top_size)
    )
    return Moment(time, d50, d80, top, sizes.oversize)
