"""A library's pages: its parts, its near-duplicates, its queries, and adding to it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from pipelines.capture.wording import counted
from pipelines.core.errors import InputError
from pipelines.shapes.spec import METHOD_LABELS
from webapp.datasets.models import Dataset
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Right
from webapp.shapes import editing, indexing, runs
from webapp.shapes.editing import libraries
from webapp.shapes.models import Index, Part
from webapp.shapes.searching import with_shapes

PAGE_LENGTH = 60
_LISTED_FAULTS = 20


def library_page(request: HttpRequest, capture_id: int) -> HttpResponse:
    library = get_record(request, libraries(), capture_id)
    index = Index.objects.filter(dataset=library).select_related("task").first()
    waiting = indexing.waiting(library).count()
    is_busy = library.version.task.is_active or bool(waiting and index and index.task.is_active)
    if "HX-Request" in request.headers and not is_busy:
        return HttpResponse(headers={"HX-Refresh": "true"})
    broken = library.parts.filter(shape=None).exclude(problem="")
    classes = list(editing.class_counts(library))
    context = {
        "index": index,
        "waiting": waiting,
        "is_busy": is_busy,
        "indexed": sum(entry["count"] for entry in classes),
        "classes": classes,
        "shown_class": request.GET.get("class"),
        "broken": Paginator(broken.order_by("path"), _LISTED_FAULTS).page(1),
        "page": _page(request, with_shapes(_found(request, library).filter(shape__isnull=False))),
    }
    return _render(request, "library", library, context)


@require_POST
def reclass(request: HttpRequest, capture_id: int) -> HttpResponse:
    library = get_record(request, libraries(), capture_id, Right.ANNOTATE)
    name = request.POST.get("class_name", "").strip()
    count = editing.set_class(library, _selected(request, library), name)
    given = f"the class “{name}”" if name else "no class"
    messages.success(request, f"Gave {counted(count, 'part')} {given}.")
    return _back(request, library)


@require_POST
def remove(request: HttpRequest, capture_id: int) -> HttpResponse:
    library = get_record(request, libraries(), capture_id, Right.UPLOAD)
    count = editing.remove_parts(library, _selected(request, library))
    messages.success(request, f"Removed {counted(count, 'part')}. Earlier versions keep the files.")
    return _back(request, library)


@require_POST
def rename_class(request: HttpRequest, capture_id: int) -> HttpResponse:
    library = get_record(request, libraries(), capture_id, Right.ANNOTATE)
    editing.rename_class(library, request.POST.get("old", ""), request.POST.get("new", ""))
    return redirect("library", library.pk)


@require_POST
def index_again(request: HttpRequest, capture_id: int) -> HttpResponse:
    indexing.start(get_record(request, libraries(), capture_id, Right.UPLOAD))
    return redirect("library", capture_id)


def adding_page(request: HttpRequest, capture_id: int) -> HttpResponse:
    return _render(
        request, "adding", get_record(request, libraries(), capture_id, Right.UPLOAD), {}
    )


def duplicates_page(request: HttpRequest, capture_id: int) -> HttpResponse:
    library = get_record(request, libraries(), capture_id)
    others = Prefetch(
        "duplicates", with_shapes(Part.objects.order_by("pk"))[:PAGE_LENGTH], "others"
    )
    firsts = with_shapes(editing.duplicated(library)).prefetch_related(others)
    return _render(request, "duplicates", library, {"page": _page(request, firsts, 20)})


def queries_page(request: HttpRequest, capture_id: int) -> HttpResponse:
    """A POST starts the run that scores the library."""
    is_posted = request.method == "POST"
    library = get_record(request, libraries(), capture_id, Right.RUN if is_posted else Right.VIEW)
    if is_posted:
        return redirect(runs.score(library, signed_in(request), request.POST.get("method", "auto")))
    context = {
        "page": _page(request, with_shapes(library.queries)),
        "scorable": runs.scorable(library).count(),
        "methods": METHOD_LABELS,
        "runs": library.runs.select_related("task", "author", "version").defer(
            "result", "version__findings"
        ),
    }
    return _render(request, "queries", library, context)


def _render(
    request: HttpRequest, tab: str, library: Dataset, context: dict[str, Any]
) -> HttpResponse:
    common = {
        "project": library.project,
        "capture": library,
        "version": library.version,
        "tab": tab,
    }
    return render(request, f"shapes/{tab}.html", common | context)


def _page(request: HttpRequest, records: QuerySet, length: int = PAGE_LENGTH) -> Page:
    return Paginator(records, length).get_page(request.GET.get("page"))


def _found(request: HttpRequest, library: Dataset) -> QuerySet[Part]:
    return editing.find_parts(library, request.GET.get("class"), request.GET.get("search", ""))


def _selected(request: HttpRequest, library: Dataset) -> QuerySet[Part]:
    parts = _found(request, library)
    if "all" not in request.POST:
        parts = parts.filter(pk__in=[pk for pk in request.POST.getlist("part") if pk.isdecimal()])
    if not parts.exists():
        raise InputError("Nothing is selected.")
    return parts


def _back(request: HttpRequest, library: Dataset) -> HttpResponse:
    return redirect(f"{reverse('library', args=[library.pk])}?{request.GET.urlencode()}")
