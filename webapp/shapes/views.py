"""The pages of a search: for one part, for an isolated object, and a run's for many."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from pipelines.core.errors import InputError
from pipelines.shapes.spec import METHOD_LABELS, SHAPES
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Right
from webapp.runs.models import Run
from webapp.shapes import editing, searching
from webapp.shapes.forms import SearchForm
from webapp.shapes.models import Part, Query
from webapp.shapes.schemas import MOST_MATCHES
from webapp.shapes.searching import with_shapes

_ROWS_A_PAGE, _MATCHES_A_ROW = 30, 5


def query_page(request: HttpRequest, query_id: int) -> HttpResponse:
    query = get_record(request, with_shapes(Query.objects), query_id)
    twin = query.dataset.parts.filter(blob=query.blob_id).first()
    return _search_page(request, query, {"query": query, "twin": twin})


def part_page(request: HttpRequest, part_id: int) -> HttpResponse:
    """A POST gives the part another class."""
    is_posted = request.method == "POST"
    right = Right.ANNOTATE if is_posted else Right.VIEW
    part = get_record(request, with_shapes(Part.objects), part_id, right)
    if is_posted:
        name = request.POST.get("class_name", "")
        editing.set_class(part.dataset, Part.objects.filter(pk=part.pk), name)
        return redirect(part)
    return _search_page(request, part, {})


@require_POST
def confirm(request: HttpRequest, query_id: int) -> HttpResponse:
    query = get_record(request, Query, query_id, Right.ANNOTATE)
    editing.confirm(query, "" if "unknown" in request.POST else request.POST.get("class_name", ""))
    if "HX-Request" not in request.headers:
        return redirect(query)
    return render(request, "shapes/confirm.html", {"query": query, "in_row": True})


@require_POST
def add_to_library(request: HttpRequest, query_id: int) -> HttpResponse:
    query = get_record(request, Query, query_id, Right.UPLOAD)
    part = editing.add_part(query, request.POST.get("class_name", ""))
    messages.success(request, f"Added {part} to the library.")
    return redirect(part)


@require_POST
def forget(request: HttpRequest, query_id: int) -> HttpResponse:
    query = get_record(request, Query, query_id, Right.UPLOAD)
    editing.forget(query)
    return redirect("queries", query.dataset_id)


def object_page(request: HttpRequest, run_id: int) -> HttpResponse:
    """Chooses the library in which to look for an isolated object."""
    run = get_record(request, Run, run_id, Right.UPLOAD)
    libraries = editing.libraries().filter(project=run.project, in_bin=False).order_by("name")
    if request.method == "POST":
        chosen = request.POST.get("library", "")
        library = get_object_or_404(libraries, pk=chosen if chosen.isdecimal() else 0)
        found = searching.isolated_object(run)
        return redirect(searching.add_query(library, signed_in(request), *found))
    context = {"project": run.project, "capture": run.dataset, "libraries": libraries}
    return render(request, "shapes/object.html", context)


def result_page(request: HttpRequest, run_id: int) -> HttpResponse:
    runs = Run.objects.filter(job=SHAPES.name).select_related("task", "dataset")
    run = get_record(request, runs, run_id)
    if not run.task.has_succeeded:
        return redirect(run)
    answers = run.result["queries"]
    page = Paginator(sorted(answers), _ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "project": run.project,
        "capture": run.dataset,
        "run": run,
        "method": METHOD_LABELS[run.settings["method"]],
        "unknown": sum(answer["unknown"] for answer in answers.values()),
        "classes": editing.class_counts(run.dataset),
        "page": page,
        "rows": _rows(run, {path: answers[path] for path in page}),
    }
    return render(request, "shapes/result.html", context)


def _search_page(request: HttpRequest, subject: Part | Query, more: dict) -> HttpResponse:
    form = SearchForm(request.GET)
    context = {
        "project": subject.project,
        "capture": subject.dataset,
        "subject": subject,
        "classes": editing.class_counts(subject.dataset),
        "form": form,
    }
    try:
        settings = form.settings()
        context["found"] = found = searching.search(subject, settings)
        if len(found.matches) == settings.top < MOST_MATCHES:
            context["longer"] = min(2 * settings.top, MOST_MATCHES)
    except InputError as error:
        context["failure"] = str(error)
    return render(request, "shapes/search.html", context | more)


def _rows(run: Run, answers: dict[str, Any]) -> list[dict[str, Any]]:
    """Each answer with its query and its first parts, where those are still there."""
    asked = run.queries.filter(path__in=answers).select_related("query")
    queries = {entry.path: entry.query for entry in asked}
    wanted = {path for answer in answers.values() for path in answer["matches"][:_MATCHES_A_ROW]}
    parts = {part.path: part for part in run.dataset.parts.filter(path__in=wanted)}
    return [
        answer
        | {
            "path": path,
            "query": queries.get(path),
            "shown": [
                {"path": match, "part": parts.get(match), "score": score}
                for match, score in zip(
                    answer["matches"][:_MATCHES_A_ROW], answer["scores"], strict=False
                )
            ],
        }
        for path, answer in answers.items()
    ]
