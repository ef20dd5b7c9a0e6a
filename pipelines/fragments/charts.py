"""The passing curve and the trend as SVG, for a result's folder and for pages.

They take their text's colour from the page. Keep this module light: pages draw them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean
from xml.etree.ElementTree import Element, SubElement, tostring

from pipelines.core.arithmetic import round_up
from pipelines.fragments.records import GRADE_COLOURS, Sizes, size_text
from pipelines.fragments.trend import Trend

_WIDTH, _HEIGHT = 640, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 612, 40, 292
_BLUE, _ORANGE, _GREEN, _GREY, _RED = "#2f8fd0", "#e69f00", "#009e73", "#8a8f9b", GRADE_COLOURS[-1]
_MOST_MARKS = 12
# A line with more points than this has no dots.
_MOST_DOTS = 60
# Round steps of time, in seconds.
_TIME_STEPS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14_400, 21_600, 43_200)
_DAY = 86_400

Point = tuple[float, float]


@dataclass(frozen=True)
class _Axis:
    title: str
    low: float
    high: float
    marks: dict[float, str]
    spacing: Callable[[float], float] = float

    def place(self, value: float, start: int, end: int) -> float:
        low, at, high = map(self.spacing, (self.low, value, self.high))
        return round(start + (end - start) * ((at - low) / (high - low) if high > low else 0.5), 1)


@dataclass(frozen=True)
class _Line:
    name: str
    colour: str
    points: list[Point]
    is_fitted: bool = False
    is_joined: bool = True


def passing_chart(sizes: Sizes) -> str:
    """For sizes that have a curve."""
    sieves = [step.sieve for step in sizes.passing]
    low, high = sieves[0], sieves[-1]
    measured = [(step.sieve, 100 * step.share) for step in sizes.passing]
    lines = [_Line("Measured", _BLUE, measured)]
    if fit := sizes.rosin_rammler:
        along = [low * (high / low) ** (step / 50) for step in range(51)]
        lines.append(_Line("Rosin-Rammler", _GREY, [(d, 100 * fit.share(d)) for d in along], True))
    marks = {sieve: f"{sieve:g}" for sieve in sieves[:: math.ceil(len(sieves) / _MOST_MARKS)]}
    across = _Axis(f"Equivalent diameter in {sizes.unit}", low, high, marks, math.log)
    shares: dict[float, str] = {share: f"{share}%" for share in range(0, 101, 20)}
    return _draw(across, _Axis(f"Passing, by {sizes.weighting}", 0, 100, shares), lines)


def trend_chart(trend: Trend) -> str:
    """For a trend that has moments."""
    lines = [
        _Line("D50", _BLUE, trend.points("d50", fmean)),
        _Line("D80", _GREEN, trend.points("d80", fmean)),
        _Line("Top size", _ORANGE, trend.points("top_size", max)),
        _Line("Oversize", _RED, trend.points("alarm", max), is_joined=False),
    ]
    highest = max([size for line in lines for _, size in line.points], default=1)
    step = round_up(highest / 5)
    levels = {n * step: f"{n * step:g}" for n in range(math.ceil(highest / step) + 1)}
    up = _Axis(f"Size in {trend.unit}", 0, max(levels), levels)
    return _draw(_time_axis(trend), up, [line for line in lines if line.points])


def _time_axis(trend: Trend) -> _Axis:
    low, high = trend.span
    least = max((high - low) / 5, 1)
    step = round_up(least)
    if trend.is_clock:
        step = next((s for s in _TIME_STEPS if s >= least), _DAY * math.ceil(least / _DAY))
    times = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if not trend.is_clock:
        return _Axis(trend.title, low, high, {time: f"{time:,.0f}" for time in times})

    def clock(time: float, layout: str) -> str:
        return (datetime(1970, 1, 1) + timedelta(seconds=time)).strftime(layout)

    layout = "%H:%M:%S" if step < 60 else "%H:%M" if step < 43_200 else "%d %b %H:%M"
    marks = {time: clock(time, layout if step < _DAY else "%d %b") for time in times}
    return _Axis(f"{trend.title}, from {clock(low, '%d %b %Y')}", low, high, marks)


def _draw(across: _Axis, up: _Axis, lines: Sequence[_Line]) -> str:
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}")
    svg.attrib |= {"role": "img", "aria-label": f"{up.title}. {across.title}."}
    svg.attrib |= {"font-family": "sans-serif", "font-size": "13", "fill": "currentColor"}
    rule = {"stroke": "currentColor", "stroke_opacity": 0.15}
    for value, label in across.marks.items():
        x = across.place(value, _LEFT, _RIGHT)
        _add(svg, "path", d=f"M{x} {_TOP}V{_BOTTOM}", **rule)
        _add(svg, "text", x=x, y=_BOTTOM + 18, text_anchor="middle").text = label
    for value, label in up.marks.items():
        y = up.place(value, _BOTTOM, _TOP)
        _add(svg, "path", d=f"M{_LEFT} {y}H{_RIGHT}", **rule)
        _add(svg, "text", x=_LEFT - 8, y=y + 4, text_anchor="end").text = label
    _add(svg, "text", x=_WIDTH / 2, y=_HEIGHT - 6, text_anchor="middle").text = across.title
    _add(svg, "text", x=6, y=18, font_weight="bold").text = up.title
    x = _RIGHT - sum(map(_key_width, lines))
    for line in lines:
        _add(svg, "circle", cx=x + 24, cy=14, r=4.5, fill=line.colour)
        _add(svg, "text", x=x + 33, y=18).text = line.name
        x += _key_width(line)
        _draw_line(svg, line, across, up)
    return tostring(svg, "unicode")


def _key_width(line: _Line) -> int:
    return 33 + 7 * len(line.name)


def _draw_line(svg: Element, line: _Line, across: _Axis, up: _Axis) -> None:
    places = [(across.place(x, _LEFT, _RIGHT), up.place(y, _BOTTOM, _TOP)) for x, y in line.points]
    if line.is_joined:
        look = {"fill": "none", "stroke": line.colour, "stroke_width": 2}
        look |= {"stroke_dasharray": "5 4"} if line.is_fitted else {"stroke_linejoin": "round"}
        _add(svg, "polyline", points=" ".join(f"{x},{y}" for x, y in places), **look)
    if not line.is_joined or (len(places) <= _MOST_DOTS and not line.is_fitted):
        for (x, y), (_, value) in zip(places, line.points, strict=True):
            dot = _add(svg, "circle", cx=x, cy=y, r=3 if line.is_joined else 4.5, fill=line.colour)
            # An alarm's dot sits on the top size, which is not the length that raised it.
            _add(dot, "title").text = line.name + f": {size_text(value)}" * line.is_joined


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {n.replace("_", "-"): str(v) for n, v in attributes.items()})
