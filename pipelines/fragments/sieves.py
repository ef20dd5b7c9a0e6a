"""Standard series of sieve apertures. Keep this module light."""

from bisect import bisect_left
from typing import Literal

Series = Literal["iso", "en", "astm"]
SERIES_LABELS = {
    "iso": "ISO 565, R20/3: 16, 22.4, 31.5, 45",
    "en": "EN 933-2: 16, 31.5, 63, 125",
    "astm": "ASTM E11, in inches: 19, 25, 37.5, 50",
}

# In millimetres. The standards end at 125; beyond that, each goes on in its own steps.
_APERTURES: dict[Series, tuple[float, ...]] = {
    "iso": (
        *(0.063, 0.09, 0.125, 0.18, 0.25, 0.355, 0.5, 0.71, 1, 1.4, 2, 2.8, 4, 5.6, 8, 11.2, 16),
        *(22.4, 31.5, 45, 63, 90, 125, 180, 250, 355, 500, 710, 1000, 1400, 2000, 2800, 4000),
    ),
    "en": (0.063, 0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 31.5, 63, 125, 250, 500, 1000, 2000, 4000),
    "astm": (
        *(0.075, 0.15, 0.3, 0.6, 1.18, 2.36, 4.75, 9.5, 12.5, 19, 25, 37.5, 50, 75, 100, 150),
        *(200, 300, 450, 600, 900, 1200, 1800, 2400, 3600),
    ),
}


def sieves_spanning(series: Series, smallest: float, largest: float) -> tuple[float, ...]:
    """From the last sieve that passes nothing to the first that passes everything."""
    apertures = _APERTURES[series]
    first, last = bisect_left(apertures, smallest), bisect_left(apertures, largest)
    return apertures[max(first - 1, 0) : last + 1]
