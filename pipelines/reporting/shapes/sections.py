"""Precision and recall, each class, unknown parts, and the mistakes as pictures."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from pipelines.core.progress import Progress
from pipelines.files.photos import open_image
from pipelines.preview.pictures import encode_jpeg
from pipelines.reporting import cells, plots
from pipelines.reporting.confusion import confusion_blocks
from pipelines.reporting.document import (
    Block,
    Cell,
    Gallery,
    Paragraph,
    Picture,
    Row,
    Section,
    Table,
    table,
)
from pipelines.reporting.shapes.scores import Details, Query, estimates
from pipelines.reporting.study import Entry, Findings, Study
from pipelines.scoring.retrieval import RECALL_LEVELS

_MOST_PICTURED = 4
_QUERIES_IN_A_ROW = 4
_MOST_ROWS_SHOWN = 16
# A matrix of more would have too many cells even for a spreadsheet's reader.
_MOST_CLASSES_CONFUSED = 200
_THUMBNAIL_SIDE, _PAPER = 160, "#f7f5f1"
_NO_CLASS = "No known class"
_BY_CLASS = ("accuracy", "nearest_neighbour", "first_tier", "second_tier", "map")

Detailed = dict[Entry, Details]


def sections(study: Study, progress: Progress) -> Findings:
    details = {entry: Details(**entry.scores.details) for entry in study.entries}
    curves = _curves(study, details)
    classes: list[Block] = []
    for method, entries in study.methods.items():
        queries = [query for entry in entries for query in details[entry].queries.values()]
        whose = f", {method}" if study.is_comparison else ""
        classes += [_each_class(study, whose, queries), *_confusion(whose, queries)]
    worst = [
        _worst(study, one, details[one]) for one in progress.each(study.weakest(_MOST_PICTURED))
    ]
    words = "Each query is on the left, with the library's nearest part on its right."
    rankings: list[Block] = [*filter(None, [curves]), _precisions(study, details)]
    mistakes: list[Block] = [*worst, Paragraph(text=words, is_quiet=True), _queries(study, details)]
    own = [
        Section(
            title="Rankings and classes", blocks=[*rankings, _unknown(study, details), *classes]
        ),
        Section(title="The worst queries", blocks=mistakes),
    ]
    return Findings(own, curves)


def _curves(study: Study, details: Detailed) -> Gallery | None:
    series = {
        method: (RECALL_LEVELS, np.mean(each, axis=0))
        for method, entries in study.methods.items()
        if (each := [details[one].precisions for one in entries if details[one].precisions])
    }
    if not series:
        return None
    x_title = "Recall: how much of the query's class has been listed"
    plot = plots.curves(series, x_title, "Precision: how much of the list is of that class")
    return Gallery(title="Precision and recall", pictures=[plot])


def _precisions(study: Study, details: Detailed) -> Table:
    rows: list[Row] = [
        [*study.naming(entry), cells.share(recall), cells.share(precision)]
        for entry, one in details.items()
        for recall, precision in zip(RECALL_LEVELS, one.precisions, strict=False)
    ]
    columns = [*study.naming_columns, "Recall", "Precision"]
    return table("Precision and recall", columns, rows, most_shown=0)


def _unknown(study: Study, details: Detailed) -> Table:
    rows: list[Row] = []
    for entry, one in details.items():
        found = estimates(one.queries.values())
        rows += [
            [
                *study.naming(entry),
                title,
                rate.count,
                round(rate.value * rate.count),
                cells.share(rate),
            ]
            for title, key in (
                ("A class of the library", "wrongly_unknown"),
                (_NO_CLASS, "unknown_noticed"),
            )
            if (rate := found[key]).count
        ]
    columns = [*study.naming_columns, "Truly of", "Queries", "Called unknown", "Share"]
    return table("Unknown parts", columns, rows, most_shown=_MOST_ROWS_SHOWN)


def _each_class(study: Study, whose: str, queries: Sequence[Query]) -> Table:
    by_class = defaultdict(list)
    for query in queries:
        if query.true is not None:
            by_class[query.true].append(query)
    scores = {name: estimates(own) for name, own in by_class.items()}
    measures = list(map(study.scheme.measure, _BY_CLASS))
    rows: list[Row] = [
        [
            name,
            len(by_class[name]),
            *(cells.number(scores[name][one.key].value, one.notation) for one in measures),
        ]
        for name in sorted(scores, key=lambda name: (scores[name]["map"].value, name))
    ]
    columns = ["Class", "Queries", *(measure.title for measure in measures)]
    return table(f"Each class{whose}", columns, rows, "The weakest first.", _MOST_ROWS_SHOWN)


def _confusion(whose: str, queries: Sequence[Query]) -> list[Block]:
    pairs = [(one.true, one.given or _NO_CLASS) for one in queries if one.true is not None]
    names, places = np.unique(pairs, return_inverse=True)
    if not 0 < len(names) <= _MOST_CLASSES_CONFUSED:
        return []
    matrix = np.zeros((len(names), len(names)))
    np.add.at(matrix, tuple(places.reshape(-1, 2).T), 1)
    return confusion_blocks(f"Confusion{whose}", names.tolist(), matrix, "queries")


def _worst(study: Study, entry: Entry, details: Details) -> Gallery:
    count = _QUERIES_IN_A_ROW * (1 if study.entries[1:] else 2)
    folder, pictures = entry.case().result / "pictures", []
    for name, query in sorted(details.queries.items(), key=lambda one: _rank(one[1]))[:count]:
        parts = [
            folder / "queries" / f"{name}.webp",
            folder / "library" / f"{query.first_match}.webp",
        ]
        caption = f"{query.true or _NO_CLASS}. {_outcome(query)}."
        content = encode_jpeg(_side_by_side(parts))
        pictures.append(Picture(content=content, title=name, caption=caption, link=entry.link))
    return Gallery(title=study.title_of(entry), pictures=pictures, columns=_QUERIES_IN_A_ROW)


def _side_by_side(thumbnails: Sequence[Path]) -> np.ndarray:
    """A filter by size can leave a query with no match, whose place then stays empty."""
    sheet = Image.new("RGB", (_THUMBNAIL_SIDE * len(thumbnails), _THUMBNAIL_SIDE), _PAPER)
    for index, path in enumerate(filter(Path.exists, thumbnails)):
        with open_image(path) as image:
            part = image.convert("RGBA").resize((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
        sheet.paste(part, (index * _THUMBNAIL_SIDE, 0), part)
    return np.asarray(sheet)


def _queries(study: Study, details: Detailed) -> Table:
    queries = [(entry, *query) for entry in details for query in details[entry].queries.items()]
    rows: list[Row] = [
        [
            *study.naming(entry),
            name,
            query.true or _NO_CLASS,
            Cell(text=_outcome(query), tone="" if query.is_right else "error"),
            query.first_match or "",
            cells.score(query.average_precision),
        ]
        for entry, name, query in sorted(queries, key=lambda one: _rank(one[2]))
    ]
    columns = ["Query", "True class", "Answer", "Nearest part", "Average precision"]
    note = "Mistakes first, and then the weakest rankings."
    return table("Queries", [*study.naming_columns, *columns], rows, note, _MOST_ROWS_SHOWN)


def _outcome(query: Query) -> str:
    if query.unknown:
        return "Called unknown"
    return "Classed rightly" if query.is_right else f"Taken for {query.given}"


def _rank(query: Query) -> tuple[bool, float]:
    return query.is_right, 1 if query.true is None else query.average_precision
