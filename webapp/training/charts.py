"""Training curves as coordinates for a template's SVG."""

from dataclasses import dataclass
from itertools import pairwise

from pipelines.core.arithmetic import round_up
from pipelines.core.card import Curves, Point

# The plot's place in a picture of 480 x 220.
LEFT, RIGHT, TOP, BOTTOM = 44, 466, 12, 194


@dataclass(frozen=True)
class Line:
    name: str
    points: str
    latest: float


@dataclass(frozen=True)
class Chart:
    title: str
    lines: list[Line]
    # Each mark's label, and its place along the axis.
    steps: list[tuple[str, int]]
    levels: list[tuple[str, int]]
    phases: list[tuple[str, int]]


def charts_of(curves: dict) -> list[Chart]:
    known = Curves.model_validate(curves)
    last_step = max([1, *(point.step for point in known.losses + known.checks)])
    highest = max([1e-3, *(loss for point in known.losses for loss in point.values.values())])
    plots = [("Losses", known.losses, highest), ("Validation scores", known.checks, 1.0)]
    return [_chart(title, points, last_step, top) for title, points, top in plots if points]


def _chart(title: str, points: list[Point], last_step: int, highest: float) -> Chart:
    def across(step: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * step / last_step)

    def down(value: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * min(max(value / highest, 0), 1))

    lines = []
    # PostgreSQL keeps no order of keys.
    for name in sorted({name for point in points for name in point.values}):
        own = [(point.step, point.values[name]) for point in points if name in point.values]
        # The last is there twice, so that a single point shows as a dot.
        path = " ".join(f"{across(step)},{down(value)}" for step, value in [*own, own[-1]])
        lines.append(Line(name, path, own[-1][1]))
    return Chart(
        title,
        lines,
        steps=[(f"{step:,.0f}", across(step)) for step in _marks(last_step) if step % 1 == 0],
        levels=[(f"{level:g}", down(level)) for level in _marks(highest)],
        phases=[(b.phase, across(a.step)) for a, b in pairwise(points) if a.phase != b.phase],
    )


def _marks(highest: float) -> list[float]:
    """Three to six round numbers from 0 up."""
    gap = round_up(highest / 5)
    return [gap * index for index in range(int(highest / gap + 1e-9) + 1)]
