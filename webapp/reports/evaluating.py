"""Building an evaluation report, on a worker."""

import json
from collections.abc import Mapping, Sequence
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
from webapp.projects import classes
from webapp.reports import fingerprints, labelling, results, scores, thresholds
from webapp.reports.choosing import Ask, Choice, choose
from webapp.reports.models import Report, Score
from webapp.runs.models import Run, RunFile

# Dataset version's id -> its true revisions.
Truth = Mapping[int, Sequence[LabelRevision]]


def build(report: Report, progress: Progress) -> Document:
    ask = Ask(**report.request)
    choice = choose(report.project, ask)
    prefetch_related_objects(choice.runs, "version")
    truth = _truth(choice.runs)
    prints = {pk: fingerprints.fingerprint(one.pk for one in truth[pk]) for pk in truth}
    report.truth = prints
    with progress.stage("Scoring"):
        found = _scores(choice.runs, truth, prints, progress)
    used = _used(choice.runs, truth, found)
    began_as = origins(used)
    entries = _entries(choice, found, truth, began_as)
    left_out = _left_out(choice, found)
    if not entries:
        raise InputError(f"Nothing could be scored. {' '.join(set(left_out.values()))}")
    standard = thresholds.of(report.project, choice.job)
    study = Study(Scheme.of(choice.job), entries, standard, ask.colours, left_out)
    with progress.stage("Comparing annotators"):
        annotation = labelling.annotation_section(choice.captures, progress)
    with progress.stage("Drawing the worst cases"):
        byline = study.byline(choice.job, timezone.now())
        byline = f"{byline} · Made by {report.author} in {report.project}"
        table = labelling.truth_table(used, began_as)
        return evaluation_report(study, report.title, byline, progress, [annotation], table)


def _truth(runs: Sequence[Run]) -> Truth:
    """Read once, so that the whole report speaks of one moment."""
    truth: dict[int, list[LabelRevision]] = {run.version_id: [] for run in runs}
    revisions = fingerprints.truth_for(truth).select_related("item", "blob")
    for revision in revisions.prefetch_related("item__dataset", "author", "reviewer"):
        truth[revision.version_id].append(revision)
    return truth


def _scores(
    runs: Sequence[Run], truth: Truth, prints: Mapping[int, str], progress: Progress
) -> dict[Run, scores.Lookup]:
    stored = {row.run_id: row for row in Score.objects.filter(run__in=runs)}
    table, found = classes.table(runs[0].project_id), {}
    for run in progress.each({run for run in runs if truth[run.version_id]}):
        row = stored.get(run.pk)
        if not (row and row.key == scores.key(run, prints[run.version_id], table)):
            row = scores.work_out(run, truth[run.version_id], Progress())
        found[run] = scores.read(row)
    return found


def _used(
    runs: Sequence[Run], truth: Truth, found: Mapping[Run, scores.Lookup]
) -> list[LabelRevision]:
    """The true revisions that went into some score."""
    versions = {run.version for run in runs if run in found and found[run].scores}
    used = {one for v in versions for one in truth[v.pk] if v.shape_of(one.item.path)}
    return sorted(used, key=lambda one: (one.item.dataset.name, one.item.kind, one.item.path))


def _entries(
    choice: Choice,
    found: Mapping[Run, scores.Lookup],
    truth: Truth,
    began_as: Mapping[int, Sequence[Run]],
) -> list[Entry]:
    records = RunFile.objects.filter(run__in=found, path=RESULT_FILE).select_related("blob")
    record_blobs = {record.run_id: record.blob for record in records}
    entries = []
    for method, runs in choice.methods.items():
        for run in runs:
            if not (scored := run in found and found[run].scores):
                continue
            own = truth[run.version_id]
            is_own = partial(results.is_same_method, run)
            proposed = any(is_own(origin) for one in own for origin in began_as.get(one.pk, ()))
            with blobs.read(record_blobs[run.pk]) as file:
                record = results.with_model_name(run, json.load(file))
            case = cache(partial(scores.lay_out, run, own))
            source = f"{run} on version {run.version.number}"
            link = reverse("compare", args=[run.pk])
            entries.append(
                Entry(run.dataset.name, method, record, scored, case, proposed, source, link)
            )
    return entries


def _left_out(choice: Choice, found: Mapping[Run, scores.Lookup]) -> dict[str, str]:
    with_runs = {run.dataset_id for run in choice.runs}
    left_out = {
        one.name: "There is no result." for one in choice.captures if one.pk not in with_runs
    }
    for run in choice.runs:
        if reason := found[run].problem if run in found else NO_TRUTH:
            left_out[run.dataset.name] = reason
    return left_out
