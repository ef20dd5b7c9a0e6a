"""Measuring a photo's marks while their author waits. Import this late too."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pipelines.core.errors import InputError
from pipelines.measure import outputs
from pipelines.measure.geometry.charting import Chart, charts_of
from pipelines.measure.geometry.method import NoScaleError, Solution, solve
from pipelines.measure.markup import WALL
from pipelines.measure.optics import read_optics
from pipelines.measure.sizes import Reading
from pipelines.measure.upright import Upright
from webapp.datasets.models import Blob
from webapp.measure import analysis
from webapp.measure.drafting import Draft, draft_of
from webapp.measure.schemas import DrawingIn


@dataclass
class Solved:
    photo: Blob
    draft: Draft
    solution: Solution
    charts: dict[str, Chart]  # By key.
    readings: dict[str, Reading] = field(default_factory=dict)  # By name.

    def picture(self) -> bytes:
        charts = list(self.charts.values())
        return outputs.measured_png(self._pixels(), self.draft.markup, self.readings, charts)

    def rectified(self, plane: str) -> bytes:
        if plane not in self.charts:
            raise InputError("The photo has no such plane.")
        return outputs.rectified_jpeg(self._pixels(), self.charts[plane])[0]

    def table(self) -> bytes:
        return outputs.lengths_csv(self.draft.markup, self.readings, self.draft.taped)

    def _pixels(self) -> Upright:
        return Upright.read(analysis.photo_of(self.photo))


def solved(photo: Blob, draft: Draft) -> Solved:
    """A mark that cannot be measured joins the draft's faults."""
    header, markup = analysis.photo_of(photo), draft.markup
    lines = analysis.lines_of(photo)  # First, so that they are ready once there is a reference.
    if not markup.references:
        raise NoScaleError
    markup.check_within(*header.upright_size)
    solution = solve(markup, read_optics(header, markup), lines)
    keys = {name: key for key, name in draft.names.items()} | {WALL: ""}
    charts = {keys[chart.name]: chart for chart in charts_of(solution, header.upright_size)}
    found = Solved(photo, draft, solution, charts)
    for mark in markup.wanted:
        try:
            found.readings[mark.name] = solution.measure(mark)
        except InputError as error:
            draft.faults[keys[mark.name]] = str(error)
    return found


def readings_of(photo: Blob, drawing: DrawingIn) -> dict[str, Any]:
    """As `ReadingsOut`. What is still missing is part of the answer, and no refusal."""
    unit, draft = drawing.setup.unit, Draft()
    try:
        found = solved(photo, draft := draft_of(drawing))
    except InputError as error:
        return {"unit": unit, "problem": f"{error.cause} {error.mend}", "faults": draft.faults}
    areas, solution = {area.name for area in draft.markup.areas}, found.solution
    return {
        "unit": unit,
        "warnings": solution.warnings,
        "faults": draft.faults,
        "readings": {
            key: vars(reading)
            | {
                "text": reading.text(unit, name in areas),
                "error": reading.value / draft.taped[name] - 1 if name in draft.taped else None,
            }
            for key, name in draft.names.items()
            if (reading := found.readings.get(name))
        },
        "plane_source": solution.source,
        "camera": solution.camera_facts(),
        "lens": {
            name: np.asarray(value).tolist() for name, value in vars(solution.scene.lens).items()
        },
        "planes": {key: _described(chart) for key, chart in found.charts.items()},
    }


def _described(chart: Chart) -> dict[str, Any]:
    step, lines = chart.grid()
    plane = {name: value.tolist() for name, value in vars(chart.plane).items()}
    return plane | {"grid": [line.round(1).tolist() for line in lines], "grid_step": step}
