"""Measurements as files and facts."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from pipelines.measure.geometry.charting import Chart
from pipelines.measure.markup import Markup, Segment
from pipelines.measure.pictures import marked_up, with_scale
from pipelines.measure.sizes import Reading
from pipelines.measure.upright import Upright
from pipelines.reporting.cells import csv_bytes, csv_text

Readings = Mapping[str, Reading]


def measured_png(
    photo: Upright, markup: Markup, readings: Readings, charts: Sequence[Chart]
) -> bytes:
    grid = [line for chart in charts for line in chart.grid()[1]]
    return _encode(marked_up(photo, markup, readings, grid), ".png")


def rectified_jpeg(photo: Upright, chart: Chart) -> tuple[bytes, float]:
    """With the length that each pixel covers."""
    picture, pitch = chart.rectify(photo)
    return _encode(with_scale(picture, pitch, chart.solution.markup.unit), ".jpg"), pitch


def lengths_csv(
    markup: Markup, readings: Readings, taped: Mapping[str, float] | None = None
) -> bytes:
    """A mark that could not be measured has a row without figures."""
    rows = [["name", "plane", "value", "low", "high", "unit", *["taped"] * bool(taped)]]
    for mark in markup.wanted:
        reading = readings.get(mark.name)
        figures = [f"{n:.6g}" for n in vars(reading).values()] if reading else [""] * 3
        row = [
            csv_text(mark.name),
            csv_text(mark.plane),
            *figures,
            markup.unit + "²" * mark.is_area,
        ]
        if taped:
            row.append(f"{taped[mark.name]:.6g}" if mark.name in taped else "")
        rows.append(row)
    return csv_bytes(rows)


def describe(marks: Sequence[Segment], readings: Readings) -> dict[str, dict[str, Any]]:
    return {m.name: vars(readings[m.name]) | {"plane": m.plane, "points": m.points} for m in marks}


def _encode(picture: np.ndarray, suffix: str) -> bytes:
    return cv2.imencode(suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
