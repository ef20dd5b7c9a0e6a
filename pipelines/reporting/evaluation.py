"""The evaluation report, and the same figures for programs."""

import json
import math
import pkgutil
from collections.abc import Sequence

from pipelines.capture.wording import plural
from pipelines.core.progress import Progress
from pipelines.reporting import cells, plots
from pipelines.reporting.answer import answer_section, cautions, verdict
from pipelines.reporting.comparison import differences_table
from pipelines.reporting.document import Block, Cell, Document, Gallery, Row, Section, Table, table
from pipelines.reporting.provenance import provenance_section, timings_section
from pipelines.reporting.scheme import Aim, Measure
from pipelines.reporting.study import Entry, Findings, Study
from pipelines.scoring.intervals import Estimate

SCORES_FORMAT_VERSION = 1
_MOST_CASES_SHOWN = 36


def evaluation_report(
    study: Study,
    title: str,
    byline: str,
    progress: Progress,
    more: Sequence[Section] = (),
    truth: Table | None = None,
) -> Document:
    """`more` and `truth` are what only the application knows of how the truth was made."""
    findings: Findings = pkgutil.resolve_name(study.scheme.sections)(study, progress)
    answer = answer_section(study, findings.cover)
    own = (
        Section(
            title=one.title, blocks=[block for block in one.blocks if block not in answer.blocks]
        )
        for one in findings.sections
    )
    sections = [
        answer,
        _scores_section(study),
        *(section for section in own if section.blocks),
        timings_section(study),
        *more,
        provenance_section(study, truth),
    ]
    return Document(
        title=title,
        label="Evaluation report",
        byline=byline,
        sections=sections,
        scores=_as_json(study),
    )


def _as_json(study: Study) -> bytes:
    answer = verdict(study)
    scores = {
        "format_version": SCORES_FORMAT_VERSION,
        "answer": f"{answer.title}. {answer.text}",
        "cautions": [f"{caution.title} {caution.text}" for caution in cautions(study)],
        "thresholds": dict(study.thresholds),
        "means": {
            method: {one.key: _nulled(study.estimate(entries, one)) for one in study.measures}
            for method, entries in study.methods.items()
        },
        "results": [
            {"case": entry.name, "method": entry.method, "meets": _meets(study, entry)}
            | entry.scores.model_dump(exclude={"truth", "was_given"})
            for entry in study.entries
        ],
        "left_out": dict(study.left_out),
    }
    return json.dumps(scores, indent=2, ensure_ascii=False).encode(errors="backslashreplace")


def _nulled(estimate: Estimate) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in vars(estimate).items()}


def _meets(study: Study, entry: Entry) -> bool | None:
    shortfalls = study.shortfalls(entry)
    return None if shortfalls is None else not shortfalls


def _scores_section(study: Study) -> Section:
    blocks: list[Block] = [_means(study)]
    if study.is_comparison:
        blocks.append(differences_table(study))
    if study.names[1:]:
        judged = [measure for measure in study.measures if measure.key in study.thresholds]
        leading = list(dict.fromkeys([*study.headlines, *judged]))[: len(study.headlines) + 2]
        blocks.append(_by_case(study, study.nouns.capitalize(), leading, _MOST_CASES_SHOWN))
        blocks.append(_by_case(study, "All scores", study.measures, 0))
    elif study.headlines[0].aim == Aim.AT_LEAST:
        goals = [one for one in study.measures if one.aim == Aim.AT_LEAST and not one.is_variant]
        series = {e.method: {one.title: e.value(one) for one in goals} for e in study.entries}
        plot = plots.scores(series, study.headlines[0].notation)
        blocks.append(Gallery(title="At a glance", pictures=[plot]))
    return Section(title="Scores", blocks=blocks)


def _means(study: Study) -> Table:
    rows: list[Row] = []
    for measure in study.measures:
        threshold = study.thresholds.get(measure.key)
        rows.append(
            [
                Cell(text=measure.title, detail=measure.meaning),
                "" if threshold is None else _threshold(measure, threshold),
                *(study.mean(entries, measure) for entries in study.methods.values()),
            ]
        )
    note = ""
    if study.names[1:]:
        note = f"Each {study.noun} counts alike. Below each mean is its 95% interval."
    elif study.scheme.part:
        parts = plural(study.scheme.part)
        note = f"A 95% interval over {parts} speaks for this {study.noun} alone."
    return table("Mean scores", ["Measure", "Threshold", *study.methods], rows, note)


def _threshold(measure: Measure, threshold: float) -> Cell:
    cell = cells.number(threshold, measure.notation)
    return cell.model_copy(update={"text": measure.demand(threshold)})


def _by_case(study: Study, title: str, measures: Sequence[Measure], most_shown: int) -> Table:
    standings = {
        True: Cell(text="Meets", tone="success"),
        False: Cell(text="Falls short", tone="error"),
        None: Cell(text="Not judged"),
    }
    rows: list[Row] = [
        [
            *study.naming(entry),
            standings[_meets(study, entry)],
            *(_score(study, entry, measure) for measure in measures),
        ]
        for entry in study.worst_first(study.entries)
    ]
    columns = [*study.naming_columns, "Standard", *(measure.title for measure in measures)]
    return table(title, columns, rows, "The weakest first. A dash has no score.", most_shown)


def _score(study: Study, entry: Entry, measure: Measure) -> Cell:
    is_short = any(one.measure == measure for one in study.shortfalls(entry) or ())
    return cells.number(entry.value(measure), measure.notation, "error" if is_short else "")
