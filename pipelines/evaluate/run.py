"""Scoring results' folders against their truth, and reporting on them."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.core.job import Job, Order, Outcome
from pipelines.core.progress import Progress
from pipelines.core.result import RESULT_FILE, read_result
from pipelines.evaluate.cases import Finder, find_results
from pipelines.evaluate.spec import EvaluateSettings
from pipelines.registry import JOBS
from pipelines.reporting.answer import verdict
from pipelines.reporting.evaluation import evaluation_report
from pipelines.reporting.files import write_report
from pipelines.reporting.methods import method_title
from pipelines.reporting.scheme import Case, Scheme, Scores
from pipelines.reporting.study import NO_TRUTH, Entry, Study

# A folder of results -> a case's name -> its case.
Found = dict[Path, dict[str, Case]]


def run(order: Order, settings: EvaluateSettings) -> Outcome:
    progress = order.progress
    results = {folder: find_results(folder) for folder in (order.source, *settings.against)}
    folders = [folder for own in results.values() for folder in own]
    job = _job_of(folders)
    scheme = Scheme.of(job)
    finder = Finder(scheme, settings.truth, settings.input, progress)
    found = {root: finder.cases(root, own) for root, own in results.items()}
    thresholds = scheme.checked(settings.thresholds or scheme.default_thresholds)
    with progress.stage("Scoring"):
        study = _study(job, found, thresholds, settings.colours, progress)
    with progress.stage("Drawing the worst cases"):
        whole = study.names[0] if len(study.names) == 1 else settings.truth.resolve().name
        byline = study.byline(job, datetime.now(UTC))
        document = evaluation_report(study, settings.title or whole, byline, progress)
    with progress.stage("Writing the report"):
        write_report(order.out, document)
    answer = verdict(study)
    progress.log(f"{answer.title}. {answer.text}")
    return Outcome([folder / RESULT_FILE for folder in folders], {"answer": answer.title})


def _job_of(folders: Iterable[Path]) -> Job:
    jobs = {read_result(folder)["job"]: folder for folder in folders}
    name, *others = jobs
    if others:
        cause = f"This is a result of `facetry {others[0]}`, and others are of `facetry {name}`."
        raise InputError(cause, file=jobs[others[0]], mend="Evaluate each job on its own.")
    if name not in JOBS or JOBS[name].scoring is None:
        raise InputError(f"Results of `facetry {name}` have no scores.", file=jobs[name])
    return JOBS[name]


def _study(
    job: Job, found: Found, thresholds: dict[str, float], palette: str, progress: Progress
) -> Study:
    scheme, entries, left_out = Scheme.of(job), [], {}
    for folder, method in _methods(job, found).items():
        for name, case in found[folder].items():
            if not case.truth.exists():
                left_out[name] = NO_TRUTH
                continue
            entries.append(_entry(name, method, case, scheme.score(case, progress)))
    if not entries:
        raise InputError(
            "The truth has no folder that is named like one of these results.",
            file=next(iter(found)),
            mend=f"Name each result's folder like its {scheme.noun}'s folder in the truth.",
        )
    return Study(scheme, entries, thresholds, palette, left_out)


def _entry(name: str, method: str, case: Case, scores: Scores) -> Entry:
    result, source = read_result(case.result), case.result.resolve().name
    return Entry(name, method, result, scores, lambda: case, source=source)


def _methods(job: Job, found: Found) -> dict[Path, str]:
    """A name for each folder's method. Those that would be alike take the folder's name too."""
    titles = {}
    for folder, cases in found.items():
        used = {method_title(job, read_result(case.result)) for case in cases.values()}
        titles[folder] = " or ".join(sorted(used))
    uses = Counter(titles.values())
    return {folder: f"{t} ({folder})" if uses[t] > 1 else t for folder, t in titles.items()}
