"""Numbers and names as a report words them."""

import math
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from pipelines.reporting.document import Cell, Tone
from pipelines.scoring.intervals import Estimate

UNDEFINED = Cell(text="\N{EN DASH}", is_number=True)


def score_text(value: float) -> str:
    return f"{_short_of_one(value, 4):.4f}"


def share_text(value: float) -> str:
    return f"{_short_of_one(value, 3):.1%}"


def score(value: float | Estimate | None, tone: Tone = "") -> Cell:
    """As 0.9768."""
    return _number(value, score_text, "0.0000", tone)


def share(value: float | Estimate | None, tone: Tone = "") -> Cell:
    """As 97.6%."""
    return _number(value, share_text, "0.0%", tone)


def difference(value: float | Estimate | None, tone: Tone = "") -> Cell:
    return _number(value, "{:+.4f}".format, "+0.0000;-0.0000", tone)


def seconds(value: float | None) -> Cell:
    return _number(value, "{:,.1f} s".format, '#,##0.0 "s"', "")


def moment(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{when.day} {when:%B %Y, %H:%M} UTC"


def listed(names: Sequence[str], most: int = 4) -> str:
    """As "a, b and c", or "a, b, c and 7 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _number(
    value: float | Estimate | None, word: Callable[[float], str], number_format: str, tone: Tone
) -> Cell:
    interval = None
    if isinstance(value, Estimate):
        interval = None if math.isnan(value.low) else (value.low, value.high)
        value = value.value
    if value is None or math.isnan(value):
        return UNDEFINED
    return Cell(
        text=word(value),
        value=value,
        number_format=number_format,
        is_number=True,
        interval=interval,
        detail=" to ".join(map(word, interval or ())),
        tone=tone,
    )


def _short_of_one(value: float, places: int) -> float:
    """Keeps rounding from reaching 1: only a flawless result may look flawless."""
    return min(value, 1 - 10**-places) if value < 1 else value
