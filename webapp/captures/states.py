"""Where each capture stands, worked out by the database so that lists can be filtered by it."""

from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, Value, When

from pipelines.isolate.spec import ISOLATE
from webapp.datasets.models import Dataset
from webapp.projects.models import Project
from webapp.runs.models import Run, Verdict
from webapp.runs.standing import IS_CURRENT, standing
from webapp.tasks.models import ACTIVE, State


class CaptureState(models.TextChoices):
    READING = "reading"
    INCOMPLETE = "incomplete", "Needs mending"
    READY = "ready"
    RUNNING = "running"
    FAILED = "failed"
    NEEDS_LOOK = "needs_look", "Needs a look"
    TO_REVIEW = "to_review", "To review"
    ACCEPTED = "accepted"
    OUTDATED = "outdated", "Changed since accepted"
    REJECTED = "rejected"
    IN_BIN = "in_bin", "In the bin"


def captures() -> QuerySet[Dataset]:
    """Captures with their `state`, and as `result_id` the result that stands for each."""
    isolations = Run.objects.filter(dataset=OuterRef("pk"), job=ISOLATE.name, undone=False)
    runs = isolations.filter(IS_CURRENT)
    results = standing(isolations).annotate(
        standing=Case(
            When(~IS_CURRENT, then=Value(CaptureState.OUTDATED)),
            When(verdict="", needs_look=True, then=Value(CaptureState.NEEDS_LOOK)),
            When(verdict="", then=Value(CaptureState.TO_REVIEW)),
            default=F("verdict"),
        ),
    )
    result = results[:1]
    is_unusable = Q(current__task__state=State.FAILED) | ~Q(current__problem="")
    state = Case(
        When(in_bin=True, then=Value(CaptureState.IN_BIN)),
        When(Exists(runs.filter(task__state__in=ACTIVE)), then=Value(CaptureState.RUNNING)),
        When(current__task__state__in=ACTIVE, then=Value(CaptureState.READING)),
        When(is_unusable, then=Value(CaptureState.INCOMPLETE)),
        When(Exists(results), then=Subquery(result.values("standing"))),
        When(Exists(runs.filter(task__state=State.FAILED)), then=Value(CaptureState.FAILED)),
        default=Value(CaptureState.READY),
        output_field=models.CharField(),
    )
    return Dataset.objects.annotate(state=state, result_id=Subquery(result.values("pk")))


def search(
    project: Project, kind: str = "", text: str = "", state: str = "", tag: str = ""
) -> QuerySet[Dataset]:
    found = captures().filter(project=project, in_bin=state == CaptureState.IN_BIN)
    if kind:
        found = found.filter(kind=kind)
    for word in text.split():
        found = found.filter(name__icontains=word)
    if state:
        found = found.filter(state=state)  # type: ignore[misc]
    if tag:
        found = found.filter(tags__name=tag)
    listed = found.select_related("current__task").defer("current__findings")
    return listed.prefetch_related("tags").order_by("name")


def is_busy(project: Project) -> bool:
    """Whether some state is about to change."""
    reading = project.datasets.filter(current__task__state__in=ACTIVE)
    return project.runs.filter(task__state__in=ACTIVE).exists() or reading.exists()


def results_to_review(project: Project) -> QuerySet[Run]:
    """One result for each capture, the least confident first."""
    shown = captures().filter(project=project, in_bin=False).values("result_id")  # type: ignore[misc]
    results = Run.objects.filter(pk__in=shown).select_related("dataset")
    return results.order_by(F("confidence").asc(nulls_last=True), "pk")


def accepted_results(project: Project) -> QuerySet[Run]:
    return results_to_review(project).filter(verdict=Verdict.ACCEPTED).order_by("dataset__name")
