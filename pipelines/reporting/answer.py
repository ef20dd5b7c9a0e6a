"""The first page: whether the results are good enough, and what could make that misleading."""

import math
from collections.abc import Iterator, Sequence

from pipelines.capture.wording import counted, some
from pipelines.reporting import cells, plots
from pipelines.reporting.comparison import lead_sentence, methods_table
from pipelines.reporting.document import Block, Figures, Gallery, Notice, Paragraph, Section, Tone
from pipelines.reporting.notations import SCORE
from pipelines.reporting.scheme import Measure
from pipelines.reporting.study import Entry, Study
from pipelines.reporting.ties import TIES


def answer_section(study: Study, cover: Gallery | None) -> Section:
    """A report of one case opens with its `cover`, and others with a plot."""
    blocks: list[Block] = [verdict(study), Paragraph(text=_standard(study), is_quiet=True)]
    blocks += cautions(study)
    blocks.append(methods_table(study) if study.is_comparison else _figures(study))
    blocks += [_cases_plot(study)] if study.names[1:] else filter(None, [cover])
    return Section(title="Is it good enough?", blocks=blocks)


def verdict(study: Study) -> Notice:
    judged = [entry for entry in study.entries if study.shortfalls(entry) is not None]
    if not judged:
        text = "None of the scores that this truth gives has a threshold."
        return Notice(title="There is no standard to judge by", text=text, is_answer=True)
    word = _comparison_verdict if study.is_comparison else _plain_verdict
    title, text, tone = word(study, judged)
    if unjudged := len(study.entries) - len(judged):
        text += f" No threshold applies to the scores of {counted(unjudged, 'other result')}."
    if tone == "success" and any(cautions(study)):
        text, tone = f"{text} Read the cautions below before relying on this.", "warning"
    return Notice(title=title, text=text, tone=tone, is_answer=True)


def cautions(study: Study) -> Iterator[Notice]:
    for tie in TIES:
        if tied := [entry for entry in study.entries if tie.holds(entry)]:
            text = tie.consequence.format(names=_named(study, tied), nouns=study.nouns)
            yield Notice(title=tie.statement, text=text, tone="warning")
    if gaps := study.gaps:
        reason = max(gaps, key=lambda reason: len(gaps[reason]))
        more = " “Provenance” lists the rest." if len(gaps) > 1 else ""
        text = f"{some(gaps[reason])}: {reason}{more}"
        yield Notice(title="Not everything is scored.", text=text, tone="warning")


def _named(study: Study, entries: Sequence[Entry]) -> str:
    names = []
    for method, all_its in study.methods.items():
        cases = [entry.name for entry in entries if entry.method == method]
        where = f"every {study.noun}" if 1 < len(cases) == len(all_its) else some(cases)
        if cases:
            names.append(f"{method} on {where}" if study.is_comparison else where)
    return ", and of ".join(names)


def _plain_verdict(study: Study, judged: Sequence[Entry]) -> tuple[str, str, Tone]:
    short = study.worst_first([entry for entry in judged if study.shortfalls(entry)])
    worst = study.worst_first(judged)[0]
    if not short:
        who = f"all {len(judged):,} {study.nouns} meet" if judged[1:] else "this result meets"
        whose = f"The weakest is {worst.name}, with" if judged[1:] else "It has"
        return f"Yes: {who} the standard", f"{whose} {_judged_scores(study, worst)}.", "success"
    misses = some([*map(str, study.shortfalls(worst) or ())])
    if not judged[1:]:
        return "No: this result falls short", f"It has {misses}.", "error"
    fall = "fall" if short[1:] else "falls"
    title = f"Not yet: {len(short):,} of {len(judged):,} {study.nouns} {fall} short"
    text = f"{'The weakest' if short[1:] else 'It'} is {worst.name}, with {misses}."
    if short[1:]:
        text += f" Also short: {some([entry.name for entry in short[1:]])}."
    return title, text, "error"


def _comparison_verdict(study: Study, judged: Sequence[Entry]) -> tuple[str, str, Tone]:
    short = {entry.method for entry in judged if study.shortfalls(entry)}
    good = list(dict.fromkeys(entry.method for entry in judged if entry.method not in short))
    where = f" on every {study.noun}" if study.names[1:] else ""
    if not good:
        return f"Not yet: no method meets the standard{where}", lead_sentence(study), "error"
    if len(good) == len(study.methods):
        who = f"all {len(good)} methods" if good[2:] else "both methods"
        return f"Yes: {who} meet the standard{where}", lead_sentence(study), "success"
    which = f"{len(good)} of the {len(study.methods)} methods" if good[1:] else good[0]
    title = f"Yes, with {which}"
    text = f"{'They meet' if good[1:] else 'It meets'} the standard{where}."
    if len(short) == 1:
        text += f" {min(short)} falls short."
    return title, f"{text} {lead_sentence(study)}", "success"


def _judged_scores(study: Study, entry: Entry) -> str:
    judged = [measure for measure in study.measures if measure.key in study.thresholds]
    scores = [(measure, cells.number(entry.value(measure), measure.notation)) for measure in judged]
    return some([f"{cell.text} in {one.title}" for one, cell in scores if cell.value is not None])


def _standard(study: Study) -> str:
    terms = [
        f"{one.demand(threshold)} in {_explained(one)}"
        for one in study.scheme.goals
        if (threshold := study.thresholds.get(one.key)) is not None
    ]
    words = "Scores compare a result with ground truth"
    is_plain = all(one.notation == SCORE for one in study.headlines)
    words += ", and 1 is a perfect match." if is_plain else "."
    if terms:
        words += f" The standard is that each {study.noun} has {some(terms, len(terms))}."
    judged = map(study.scheme.measure, study.thresholds)
    if any(math.isnan(entry.value(one)) for one in judged for entry in study.entries):
        words += f" A {study.noun} is judged only on the scores that its truth gives."
    return words


def _explained(measure: Measure) -> str:
    meaning = measure.meaning[:1].lower() + measure.meaning[1:]
    return f"{measure.title} ({meaning})" if meaning else measure.title


def _figures(study: Study) -> Figures:
    return Figures(items=[(one.title, study.mean(study.entries, one)) for one in study.headlines])


def _cases_plot(study: Study) -> Gallery:
    measure = study.headlines[0]
    series = {
        method: {entry.name: entry.value(measure) for entry in entries}
        for method, entries in study.methods.items()
    }
    plot = plots.scores(series, measure.notation, measure.aim, study.thresholds.get(measure.key))
    return Gallery(title=f"{measure.title} of each {study.noun}", pictures=[plot])
