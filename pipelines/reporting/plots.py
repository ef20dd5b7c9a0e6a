"""Plots of scores, as SVG with its letters drawn as shapes."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike

from pipelines.reporting import fonts
from pipelines.reporting.document import Picture, legible
from pipelines.reporting.notations import SCORE, SHARE, Notation
from pipelines.reporting.scheme import Aim
from pipelines.scoring.intervals import Estimate

# Series differ in shape too, for readers who cannot tell the colours apart.
_COLOURS = ("#2b4cb3", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#23262e")
_MARKERS = "osD^vP"
_DASHES = ("-", "--", "-.", ":")
_QUIET, _RULE, _SHORT = "#5f6470", "#e3dfd7", "#b3261e"
# In inches. The width is that of the PDF's text.
_WIDTH, _TALL, _ROW, _FRAME = 6.85, 2.9, 0.2, 0.55
_LONGEST_LABEL = 32
# More rows than this are not named.
_MOST_ROWS = 12

Points = tuple[ArrayLike, ArrayLike]  # x and y, each (N,)
Series = Mapping[str, Points]


def estimates(rows: Sequence[tuple[str, Estimate]], threshold: float | None = None) -> Picture:
    """A dot for each row, on a line that spans its interval."""
    with _plot(_FRAME + 1.4 * _ROW * len(rows)) as axes:
        for index, (_, estimate) in enumerate(rows):
            axes.plot([estimate.low, estimate.high], [index, index], c=_COLOURS[0], lw=5, alpha=0.3)
            axes.plot(estimate.value, index, "o", c=_COLOURS[0], clip_on=False)
        _name_rows(axes, [name for name, _ in rows], threshold)
        axes.set_xlim(_range(axes.xaxis, SHARE, Aim.AT_LEAST))
        return _picture(axes)


def scores(
    series: Mapping[str, Mapping[str, float]],
    notation: Notation = SCORE,
    aim: Aim | None = Aim.AT_LEAST,
    threshold: float | None = None,
) -> Picture:
    """Each series' score for each name, the weakest first. Many names make a ranked curve."""
    series = {
        label: {name: value for name, value in values.items() if not math.isnan(value)}
        for label, values in series.items()
    }
    ranked = partial(sorted, reverse=aim == Aim.AT_MOST)
    pairs = ranked((value, name) for values in series.values() for name, value in values.items())
    names = list(dict.fromkeys(name for _, name in pairs))
    is_named = len(names) <= _MOST_ROWS
    with _plot(_FRAME + _ROW * len(names) * math.sqrt(len(series)) if is_named else 2.5) as axes:
        for index, values in enumerate(series.values()):
            look = _look(index)
            if is_named:
                # Series sit a little apart, so that equal scores do not hide each other.
                shift = 0.5 * ((index + 0.5) / len(series) - 0.5)
                rows = [names.index(name) + shift for name in values]
                axes.plot([*values.values()], rows, ms=5, **look)
            else:
                axes.plot(range(1, len(values) + 1), ranked(values.values()), ms=3, **look)
        if is_named:
            _name_rows(axes, names, threshold)
            axes.set_xlim(_range(axes.xaxis, notation, aim))
        else:
            _number_ranks(axes, threshold)
            axes.set_ylim(_range(axes.yaxis, notation, aim))
        return _picture(axes, list(series))


def curves(
    series: Series, x_title: str, y_title: str, *, is_log: bool = False, truth: Points | None = None
) -> Picture:
    """Lines of a share against a size on a logarithmic axis, or else against another share."""
    with _plot(_TALL) as axes:
        for index, (x, y) in enumerate(series.values()):
            colour, dashes = _COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)]
            axes.plot(x, y, c=colour, ls=dashes, lw=1.5)
        if truth:
            axes.plot(*truth, c=_QUIET, lw=5, alpha=0.3, zorder=1.9)
        if is_log:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_locator(NullLocator())
        else:
            axes.set_xlim(0, 1)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel=x_title, ylabel=y_title, ylim=(-0.01, 1.01))
        return _picture(axes, [*series, "Ground truth"] if truth else list(series))


def errors(series: Series, x_title: str, y_title: str) -> Picture:
    """Dots of a share, which may be negative, against a size."""
    with _plot(_TALL) as axes:
        for index, (x, y) in enumerate(series.values()):
            axes.plot(x, y, ms=4, alpha=0.8, **_look(index))
        axes.axhline(0, c=_QUIET, lw=0.9)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel=x_title, ylabel=y_title, xlim=(0, None))
        return _picture(axes, list(series))


def _look(index: int) -> dict:
    index %= len(_COLOURS)
    return {"c": _COLOURS[index], "marker": _MARKERS[index], "ls": "", "clip_on": False, "mew": 0}


def _name_rows(axes: Axes, names: Sequence[str], threshold: float | None) -> None:
    axes.set_yticks(range(len(names)), map(_short, names))
    axes.set_ylim(len(names) - 0.4, -0.6)
    if threshold is not None:
        axes.axvline(threshold, c=_SHORT, lw=0.9, ls="--")
        place = axes.get_xaxis_transform()
        axes.text(threshold, 1.02, "Threshold", c=_SHORT, ha="center", va="bottom", transform=place)


def _number_ranks(axes: Axes, threshold: float | None) -> None:
    axes.locator_params("x", integer=True)
    axes.set_xlabel("Rank, from the weakest")
    if threshold is not None:
        axes.axhline(threshold, c=_SHORT, lw=0.9, ls="--")
        place = axes.get_yaxis_transform()
        axes.text(1, threshold, "Threshold", c=_SHORT, ha="right", va="bottom", transform=place)


def _range(axis: Axis, notation: Notation, aim: Aim | None) -> tuple[float, float]:
    """As far as a perfect score, and never so narrow that noise looks like a difference."""
    if notation.is_percent:
        axis.set_major_formatter(PercentFormatter(1))
    low, high = axis.get_view_interval()
    return (0, max(high, 0.01)) if aim == Aim.AT_MOST else (max(0, min(low - 0.005, 0.95)), 1)


def _short(label: str) -> str:
    """Long names mostly differ at their ends."""
    half = _LONGEST_LABEL // 2
    label = " ".join(legible(label).split())
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


@contextmanager
def _plot(height: float) -> Iterator[Axes]:
    style: Any = {
        "font.family": _families(),
        "font.size": 8.5,
        "text.parse_math": False,
        "axes.grid": True,
        "axes.formatter.useoffset": False,
        "grid.color": _RULE,
        "grid.linewidth": 0.6,
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), _QUIET),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size", "axes.linewidth"), 0),
    }
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure((_WIDTH, height), layout="constrained").add_subplot()


@cache
def _families() -> list[str]:
    for path in (fonts.LATIN, fonts.CJK):
        fontManager.addfont(path)
    return fonts.FAMILIES


def _picture(axes: Axes, labels: Sequence[str] = ()) -> Picture:
    """`labels` are those of the first lines."""
    if labels[1:]:
        lines, labels = axes.lines[: len(labels)], list(map(_short, labels))
        axes.figure.legend(lines, labels, loc="outside lower center", ncols=3, frameon=False)
    svg = io.BytesIO()
    axes.figure.figure.savefig(svg, format="svg", transparent=True, metadata={"Date": None})
    return Picture(content=svg.getvalue(), format="svg")
