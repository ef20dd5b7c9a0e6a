"""What a manager needs to know of a project today, in a fixed number of queries."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from django.db.models import Count, Exists, F, IntegerField, Model, OuterRef, QuerySet, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.urls import reverse
from ninja import Field, Schema

from pipelines.capture.wording import counted
from webapp.annotations.access import blind_assignments
from webapp.annotations.assignments import awaiting_review
from webapp.captures import states
from webapp.captures.states import CaptureState
from webapp.datasets.models import Dataset, DatasetVersion
from webapp.projects.models import Project, User
from webapp.reports import results, standings
from webapp.runs.models import Run
from webapp.tasks.models import ACTIVE, State
from webapp.training.models import Training

MOST_LISTED = 8
_WAITING = "Waiting for a worker"

Record = TypeVar("Record", bound=Model)


class Entry(Schema):
    name: str
    detail: str
    page: str


class Panel(Schema):
    count: int
    entries: list[Entry] = Field(description=f"The first {MOST_LISTED}.")

    def __add__(self, other: "Panel") -> "Panel":
        entries = (self.entries + other.entries)[:MOST_LISTED]
        return Panel(count=self.count + other.count, entries=entries)

    @property
    def unlisted(self) -> int:
        return self.count - len(self.entries)


class ScoredPanel(Panel):
    scored: int = Field(description="How many current results have been scored against truth.")
    being_scored: int
    unscorable: int = Field(description="How many have truth that gives no scores.")


class Dashboard(Schema):
    photos: int
    kinds: dict[str, int] = Field(description="How many captures, photo sets and libraries.")
    states: dict[str, int] = Field(description="How many captures are in each state.")
    uploaded: Panel = Field(description="Datasets of every kind outside the bin, the latest first.")
    running: Panel
    failed: Panel
    results_to_review: Panel
    labels_to_review: Panel = Field(description="Captures with submitted labels.")
    below_threshold: ScoredPanel | None = Field(description="Null during a blind assignment.")

    @property
    def holdings(self) -> str:
        """As "2 captures, 1 library, 96 photos"."""
        kinds = (counted(count, Dataset.Kind(kind).label) for kind, count in self.kinds.items())
        return ", ".join([*kinds, counted(self.photos, "photo")])


def of_project(project: Project, user: User) -> Dashboard:
    captures = states.captures().filter(project=project, in_bin=False)
    stood = list(captures.values_list("pk", "kind", "state"))  # type: ignore[misc]
    by_state = Counter(state for _, kind, state in stood if kind == Dataset.Kind.CAPTURE)
    current = results.current_in(project)
    plain = project.datasets.filter(in_bin=False)
    unusable, reading = (
        plain.filter(pk__in=[pk for pk, _, state in stood if state == wanted])
        for wanted in (CaptureState.INCOMPLETE, CaptureState.READING)
    )
    versions = DatasetVersion.objects.filter(pk__in=plain.values("current"))
    photos = Sum(Cast(KT("summary__photos"), IntegerField()), default=0)
    runs = project.runs.filter(private_to=None, dataset__in_bin=False)
    trainings = project.trainings.all()
    is_blind = blind_assignments(user).filter(dataset__project=project).exists()
    return Dashboard(
        photos=versions.aggregate(photos=photos)["photos"],
        kinds=Counter(sorted(kind for _, kind, _ in stood)),
        states={state: by_state[state] for state in CaptureState.values if state in by_state},
        uploaded=_captures(plain, lambda capture: f"{capture.created.day} {capture.created:%B %Y}"),
        running=_trainings(trainings.filter(task__state__in=ACTIVE)) + _running(reading, runs),
        failed=_failed(unusable, runs) + _trainings(_failed_trainings(trainings)),
        results_to_review=_results_to_review(current),
        labels_to_review=_labels_to_review(project, user),
        below_threshold=None if is_blind else _below_threshold(project, current),
    )


def _panel(records: QuerySet[Record], entry: Callable[[Record], Entry]) -> Panel:
    return Panel(count=records.count(), entries=[*map(entry, records[:MOST_LISTED])])


def _captures(captures: QuerySet[Dataset], detail: Callable[[Dataset], str]) -> Panel:
    listed = captures.select_related("current__task").defer("current__findings").order_by("-pk")
    return _panel(listed, lambda c: Entry(name=c.name, detail=detail(c), page=c.get_absolute_url()))


def _runs(runs: QuerySet[Run], detail: Callable[[Run], str]) -> Panel:
    listed = runs.select_related("dataset", "task").defer("task__log")
    return _panel(listed, lambda run: _run_entry(run, run.dataset.name, detail(run)))


def _run_entry(run: Run, name: str, detail: str) -> Entry:
    return Entry(name=name, detail=f"{run.spec.title}: {detail}", page=run.get_absolute_url())


def _trainings(trainings: QuerySet[Training]) -> Panel:
    def entry(training: Training) -> Entry:
        detail = f"Training: {training.task.error or training.task.stage or _WAITING}"
        return Entry(name=training.name, detail=detail, page=training.get_absolute_url())

    return _panel(trainings.select_related("task").defer("curves", "samples", "task__log"), entry)


def _failed_trainings(trainings: QuerySet[Training]) -> QuerySet[Training]:
    later = trainings.filter(method=OuterRef("method"), pk__gt=OuterRef("pk"))
    return trainings.filter(~Exists(later), task__state=State.FAILED)


def _running(reading: QuerySet[Dataset], runs: QuerySet[Run]) -> Panel:
    active = runs.filter(task__state__in=ACTIVE).order_by("-task__state", "pk")
    return _runs(active, lambda run: run.task.stage or _WAITING) + _captures(
        reading, lambda _: "Its files are being read"
    )


def _failed(unusable: QuerySet[Dataset], runs: QuerySet[Run]) -> Panel:
    """A failure counts until the job is tried again, or the capture's files change."""
    later = runs.filter(dataset=OuterRef("dataset"), job=OuterRef("job"), pk__gt=OuterRef("pk"))
    failed = runs.filter(~Exists(later), task__state=State.FAILED, version=F("dataset__current"))
    failed = failed.exclude(dataset__in=unusable.values("pk"))
    return _runs(failed, lambda run: run.task.error) + _captures(
        unusable, lambda capture: capture.version.problem or capture.version.task.error
    )


