"""The first page: whether the results are good enough, and what could make that misleading."""

from collections.abc import Iterator, Sequence

from pipelines.capture.wording import counted
from pipelines.reporting import cells, plots
from pipelines.reporting.cells import listed, score_text
from pipelines.reporting.comparison import lead_sentence, methods_table
from pipelines.reporting.document import Block, Figures, Gallery, Notice, Paragraph, Section, Tone
from pipelines.reporting.study import Entry, Study
from pipelines.reporting.ties import TIES


def answer_section(study: Study, portraits: Sequence[Gallery]) -> Section:
    """A report of one capture opens with one of its `portraits`, and others with a plot."""
    blocks: list[Block] = [verdict(study), Paragraph(text=_standard(study), is_quiet=True)]
    blocks += cautions(study)
    blocks.append(methods_table(study) if study.is_comparison else _figures(study))
    blocks += [_captures_plot(study)] if study.captures[1:] else map(_first_row, portraits[:1])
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
            text = tie.consequence.format(_named(study, tied))
            yield Notice(title=tie.statement, text=text, tone="warning")
    if gaps := study.gaps:
        reason = max(gaps, key=lambda reason: len(gaps[reason]))
        more = " “Provenance” lists the rest." if len(gaps) > 1 else ""
        text = f"{listed(gaps[reason])}: {reason}{more}"
        yield Notice(title="Not everything is scored.", text=text, tone="warning")


def _named(study: Study, entries: Sequence[Entry]) -> str:
    names = []
    for method, all_its in study.methods.items():
        captures = [entry.capture for entry in entries if entry.method == method]
        where = "every capture" if 1 < len(captures) == len(all_its) else listed(captures)
        if captures:
            names.append(f"{method} on {where}" if study.is_comparison else where)
    return ", and of ".join(names)


def _plain_verdict(study: Study, judged: Sequence[Entry]) -> tuple[str, str, Tone]:
    short = study.worst_first([entry for entry in judged if study.shortfalls(entry)])
    worst = study.worst_first(judged)[0]
    if not short:
        who = f"all {len(judged):,} captures meet" if judged[1:] else "this result meets"
        whose = f"The weakest is {worst.capture}, with" if judged[1:] else "It has"
        return f"Yes: {who} the standard", f"{whose} {_judged_scores(study, worst)}.", "success"
    misses = listed(
        [
            f"{one.measure.title} {score_text(one.value)} where {one.threshold:g} is needed"
            for one in study.shortfalls(worst) or ()
        ]
    )
    if not judged[1:]:
        return "No: this result falls short", f"It has {misses}.", "error"
    title = (
        f"Not yet: {len(short):,} of {len(judged):,} captures fall{'' if short[1:] else 's'} short"
    )
    text = f"{'The weakest' if short[1:] else 'It'} is {worst.capture}, with {misses}."
    if short[1:]:
        text += f" Also short: {listed([entry.capture for entry in short[1:]])}."
    return title, text, "error"


def _comparison_verdict(study: Study, judged: Sequence[Entry]) -> tuple[str, str, Tone]:
    short = {entry.method for entry in judged if study.shortfalls(entry)}
    good = list(dict.fromkeys(entry.method for entry in judged if entry.method not in short))
    where = " on every capture" if study.captures[1:] else ""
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
    scores = [(measure, cells.score(entry.value(measure))) for measure in judged]
    return listed([f"{one.title} {cell.text}" for one, cell in scores if cell.value is not None])


def _standard(study: Study) -> str:
    terms = [
        f"{least:g} in {one.title}" + (f" ({one.meaning.lower()})" if one.meaning else "")
        for one in study.scheme.goals
        if (least := study.thresholds.get(one.key)) is not None
    ]
    words = "Scores compare a result with ground truth, and 1 is a perfect match."
    if terms:
        words += f" The standard is that each capture scores at least {listed(terms, len(terms))}."
    values = (entry.scores.values.get(key) for entry in study.entries for key in study.thresholds)
    if None in values:
        words += " A capture is judged only on the scores that its truth gives."
    return words


def _figures(study: Study) -> Figures:
    return Figures(items=[(one.title, study.mean(study.entries, one)) for one in study.headlines])


def _first_row(gallery: Gallery) -> Gallery:
    count = 1 if gallery.pictures[0].is_wide else gallery.columns
    return gallery.model_copy(update={"pictures": gallery.pictures[:count]})


def _captures_plot(study: Study) -> Gallery:
    measure = study.headlines[0]
    series = {
        method: {entry.capture: entry.value(measure) for entry in entries}
        for method, entries in study.methods.items()
    }
    title = f"{measure.title} of each capture"
    return Gallery(title=title, pictures=[plots.scores(series, study.thresholds.get(measure.key))])
