"""Classes, counts, photos and the worst cases."""

import math
from collections.abc import Sequence

from pipelines.core.progress import Progress
from pipelines.exchange.classes import BACKGROUND_NAME, number_classes
from pipelines.reporting import cells, plots
from pipelines.reporting.confusion import confusion_blocks
from pipelines.reporting.document import (
    Block,
    Gallery,
    Row,
    Section,
    Table,
    table,
)
from pipelines.reporting.labelling.details import Details
from pipelines.reporting.labelling.worst import worst_section
from pipelines.reporting.study import Entry, Findings, Study
from pipelines.scoring.intervals import mean_interval
from pipelines.scoring.overlap import Confusion

_MOST_PHOTOS_SHOWN = 8
_MOST_COUNTS_SHOWN = 12

Detailed = dict[Entry, Details]


def isolation_sections(study: Study, progress: Progress) -> Findings:
    details = _details(study)
    worst = worst_section(study, details, progress, is_object=True)
    blocks: list[Block] = [_object_counts(study, details), _photos(study, details)]
    return Findings([worst, Section(title="In detail", blocks=blocks)], worst.first_pictures())


def parts_sections(study: Study, progress: Progress) -> Findings:
    details = _details(study)
    worst = worst_section(study, details, progress, is_object=False)
    photos = _photos(study, details)
    sections = [_classes_section(study, details), worst]
    if photos.rows:
        sections.append(Section(title="In detail", blocks=[photos]))
    return Findings(sections, worst.first_pictures())


def _details(study: Study) -> Detailed:
    return {entry: Details(**entry.scores.details) for entry in study.entries}


def _object_counts(study: Study, details: Detailed) -> Table:
    rows: list[Row] = []
    for entry in study.worst_first(study.entries):
        if surface := details[entry].surface:
            counts = surface.confusion()
            found, unscored = counts.foreground, counts.unscored.sum()
            amounts = counts.matrix.sum() + unscored, found.found, found.missed, found.excess
            rows.append([*study.naming(entry), *map(round, amounts), round(unscored)])
    columns = [*study.naming_columns, "All", "Correct", "Missed", "Excess", "Not scored"]
    note = "Missed is object that was removed, and excess is background that was kept."
    return table("Faces or points", columns, rows, note, _MOST_COUNTS_SHOWN)


def _photos(study: Study, details: Detailed) -> Table:
    photos = [(entry, *photo) for entry in study.entries for photo in details[entry].photos.items()]
    photos.sort(key=lambda photo: (math.isnan(iou := photo[2]["photo_iou"]), iou))
    keys = [one.key for one in study.scheme.measures if photos and one.key in photos[0][2]]
    rows: list[Row] = [
        [*study.naming(entry), name, *(cells.score(values[key]) for key in keys)]
        for entry, name, values in photos
    ]
    columns = [*study.naming_columns, "Photo", *(study.scheme.measure(key).title for key in keys)]
    return table("Photos", columns, rows, "The weakest first.", _MOST_PHOTOS_SHOWN)


def _classes_section(study: Study, details: Detailed) -> Section:
    """On surfaces where there are any, and otherwise on pixels."""
    has_surface = any(one.surface for one in details.values())
    unit = "faces or points" if has_surface else "pixels"
    names: tuple[str, ...] = (BACKGROUND_NAME,)
    confusions: dict[str, list[Confusion]] = {}
    for entry, one in details.items():
        if counts := one.surface if has_surface else one.pixels:
            names, values = number_classes(one.classes[1:], names)
            confusions.setdefault(entry.method, []).append(counts.confusion([0, *values]))
    blocks: list[Block] = []
    f1 = {}
    for method, each in confusions.items():
        pooled = sum(each[1:], each[0]).padded(len(names))
        used = [v for v in range(len(names)) if pooled.matrix[v].any() or pooled.matrix[:, v].any()]
        whose = f", {method}" if study.is_comparison else ""
        blocks.append(_classes(f"Each class{whose}", names, used, pooled, each, unit))
        blocks += confusion_blocks(f"Confusion{whose}", names, pooled.matrix, unit)
        f1[method] = {names[value]: pooled.of(value).f1 for value in pooled.present}
    plot = Gallery(title="F1 of each class in the truth", pictures=[plots.scores(f1)])
    return Section(title="Classes", blocks=[plot, *blocks])


def _classes(
    title: str,
    names: Sequence[str],
    used: Sequence[int],
    pooled: Confusion,
    each: Sequence[Confusion],
    unit: str,
) -> Table:
    columns = ["Class", "In the truth", "Precision", "Recall", "F1", "IoU"]
    rows: list[Row] = []
    for value in used:
        found = pooled.of(value)
        scores = map(cells.score, (found.precision, found.recall, found.f1, found.iou))
        rows.append([names[value], round(found.found + found.missed), *scores])
        if each[1:]:
            f1 = mean_interval(one.of(value).f1 for one in each if value in one.present)
            rows[-1].append(cells.score(f1))
    note = f"Over all scored {unit}. A class that the truth lacks has no recall and is in no mean."
    return table(title, [*columns, "Mean F1 of a capture"] if each[1:] else columns, rows, note)