def _results_to_review(current: Sequence[Run]) -> Panel:
    """Only the results of captures are accepted or rejected."""
    waiting = [run for run in current if not run.verdict and run.spec.input_kind == "capture"]
    waiting.sort(key=lambda run: (not run.needs_look, run.confidence or 0))
    entries = [
        _run_entry(run, run.dataset.name, "Needs a look" if run.needs_look else "Not judged yet")
        for run in waiting[:MOST_LISTED]
    ]
    return Panel(count=len(waiting), entries=entries)


def _labels_to_review(project: Project, user: User) -> Panel:
    groups = awaiting_review(project, user).order_by()
    fields = ("item__dataset", "item__dataset__name", "owner__username")
    counts = list(groups.values_list(*fields).annotate(count=Count("pk")).order_by("-count"))
    entries = [
        Entry(
            name=name,
            detail=f"{counted(count, 'label')} submitted" + (f", blind, by {of}" if of else ""),
            page=reverse("labels", args=[pk], query={"of": of} if of else None),
        )
        for pk, name, of, count in counts[:MOST_LISTED]
    ]
    return Panel(count=len(counts), entries=entries)


def _below_threshold(project: Project, current: Sequence[Run]) -> ScoredPanel:
    with_truth = standings.of(project, current)
    short = [each for each in with_truth if each.shortfalls]
    short.sort(key=lambda each: -max(abs(one.value - one.threshold) for one in each.shortfalls))
    entries = [
        _run_entry(each.run, results.case_name(each.run), "; ".join(map(str, each.shortfalls)))
        for each in short[:MOST_LISTED]
    ]
    scored = sum(each.is_scored for each in with_truth)
    unscorable = sum(bool(each.problem) for each in with_truth)
    return ScoredPanel(
        count=len(short),
        entries=entries,
        scored=scored,
        unscorable=unscorable,
        being_scored=len(with_truth) - scored - unscorable,
    )
