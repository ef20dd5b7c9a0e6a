"""The home page, and a project's lists of captures and results."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.isolate.spec import ISOLATE
from webapp.captures import sample, states
from webapp.captures.forms import FilterForm
from webapp.captures.states import CaptureState
from webapp.datasets import editing
from webapp.datasets.models import Dataset, DatasetVersion, Delivery
from webapp.projects import activity
from webapp.projects.access import get_project, get_record, my_projects, signed_in
from webapp.projects.models import Right
from webapp.runs import running
from webapp.tasks.models import ACTIVE

PAGE_LENGTH = 48


def home(request: HttpRequest) -> HttpResponse:
    shown = Dataset.objects.filter(project=OuterRef("pk"), in_bin=False)
    projects: Any = my_projects(request).annotate(
        capture_count=Count("datasets", filter=Q(datasets__in_bin=False)),
        cover_id=Subquery(shown.order_by("-pk").values("current")[:1]),
    )
    covers = DatasetVersion.objects.only("summary").in_bulk([p.cover_id for p in projects])
    cards = [(project, covers.get(project.cover_id)) for project in projects]
    return render(request, "captures/home.html", {"cards": cards})


@require_POST
def try_sample(request: HttpRequest) -> HttpResponse:
    return redirect(sample.order_sample(signed_in(request)))


def project_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    filters = FilterForm(project, request.GET)
    found = states.search(project, *filters.values())
    sorting = project.deliveries.filter(task__state__in=ACTIVE).exists()
    context = {
        "project": project,
        "filters": filters,
        "kind": filters.kind_shown,
        "is_empty": not project.datasets.filter(kind=filters.kind_shown).exists(),
        "page": Paginator(found, PAGE_LENGTH).get_page(request.GET.get("page")),
        "is_sorting": sorting,
        "is_busy": sorting or states.is_busy(project),
    }
    is_refresh = "HX-Request" in request.headers
    return render(request, f"captures/{'grid' if is_refresh else 'project'}.html", context)


@require_POST
def act_on_captures(request: HttpRequest, project_id: int) -> HttpResponse:
    """Do one thing to the ticked captures, or to all that the filters show."""
    action = request.POST.get("action")
    project = get_project(request, project_id, Right.RUN if action == "isolate" else Right.UPLOAD)
    chosen: Any = states.search(project, *FilterForm(project, request.GET).values())
    if "all" not in request.POST:
        chosen = chosen.filter(pk__in=filter(str.isdecimal, request.POST.getlist("capture")))
    if not chosen:
        raise InputError("Nothing is selected.")
    if action == "isolate":
        _isolate_all(request, chosen)
    elif action == "tag":
        editing.add_tags(chosen, editing.split_tags(request.POST.get("tags", "")))
    elif action in ("bin", "restore"):
        editing.set_in_bin(chosen, action == "bin")
        where = "to the bin" if action == "bin" else "out of the bin"
        moved = f"{some([str(one) for one in chosen])} {where}"
        activity.record(request, f"moved {moved}")
        messages.success(request, f"Moved {moved}.")
    return redirect(f"{project.get_absolute_url()}?{request.GET.urlencode()}")


def _isolate_all(request: HttpRequest, captures: list[Any]) -> None:
    passed_over = (CaptureState.INCOMPLETE, CaptureState.RUNNING, CaptureState.IN_BIN)
    runnable = [capture for capture in captures if capture.state not in passed_over]
    for capture in runnable:
        running.start(capture, signed_in(request), ISOLATE, {})
    if runnable:
        started = f"{len(runnable)} run{pluralize(len(runnable))}"
        messages.success(request, f"Started {started}. Results gather under Review.")
    if rest := len(captures) - len(runnable):
        messages.warning(request, f"Passed over {rest}: running already, or in need of mending.")


def review_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    results = states.results_to_review(project)
    context = {
        "project": project,
        "page": Paginator(results, PAGE_LENGTH).get_page(request.GET.get("page")),
        "has_accepted": states.accepted_results(project).exists(),
    }
    return render(request, "captures/review.html", context)


def delivery_page(request: HttpRequest, delivery_id: int) -> HttpResponse:
    """Shows the sorting, then leads on to what it made."""
    delivery = get_record(
        request, Delivery.objects.select_related("task").defer("files"), delivery_id
    )
    captures = list(delivery.datasets.all()[:2])
    onward: Any = captures[0] if len(captures) == 1 else delivery.project
    if len(captures) == 1:
        onward = (
            onward.runs.filter(task__state__in=ACTIVE, version=onward.current).first() or onward
        )
    if "HX-Request" in request.headers and not delivery.task.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    if delivery.task.has_succeeded and not delivery.notes:
        return redirect(onward)
    context = {"project": delivery.project, "delivery": delivery, "onward": onward}
    return render(request, "captures/delivery.html", context)
