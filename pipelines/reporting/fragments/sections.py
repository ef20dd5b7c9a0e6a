"""Large and small lumps, their sizes, and the worst photos."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pipelines.capture.photo_sets import inspect_photos
from pipelines.core.progress import Progress
from pipelines.preview.pictures import encode_jpeg
from pipelines.reporting import cells, plots
from pipelines.reporting.document import (
    Block,
    Gallery,
    Paragraph,
    Picture,
    Row,
    Section,
    Table,
    table,
)
from pipelines.reporting.fragments.pairing import pair
from pipelines.reporting.fragments.pictures import legend, lump_mistakes
from pipelines.reporting.fragments.scores import Details
from pipelines.reporting.notations import ERROR, FINE_SHARE, length_in
from pipelines.reporting.study import Entry, Findings, Study
from pipelines.scoring.lumps import COVER_LIMITS, Tally
from pipelines.scoring.overlap import Overlap

_MOST_PICTURED = 4
_PHOTOS_IN_A_ROW = 3
_MOST_ROWS_SHOWN = 12
# By the per cent that passes.
_SIZES = {10: "D10", 50: "D50", 80: "D80", 100: "Top size"}
_TRUTH = "Ground truth"

Detailed = dict[Entry, Details]


def sections(study: Study, progress: Progress) -> Findings:
    details = {entry: Details(**entry.scores.details) for entry in study.worst_first(study.entries)}
    lumps: list[Block] = [_found_and_false(study, details), _covered(study, details)]
    curves = list(_curves(study, details))
    sizes: list[Block] = [
        *curves,
        _sizes(study, details),
        _passing(study, details),
    ]
    worst = _worst_section(study, details, progress)
    own = [Section(title="Lumps", blocks=lumps), Section(title="Sizes", blocks=sizes), worst]
    return Findings(own, curves[0])


def _groups(study: Study, details: Detailed) -> Iterator[tuple[Row, Tally]]:
    for entry, one in details.items():
        limit = length_in(one.unit, 1).text(one.large_size)
        yield [*study.naming(entry), f"Large, from {limit}"], one.large
        yield [*study.naming(entry), "Small"], one.small


def _found_and_false(study: Study, details: Detailed) -> Table:
    rows: list[Row] = [
        [
            *whose,
            *(one.true, sum(one.covered), cells.number(one.found_share, FINE_SHARE)),
            *(one.outlined, one.false, cells.number(one.false_share, FINE_SHARE)),
        ]
        for whose, one in _groups(study, details)
    ]
    columns = ["Lumps", "True", "Found", "Share found", "Outlined", "False", "Share false"]
    note = (
        "A true lump is found where an outline matches it with an IoU of 0.5 or more. An outline "
        "that matches none is false. The largest fifth of the true lumps sets what is large."
    )
    return table("Found and false", [*study.naming_columns, *columns], rows, note, _MOST_ROWS_SHOWN)


def _covered(study: Study, details: Detailed) -> Table:
    rows: list[Row] = [[*whose, *one.covered] for whose, one in _groups(study, details)]
    bands = [f"{low * 100:.0f} to {high:.0%}" for high, low in pairwise(COVER_LIMITS)]
    columns = ["Lumps", f"Over {COVER_LIMITS[0]:.0%}", *bands, "Less"]
    note = "The found lumps, by how much of their true area the outline covers."
    return table("Covered area", [*study.naming_columns, *columns], rows, note, _MOST_ROWS_SHOWN)


def _curves(study: Study, details: Detailed) -> Iterator[Gallery]:
    """Of the weakest cases. The results of one case are drawn in the unit of the first."""
    for name in list(dict.fromkeys(entry.name for entry in details))[:_MOST_PICTURED]:
        own = {entry.method: details[entry] for entry in study.entries if entry.name == name}
        first = next(iter(own.values()))
        shares = np.linspace(0, 1, len(first.true_sizes))
        series = {
            method: (np.multiply(one.sizes, first.true_sizes[-1] / one.true_sizes[-1]), shares)
            for method, one in own.items()
        }
        titles = f"Equivalent diameter ({first.unit})", "Area that passes"
        plot = plots.curves(series, *titles, is_log=True, truth=(first.true_sizes, shares))
        yield Gallery(title=f"Passing curves of {name}", pictures=[plot])


def _sizes(study: Study, details: Detailed) -> Table:
    rows: list[Row] = [
        [*study.naming(entry), title, *_beside_truth(one, percent)]
        for entry, one in details.items()
        for percent, title in _SIZES.items()
    ]
    columns = [*study.naming_columns, "Size", "Result", _TRUTH, "Error"]
    note = (
        "Equivalent diameters, pooled over the labelled photos. Half of the lumps' area is in "
        "lumps up to D50."
    )
    return table("Sizes", columns, rows, note, _MOST_ROWS_SHOWN)


def _passing(study: Study, details: Detailed) -> Table:
    rows: list[Row] = [
        [*study.naming(entry), cells.share(percent / 100), *_beside_truth(one, percent)]
        for entry, one in details.items()
        for percent in range(0, 101, 5)
    ]
    columns = [*study.naming_columns, "Area that passes", "Result", _TRUTH, "Error"]
    return table("Passing curves", columns, rows, most_shown=0)


def _beside_truth(details: Details, percent: int) -> Row:
    ours, true = details.sizes[percent], details.true_sizes[percent]
    sizes = (cells.number(size, length_in(details.unit, 1)) for size in (ours, true))
    return [*sizes, cells.number(ours / true - 1, ERROR.signed)]


def _worst_section(study: Study, details: Detailed, progress: Progress) -> Section:
    worst = study.weakest(_MOST_PICTURED)
    count = _PHOTOS_IN_A_ROW * (1 if worst[1:] else 2)
    blocks: list[Block] = [
        Gallery(
            title=study.title_of(entry),
            pictures=list(_pictures(study, entry, details[entry], count)),
            columns=_PHOTOS_IN_A_ROW,
            legend=legend(study.palette),
        )
        for entry in progress.each(worst)
    ]
    if any(entry.case().source is None for entry in worst):
        words = "To see the photos under the outlines, give their folder to --input."
        blocks.append(Paragraph(text=words, is_quiet=True))
    return Section(title="The worst photos", blocks=[*blocks, _photos(study, details)])


def _pictures(study: Study, entry: Entry, details: Details, count: int) -> Iterator[Picture]:
    pairing, source = pair(entry.case()), entry.case().source
    photos = {photo.name: photo for photo in inspect_photos(source).photos} if source else {}
    for name in sorted(details.photos, key=lambda name: _rank(details.photos[name]))[:count]:
        picture = lump_mistakes(*pairing.maps(name), photos.get(name), study.palette)
        counts = details.photos[name]
        caption = (
            f"{counts.found:,.0f} found, {counts.missed:,.0f} missed, {counts.excess:,.0f} false"
        )
        yield Picture(content=encode_jpeg(picture), title=name, caption=caption, link=entry.link)


def _photos(study: Study, details: Detailed) -> Table:
    photos = [(entry, *photo) for entry in details for photo in details[entry].photos.items()]
    rows: list[Row] = [
        [
            *study.naming(entry),
            name,
            *map(round, (counts.found, counts.missed, counts.excess)),
            cells.score(counts.f1),
        ]
        for entry, name, counts in sorted(photos, key=lambda photo: _rank(photo[2]))
    ]
    columns = [*study.naming_columns, "Photo", "Found", "Missed", "False", "F1"]
    return table("Photos", columns, rows, "The weakest first.", _MOST_ROWS_SHOWN)


def _rank(counts: Overlap) -> tuple[float, float]:
    return math.inf if math.isnan(counts.f1) else counts.f1, -counts.missed - counts.excess
