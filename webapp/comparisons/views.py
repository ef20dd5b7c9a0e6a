"""The page that shows where a run is wrong, and the way from a run into the editors."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from webapp.annotations.models import LabelRevision
from webapp.annotations.truth import origins, truth_of
from webapp.comparisons import comparing, presenting
from webapp.comparisons.access import get_run, get_sibling, siblings
from webapp.comparisons.drawing import Side
from webapp.comparisons.forms import REFERENCE, ChoiceForm, title_of
from webapp.comparisons.presenting import Pane
from webapp.projects.access import get_record
from webapp.projects.models import Right
from webapp.reports import scores
from webapp.reports.models import Score
from webapp.reports.results import is_same_method
from webapp.runs import viewing
from webapp.runs.models import Run
from webapp.tasks.models import ACTIVE


def compare_page(request: HttpRequest, run_id: int) -> HttpResponse:
    """A POST tries a comparison that failed again."""
    run = get_run(request, run_id)
    others = list(siblings(request, run).exclude(pk=run.pk))
    truth = list(truth_of(run.version))
    form = ChoiceForm(request.GET, others, has_truth=bool(truth))
    if not form.is_valid():
        raise Http404
    context: dict[str, Any] = {"project": run.project, "capture": run.dataset, "run": run}
    context |= {"form": form, "has_others": bool(others)}
    against = get_sibling(request, run, form.cleaned_data["against"])
    if not (against or truth):
        return render(request, "comparisons/no_truth.html", context)

    panes = _panes(request, run, against, form.cleaned_data["beside"])
    if request.method == "POST":
        return redirect(request.get_full_path())
    # The stored scores tell whether a run was given the truth, so the page waits for them too.
    runs = [] if against else [pane.comparison.run for pane in panes]
    scores.look_up(runs)
    scorings = Score.objects.filter(run__in=runs, task__state__in=ACTIVE)
    tasks = [*(pane.comparison.task for pane in panes), *(each.task for each in scorings)]
    awaited = next((task for task in tasks if task and not task.has_succeeded), None)
    if "HX-Request" in request.headers and not (awaited and awaited.is_active):
        return HttpResponse(headers={"HX-Refresh": "true"})
    if awaited:
        return render(request, "comparisons/progress.html", context | {"task": awaited})
    context["is_biased"] = _have_met(runs, truth)
    return render(request, "comparisons/comparison.html", context | presenting.context(run, panes))


def correct(request: HttpRequest, run_id: int) -> HttpResponse:
    """Opens an editor that offers to start from the run: on the model, or with ?photos on those."""
    run = get_record(request, Run, run_id, Right.ANNOTATE)
    version = run.dataset.version
    path = version.geometry_path
    if "photos" in request.GET or path is None:
        worst_first = [entry["path"] for entry in viewing.disagreeing_photos(run)]
        path = next((p for p in [*worst_first, *version.photos] if p in version.photos), None)
    item = get_object_or_404(run.dataset.items, path=path)
    return redirect(reverse("editor", args=[item.pk], query={"run": run.pk}))


def _have_met(runs: list[Run], truth: list[LabelRevision]) -> bool:
    """Whether the truth began as the proposal of these methods, or a run read it or learnt it."""
    began_as = {run for found in origins(truth).values() for run in found}
    scored = [run for run, found in scores.look_up(runs).items() if found.values]
    return (
        any(is_same_method(run, origin) for run in runs for origin in began_as)
        or any(scores.in_full(run).was_given for run in scored)
        or any(run.result.get("model", {}).get("trained_on") for run in runs)
    )


def _panes(request: HttpRequest, run: Run, against: Run | None, beside: str) -> list[Pane]:
    def pane_of(shown: Run) -> Pane:
        comparison = comparing.ask_for(shown, against, retry=request.method == "POST")
        return Pane(title_of(shown), comparison, Side.RESULT, comparing.have_one_model(run, shown))

    own = pane_of(run)
    if not beside:
        return [own]
    other = against if beside == REFERENCE else get_sibling(request, run, int(beside))
    # A run on other files may have no truth, and then only the reference can stand beside.
    if other and other != against and (against or truth_of(other.version).exists()):
        return [own, pane_of(other)]
    title = title_of(against) if against else "Ground truth"
    return [own, Pane(title, own.comparison, Side.REFERENCE, own.shares_model)]
