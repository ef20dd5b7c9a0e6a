"""Building an evaluation report, on a worker."""

import json
from collections.abc import Mapping
from functools import cache, partial

from django.db.models import prefetch_related_objects
from django.urls import reverse
from django.utils import timezone

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import RESULT_FILE
from pipelines.reporting.document import Document
from pipelines.reporting.evaluation import evaluation_report
from pipelines.reporting.scheme import Scheme
from pipelines.reporting.study import NO_TRUTH, Entry, Study
from webapp.annotations.models import LabelRevision
from webapp.annotations.truth import origins
from webapp.datasets import blobs
from webapp.reports import labelling, results, scores, snapshots, thresholds
from webapp.reports.choosing import Ask, Choice, choose
from webapp.reports.models import Report, Score
from webapp.reports.truths import Labelled, Truth
from webapp.runs.models import Run, RunFile


def build(report: Report, progress: Progress) -> Document:
    ask = Ask(**report.request)
    choice = choose(report.project, ask)
    prefetch_related_objects(choice.runs, "version")
    keys = scores.keys(choice.runs)
    # Read once, so that the whole report speaks of one moment.
    truth = snapshots.note_truth(report, choice.runs)
    with progress.stage("Scoring"):
        found = _scores(keys, truth, progress)
    scored = {run: truth[run] for run in found if not found[run].problem}
    left_out = _left_out(choice, found)
    if not scored:
        raise InputError(f"Nothing could be scored. {' '.join(set(left_out.values()))}")
    revisions = _revisions(scored)
    began_as = origins(revisions)
    entries = _entries(choice, found, scored, began_as)
    standard = thresholds.of(report.project, choice.job)
    study = Study(Scheme.of(choice.job), entries, standard, ask.colours, left_out)
    more, table = [], None
    if revisions:
        with progress.stage("Comparing annotators"):
            more.append(labelling.annotation_section(choice.captures, progress))
        table = labelling.truth_table(revisions, began_as)
    with progress.stage("Drawing the worst cases"):
        byline = study.byline(choice.job, timezone.now())
        byline = f"{byline} · Made by {report.author} in {report.project}"
        return evaluation_report(study, report.title, byline, progress, more, table)


def _scores(
    keys: Mapping[Run, str], truth: Mapping[Run, Truth], progress: Progress
) -> dict[Run, Score]:
    stored = {row.run_id: row for row in Score.objects.filter(run__in=truth)}
    found = {}
    for run in progress.each(truth):
        row, key = stored.get(run.pk), keys.get(run, "")
        if not (row and key and row.key == key):
            row = scores.work_out(run, key, truth[run], Progress())
        found[run] = row
    return found


def _revisions(scored: Mapping[Run, Truth]) -> list[LabelRevision]:
    ids = {pk for one in scored.values() if isinstance(one, Labelled) for pk in one.revisions}
    revisions = LabelRevision.objects.select_related("item", "blob")
    found = revisions.prefetch_related("item__dataset", "author", "reviewer").in_bulk(ids).values()
    return sorted(found, key=lambda one: (one.item.dataset.name, one.item.kind, one.item.path))


def _entries(
    choice: Choice,
    found: Mapping[Run, Score],
    scored: Mapping[Run, Truth],
    began_as: Mapping[int, list[Run]],
) -> list[Entry]:
    records = RunFile.objects.filter(run__in=scored, path=RESULT_FILE).select_related("blob")
    record_blobs = {record.run_id: record.blob for record in records}

    def entry(method: str, run: Run) -> Entry:
        with blobs.read(record_blobs[run.pk]) as file:
            record = results.with_model_name(run, json.load(file))
        truth = scored[run]
        revisions = truth.revisions if isinstance(truth, Labelled) else ()
        proposers = {origin for pk in revisions for origin in began_as[pk]}
        is_compared = run.spec.output_kind == "surface_labels"
        return Entry(
            results.case_name(run),
            method,
            record,
            scores.read(found[run]),
            case=cache(lambda: scores.lay_out(run, truth.lay_out(run))),
            proposed=any(map(partial(results.is_same_method, run), proposers)),
            source=f"{run} on version {run.version.number}",
            link=reverse("compare" if is_compared else "run", args=[run.pk]),
        )

    pairs = ((method, run) for method, runs in choice.methods.items() for run in runs)
    return [entry(method, run) for method, run in pairs if run in scored]


def _left_out(choice: Choice, found: Mapping[Run, Score]) -> dict[str, str]:
    with_runs = {run.dataset_id for run in choice.runs}
    left_out = {
        one.name: "There is no result." for one in choice.captures if one.pk not in with_runs
    }
    for run in choice.runs:
        if reason := found[run].problem if run in found else NO_TRUTH:
            left_out[results.case_name(run)] = reason
    return left_out
