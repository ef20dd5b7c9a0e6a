"""Errors over all lengths and by their size, the factor k, and the worst photos."""

import math
from collections.abc import Iterator

import numpy as np

from pipelines.core.progress import Progress
from pipelines.core.units import convert
from pipelines.files.photos import open_photo
from pipelines.preview.pictures import encode_jpeg
from pipelines.reporting import cells, plots
from pipelines.reporting.document import Block, Cell, Gallery, Picture, Row, Section, Table, table
from pipelines.reporting.lengths.scores import Details, in_metres, values_of
from pipelines.reporting.notations import ERROR, SQUARE_METRES, length_in
from pipelines.reporting.study import Entry, Findings, Study
from pipelines.scoring.intervals import Estimate
from pipelines.scoring.lengths import BANDS, Lengths

_MARKED_UP = "measured.png"
_MOST_PICTURED = 4
_PICTURE_SIDE = 1500
_MOST_ROWS_SHOWN = 16
_HELD = {1: Cell(text="Yes"), 0: Cell(text="No", tone="error")}

Detailed = dict[Entry, Details]


def sections(study: Study, progress: Progress) -> Findings:
    details = {entry: Details(**entry.scores.details) for entry in study.entries}
    photos = {method: [details[one] for one in own] for method, own in study.methods.items()}
    lengths = {method: in_metres(own)[0] for method, own in photos.items()}
    errors: list[Block] = [_plot(lengths), _bands(study, lengths), _with_and_without_k(study)]
    if study.names[1:]:
        errors.insert(0, _together(study, photos))
    pictures = [_picture(study, one) for one in progress.each(study.weakest(_MOST_PICTURED))]
    worst = Gallery(pictures=pictures, columns=min(len(pictures), 2))
    own = [
        Section(title="Errors", blocks=errors),
        Section(title="The worst photos", blocks=[worst]),
        Section(title="In detail", blocks=[_each_length(study, details)]),
    ]
    return Findings(own, own[1].first_pictures())


def _together(study: Study, photos: dict[str, list[Details]]) -> Table:
    values = list(map(values_of, photos.values()))
    rows: list[Row] = [
        [measure.title, *(cells.number(own[measure.key], measure.notation) for own in values)]
        for measure in study.measures
    ]
    counts: Row = ["Lengths", *(sum(len(one.lengths) for one in own) for own in photos.values())]
    note = "Here each length counts alike, whichever photo it is in."
    return table("All lengths together", ["Measure", *photos], [counts, *rows], note)


def _plot(lengths: dict[str, Lengths]) -> Gallery:
    series = {method: (own.true, own.errors) for method, own in lengths.items()}
    plot = plots.errors(series, "True length (m)", "Error (negative is too short)")
    return Gallery(title="The error of each length", pictures=[plot])


def _bands(study: Study, lengths: dict[str, Lengths]) -> Table:
    rows: list[Row] = [
        [
            f"Over {shortest} m" if math.isinf(longest) else f"{shortest} to {longest} m",
            *[method] * study.is_comparison,
            len(band),
            *(cells.number(error, ERROR) for error in (band.median_error, band.mean_error)),
            cells.number(band.mean_squared_error, SQUARE_METRES),
            cells.share(band.intervals_hold),
        ]
        for shortest, longest in BANDS
        for method, own in lengths.items()
        if (band := own.between(shortest, longest))
    ]
    scores = ["Lengths", "Median error", "Mean error", "Mean squared error", "Intervals that hold"]
    return table("By length", ["True length", *["Method"] * study.is_comparison, *scores], rows)


def _with_and_without_k(study: Study) -> Table:
    keys = ("mean_error_without_k", "mean_error", "squared_error_without_k", "squared_error")
    measures = list(map(study.scheme.measure, keys))
    rows: list[Row] = [
        [*study.naming(entry), *(cells.number(entry.value(one), one.notation) for one in measures)]
        for entry in study.entries
        if not math.isnan(entry.value(measures[0]))
    ]
    columns = [*study.naming_columns, *(measure.title for measure in measures)]
    note = "k is the reference's true length over its estimate, and multiplies every estimate."
    return table("With and without k", columns, rows, note, _MOST_ROWS_SHOWN)


def _picture(study: Study, entry: Entry) -> Picture:
    pixels = open_photo(entry.case().result / _MARKED_UP, _MARKED_UP).read(_PICTURE_SIDE)
    measure = study.headlines[0]
    return Picture(
        content=encode_jpeg(pixels),
        title=study.title_of(entry),
        caption=f"{measure.title} {measure.notation.text(entry.value(measure))}",
        link=entry.link,
    )


def _each_length(study: Study, details: Detailed) -> Table:
    found = [one for entry in details for one in _rows(study, entry, details[entry])]
    rows = [row for _, row in sorted(found, key=lambda one: -abs(one[0]))]
    columns = [*study.naming_columns, "Length", "True", "Measured", "Error", "Interval holds"]
    note = "The largest error first. Below each measured length is its own 95% interval."
    return table("Lengths", columns, rows, note, _MOST_ROWS_SHOWN)


def _rows(study: Study, entry: Entry, details: Details) -> Iterator[tuple[float, Row]]:
    """Each with its error."""
    lengths, unit = in_metres([details])[0], details.unit
    notation = length_in(unit, max(1, round(-np.log10(convert(1, "mm", unit)))))
    for (name, one), error, held in zip(
        details.lengths.items(), lengths.errors.tolist(), lengths.held.tolist(), strict=True
    ):
        measured = Estimate(one.value, one.low, one.high, 1)
        sizes = cells.number(one.true, notation), cells.number(measured, notation)
        verdict = cells.number(error, ERROR.signed), _HELD.get(held, "No interval")
        yield error, [*study.naming(entry), name, *sizes, *verdict]
