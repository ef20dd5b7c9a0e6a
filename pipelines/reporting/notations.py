"""How each kind of figure is written."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Notation:
    # For Python's `format`, and for spreadsheets.
    spec: str
    number_format: str
    suffix: str = ""
    # The most that a figure can be, and the least gap that `spec` shows.
    most: float = math.inf
    step: float = 0

    @property
    def is_percent(self) -> bool:
        """Such a figure is a fraction everywhere but in text."""
        return self.spec.endswith("%")

    def text(self, value: float) -> str:
        """Rounding never reaches the most: only a flawless result may look flawless."""
        shown = min(value, self.most - self.step) if value < self.most else value
        return f"{shown:{self.spec}}{self.suffix}"

    def brief(self, value: float) -> str:
        """With no trailing zeros, as someone would set a threshold."""
        return f"{value * 100:g}%" if self.is_percent else f"{value:g}{self.suffix}"

    def gap(self, value: float) -> str:
        return self.text(value).replace("%", " percentage points")

    @property
    def signed(self) -> "Notation":
        """For a difference."""
        number_format = f"+{self.number_format};-{self.number_format}"
        return Notation(f"+{self.spec}", number_format, self.suffix)


SCORE = Notation(".4f", "0.0000", most=1, step=1e-4)
SHARE = Notation(".1%", "0.0%", most=1, step=1e-3)
FINE_SHARE = Notation(".2%", "0.00%", most=1, step=1e-4)
# As a share of the true value, which it can exceed.
ERROR = Notation(".2%", "0.00%", step=1e-4)
SECONDS = Notation(",.1f", '#,##0.0 "s"', " s")
SQUARE_METRES = Notation(".3g", '0.00E+00 "m²"', " m²")


def length_in(name: str, decimals: int) -> Notation:
    """`name` is a unit's symbol, such as mm."""
    return Notation(f",.{decimals}f", f'#,##0.{"0" * decimals} "{name}"', f" {name}")
