"""Numbers and names as the cells of a report."""

import csv
import io
import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from pipelines.reporting.document import Cell, Tone
from pipelines.reporting.notations import SCORE, SECONDS, SHARE, Notation
from pipelines.scoring.intervals import Estimate

UNDEFINED = Cell(text="\N{EN DASH}", is_number=True)
# Spreadsheet programs run CSV text that starts like this as a formula.
_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")


def number(value: float | Estimate | None, notation: Notation, tone: Tone = "") -> Cell:
    """An estimate has its interval below it."""
    interval = None
    if isinstance(value, Estimate):
        interval = None if math.isnan(value.low) else (value.low, value.high)
        value = value.value
    if value is None or math.isnan(value):
        return UNDEFINED
    return Cell(
        text=notation.text(value),
        value=value,
        number_format=notation.number_format,
        is_number=True,
        interval=interval,
        detail=" to ".join(map(notation.text, interval or ())),
        tone=tone,
    )


def score(value: float | Estimate | None, tone: Tone = "") -> Cell:
    """As 0.9768."""
    return number(value, SCORE, tone)


def share(value: float | Estimate | None, tone: Tone = "") -> Cell:
    """As 97.6%."""
    return number(value, SHARE, tone)


def seconds(value: float | None) -> Cell:
    return number(value, SECONDS)


def csv_text(text: str) -> str:
    return f"'{text}" if _FORMULA_START.match(text) else text


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(rows)
    # Without the byte order mark, Excel garbles all but ASCII.
    return text.getvalue().encode("utf-8-sig")


def moment(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{when.day} {when:%B %Y, %H:%M} UTC"
