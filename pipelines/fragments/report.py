"""The size report, which needs no truth."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from pipelines import __version__
from pipelines.capture.wording import counted
from pipelines.fragments.charts import passing_chart, trend_chart
from pipelines.fragments.overlay import close_up
from pipelines.fragments.records import (
    PHOTO_LIST,
    PHOTOS_FILE,
    PhotoSizes,
    Size,
    Sizes,
    oversize_lumps,
    scale_text,
)
from pipelines.fragments.spec import Sizing
from pipelines.fragments.trend import trend_of
from pipelines.reporting import cells
from pipelines.reporting.document import (
    Block,
    Cell,
    Document,
    Facts,
    Figures,
    Gallery,
    Notice,
    Paragraph,
    Picture,
    Row,
    Section,
    table,
)
from pipelines.reporting.notations import length_in
from pipelines.scoring.intervals import Estimate

_MOST_PICTURES, _MOST_ROWS = 12, 40


def size_report(
    title: str, folder: Path, sizing: Sizing, method: str, sizes: Sizes, warnings: Sequence[str]
) -> Document:
    """`folder` holds the result's files, and `sizes` are those of all its photos together."""
    photos = PHOTO_LIST.validate_json((folder / PHOTOS_FILE).read_bytes())
    figures = [(name, _size(size, sizes)) for name, size in sizes.headlines.items()]
    summary: list[Block] = [
        _answer(sizes),
        *(Notice(title="Take care", text=warning, tone="warning") for warning in warnings),
        Figures(items=figures),
        *([_chart(passing_chart(sizes))] if sizes.passing else []),
        Facts(items=_facts(sizes, sizing, method)),
        Paragraph(text=sizes.basis, is_quiet=True),
    ]
    sections = {
        "Summary": summary,
        "Sieves and grades": _sieves_and_grades(sizes),
        "Oversize lumps": _oversize(folder, photos, sizes) if sizes.oversize else [],
        "Photos": _photos(photos, sizes),
    }
    made = cells.moment(datetime.now(UTC))
    return Document(
        title=title,
        label="Size report",
        byline=f"{counted(len(photos), 'photo')}, sized by Facetry {__version__}. {made}.",
        sections=[Section(title=name, blocks=own) for name, own in sections.items() if own],
    )


def _answer(sizes: Sizes) -> Notice:
    if sizes.oversize_limit is None:
        return Notice(title=sizes.verdict, is_answer=True)
    return Notice(
        title=sizes.verdict, tone="error" if sizes.oversize else "success", is_answer=True
    )


def _facts(sizes: Sizes, sizing: Sizing, method: str) -> list[tuple[str, Cell]]:
    return [
        ("Scale", Cell(text=scale_text(sizing))),
        ("Method", Cell(text=method)),
        *((name, Cell(text=text)) for name, text in sizes.facts.items()),
    ]


def _sieves_and_grades(sizes: Sizes) -> list[Block]:
    curve: list[Row] = [
        [_size(step.sieve, sizes), cells.share(step.share)] for step in sizes.passing
    ]
    counts = enumerate(zip(sizes.grade_names, sizes.grades, strict=True), 1)
    return [
        table("Passing", ["Sieve", f"Passing, by {sizes.weighting}"], curve),
        table("Grades", ["Grade", "Length", "Lumps"], [[n, *grade] for n, grade in counts]),
    ]


def _oversize(folder: Path, photos: list[PhotoSizes], sizes: Sizes) -> list[Block]:
    found = [(photos[n], photos[n].oversize[rank]) for n, rank in oversize_lumps(photos)]
    pictures = [
        Picture(
            content=close_up((folder / p.overlay).read_bytes(), (p.width, p.height), lump.box),
            title=f"{'At least ' * lump.cut}{_size(lump.length, sizes).text}",
            caption=p.photo,
        )
        for p, lump in found[:_MOST_PICTURES]
    ]
    rows: list[Row] = [
        [p.photo, _size(lump.length, sizes), _size(lump.width, sizes), "Yes" if lump.cut else "No"]
        for p, lump in found
    ]
    return [
        Gallery(pictures=pictures, columns=4),
        table("Oversize", ["Photo", "Length", "Width", "Cut"], rows, most_shown=_MOST_ROWS),
    ]


def _photos(photos: list[PhotoSizes], sizes: Sizes) -> list[Block]:
    rows: list[Row] = [
        [
            photo.photo,
            photo.sizes.lumps,
            *(_size(size, sizes) for size in photo.sizes.headlines.values()),
            photo.sizes.oversize,
        ]
        for photo in photos
    ]
    columns = ["Photo", "Lumps", *sizes.headlines, "Oversize"]
    trend = [_chart(trend_chart(trend_of(photos)))] if sizes.lumps and len(photos) > 1 else []
    return [*trend, table("Photos", columns, rows, most_shown=_MOST_ROWS)]


def _size(size: Size | float | None, sizes: Sizes) -> Cell:
    """With as many decimals as give the set's D50 three digits."""
    usual = sizes.d50.value if sizes.d50 else 100
    notation = length_in(sizes.unit, max(0, 2 - math.floor(math.log10(usual))))
    if not isinstance(size, Size):
        return cells.number(size, notation)
    low, high = size.low or math.nan, size.high or math.nan
    return cells.number(Estimate(size.value, low, high, sizes.lumps), notation)


def _chart(svg: str) -> Gallery:
    return Gallery(pictures=[Picture(content=svg.encode(), format="svg")])
