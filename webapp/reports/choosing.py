"""What an evaluation report is asked to cover, and starting it."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.job import Job
from pipelines.reporting.scheme import MOST_METHODS
from webapp.datasets.models import Dataset
from webapp.projects.api import Body, Name
from webapp.projects.models import Project, User
from webapp.reports import results, snapshots, truths
from webapp.reports.models import Report
from webapp.reports.thresholds import scored_job
from webapp.runs.models import Run

BUILDER = "webapp.reports.evaluating:build"


class Ask(Body):
    title: Name | None = Field(None, description="By default, the capture's or project's name.")
    job: str = Field("isolate", description="Ignored where `runs` are given.")
    captures: list[int] = Field([], max_length=5000, description="Of any kind. By default, all.")
    tag: str = Field("", description="Only the captures that have this tag.")
    methods: list[str] = Field(
        [],
        description="Names from the project's list of methods. By default, each case's accepted "
        "or latest result.",
    )
    runs: list[int] = Field(
        [], max_length=5000, description="Exactly these, in place of the above."
    )
    colours: Literal["default", "published"] = "default"


@dataclass(frozen=True)
class Choice:
    job: Job
    captures: list[Dataset]
    # Method -> at most one run for each case.
    methods: dict[str, list[Run]]

    @property
    def runs(self) -> list[Run]:
        return [run for runs in self.methods.values() for run in runs]


def start(project: Project, author: User, ask: Ask) -> Report:
    choice = choose(project, ask)
    if not truths.stamps(choice.runs):
        cause = "None of these results has ground truth to be scored against."
        raise InputError(cause, mend=truths.ADVICE[choice.job.output_kind])
    whole = f"{project.name}: {ask.tag}" if ask.tag else project.name
    title = ask.title or (whole if choice.captures[1:] else choice.captures[0].name)
    return snapshots.start(project, author, title, BUILDER, ask.model_dump())


def choose(project: Project, ask: Ask) -> Choice:
    choice = _these_runs(project, ask.runs) if ask.runs else _these_methods(project, ask)
    if not choice.runs:
        raise InputError("There are no finished results here.", mend="Run the job first.")
    if len(choice.methods) > MOST_METHODS:
        raise InputError(f"A report compares at most {MOST_METHODS} methods.", mend="Choose fewer.")
    return choice


def _these_methods(project: Project, ask: Ask) -> Choice:
    job = scored_job(ask.job)
    captures = project.datasets.filter(kind=job.dataset_kind, in_bin=False).order_by("name")
    if ask.captures:
        captures = captures.filter(pk__in=ask.captures)
        _check_found("capture", set(ask.captures) - {capture.pk for capture in captures})
    if ask.tag:
        captures = captures.filter(tags__name=ask.tag)
    runs = results.scorable(project).filter(job=job.name, dataset__in=captures)
    offered = {results.CURRENT: results.current(runs), **results.by_method(runs)}
    _check_found(
        "result of the method", {f"“{name}”" for name in ask.methods if name not in offered}
    )
    methods = {name: offered[name] for name in ask.methods or [results.CURRENT]}
    used = {results.method_of(run) for run in offered[results.CURRENT]}
    if list(methods) == [results.CURRENT] and len(used) == 1:
        methods = {used.pop(): methods[results.CURRENT]}
    # A photo set that this job never ran on is there for another.
    if job.dataset_kind == Dataset.Kind.PHOTOS and not ask.captures:
        captures = captures.filter(pk__in=runs.values("dataset"))
    return Choice(job, list(captures), methods)


def _these_runs(project: Project, ids: list[int]) -> Choice:
    runs = list(results.scorable(project).filter(pk__in=ids).order_by("dataset__name", "pk"))
    _check_found("finished run", set(ids) - {run.pk for run in runs})
    if len({run.job for run in runs}) > 1:
        raise InputError("These runs are of different jobs.", mend="Make a report for each job.")
    uses = Counter((results.case_name(run), results.method_of(run)) for run in runs)
    methods: dict[str, list[Run]] = {}
    for run in runs:
        method = results.method_of(run)
        is_alone = uses[results.case_name(run), method] == 1
        methods.setdefault(method if is_alone else f"{method}, run {run.pk}", []).append(run)
    return Choice(runs[0].spec, list(dict.fromkeys(run.dataset for run in runs)), methods)


def _check_found(kind: str, missing: set) -> None:
    if missing:
        raise InputError(f"There is no {kind} {some(sorted(map(str, missing)))} to report on.")
