"""Methods side by side. Differences are taken case by case, on those that both have."""

import math

from pipelines.reporting import cells
from pipelines.reporting.document import Cell, Row, Table, Tone, table
from pipelines.reporting.scheme import Measure
from pipelines.reporting.study import Study
from pipelines.scoring.intervals import Estimate, mean_interval


def methods_table(study: Study) -> Table:
    rows: list[Row] = []
    for method, entries in study.methods.items():
        judged = [short for short in map(study.shortfalls, entries) if short is not None]
        tone: Tone = "error" if any(judged) else "success" if judged else ""
        meets = Cell(text=f"{judged.count([]):,} of {len(judged):,}", tone=tone)
        means = [study.mean(entries, measure) for measure in study.headlines]
        rows.append([method, meets, *means])
    case_sets = {frozenset(e.name for e in entries) for entries in study.methods.values()}
    note = f"The methods ran on different {study.nouns}, so their means are not comparable."
    columns = ["Method", "Meet the standard", *(measure.title for measure in study.headlines)]
    return table("Methods", columns, rows, note if len(case_sets) > 1 else "")


def lead_sentence(study: Study) -> str:
    measure = study.headlines[0]
    best, second = _ranked(study)[:2]
    lead = _lead(study, best, second, measure)
    if not lead.count:
        return f"{best} and {second} have no {study.noun} in common to compare {measure.title} on."
    if measure.merit(lead.value) < 0:
        best, second = second, best
    if abs(lead.value) <= measure.notation.step / 2:
        return f"{best} and {second} are level in {measure.title}."
    sentence = (
        f"{best} leads {second} by {measure.notation.gap(abs(lead.value))} in {measure.title}"
    )
    if lead.count == 1:
        return f"{sentence}, on one {study.noun}; others may differ."
    chance = "more than chance explains" if _is_clear(lead) else "which could be chance"
    return f"{sentence} over {lead.count:,} {study.nouns}, {chance}."


def differences_table(study: Study) -> Table:
    best, *others = _ranked(study)
    rows: list[Row] = []
    for method in others:
        leads = [_lead(study, method, best, measure) for measure in study.headlines]
        differences = map(_difference, leads, study.headlines)
        rows.append([method, max(lead.count for lead in leads), *differences])
    note = (
        f"Each method's score less that of {best}, on the {study.nouns} that both have. A "
        "difference is coloured where its interval leaves out 0."
    )
    columns = ["Method", study.nouns.capitalize(), *(measure.title for measure in study.headlines)]
    return table("Differences", columns, rows, note)


def _ranked(study: Study) -> list[str]:
    measure = study.headlines[0]

    def merit(method: str) -> float:
        value = measure.merit(study.estimate(study.methods[method], measure).value)
        return -math.inf if math.isnan(value) else value

    return sorted(study.methods, key=merit, reverse=True)


def _lead(study: Study, method: str, other: str, measure: Measure) -> Estimate:
    theirs = {entry.name: entry.value(measure) for entry in study.methods[other]}
    leads = (e.value(measure) - theirs.get(e.name, math.nan) for e in study.methods[method])
    return mean_interval(leads, (-measure.notation.most, measure.notation.most))


def _is_clear(lead: Estimate) -> bool:
    return lead.low > 0 or lead.high < 0


def _difference(lead: Estimate, measure: Measure) -> Cell:
    tone: Tone = "success" if measure.merit(lead.value) > 0 else "error"
    return cells.number(lead, measure.notation.signed, tone if _is_clear(lead) else "")
