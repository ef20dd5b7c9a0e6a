"""The page on which a photo is measured, and a run's result."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from pipelines.core.errors import InputError
from pipelines.core.units import METRES, format_length
from pipelines.measure.spec import MEASURE
from webapp.datasets import blobs, downloads, pictures
from webapp.datasets.api import file_at
from webapp.datasets.models import Dataset
from webapp.measure import drawings, starting, truth
from webapp.measure.forms import StartForm
from webapp.measure.models import Drawing
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Right
from webapp.runs.models import Run

_LISTED_RUNS = 10
_MARKER_MM = 150  # With its margin, it fits on A4 and on Letter.
_MARKERS = 50


def measure_page(request: HttpRequest, capture_id: int) -> HttpResponse:
    photo_sets = Dataset.objects.filter(kind=Dataset.Kind.PHOTOS).select_related("current")
    photo_set = get_record(request, photo_sets, capture_id)
    version, project = photo_set.version, photo_set.project
    if not (paths := list(version.photos)):
        return redirect(photo_set)
    if (path := request.GET.get("photo", paths[0])) not in paths:
        raise Http404
    item, place = get_object_or_404(photo_set.items, path=path), paths.index(path)
    runs = Run.objects.filter(job=MEASURE.name, project=project)
    own = runs.filter(dataset=photo_set, result__photo=version.photos[path]["name"])
    context = {
        "project": project,
        "capture": photo_set,
        "item": item,
        "photo": version.photos[path],
        "place": place + 1,
        "count": len(paths),
        "previous": paths[place - 1] if place else None,
        "next": paths[place + 1] if place + 1 < len(paths) else None,
        "units": METRES,
        "form": StartForm(version),
        "finders": project.models.filter(job=MEASURE.name, retired=False).defer("card"),
        "runs": own.select_related("task", "author")[:_LISTED_RUNS],
        "factors": runs.filter(result__has_key="k", settings__k=None)[:_LISTED_RUNS],
        # Read by static/measure/marks.ts.
        "opening": {
            "item": item.pk,
            "capture": photo_set.pk,
            "version": version.pk,
            "user": signed_in(request).username,
            "mayEdit": Right.ANNOTATE in project.rights,
            "photo": version.photos[path],
            "drawing": drawings.described(item),
        },
    }
    return render(request, "measure/measure.html", context)


@require_POST
def start(request: HttpRequest, item_id: int) -> HttpResponse:
    item = drawings.get_photo(request, item_id, Right.RUN)
    form = StartForm(item.dataset.version, request.POST, request.FILES)
    for name, errors in form.errors.items():
        raise InputError(f"{form[name].label}: {errors[0]}")
    content = form.cleaned_data.pop("depth", None)
    depth = blobs.store_bytes(item.project_id, content) if content else None
    return redirect(starting.start(item, signed_in(request), form.cleaned_data, depth))


def result_page(request: HttpRequest, run_id: int) -> HttpResponse:
    run = starting.get_run(request, run_id)
    if not run.task.has_succeeded:
        return redirect(run)
    taped = truth.taped([run]).get(run.pk, {})
    context = {
        "project": run.project,
        "capture": run.dataset,
        "run": run,
        "item": starting.item_of(run),
        "rows": _rows(run, "lengths", taped) + _rows(run, "areas", {}),
        "is_taped": bool(taped),
    }
    return render(request, "measure/result.html", context)


def result_picture(request: HttpRequest, run_id: int) -> HttpResponse:
    run = starting.get_run(request, run_id)
    return pictures.picture(file_at(run.files.all(), "measured.png"), pictures.Size.LARGE)


@require_POST
def adopt(request: HttpRequest, run_id: int) -> HttpResponse:
    item = starting.adopt(starting.get_run(request, run_id, Right.ANNOTATE), signed_in(request))
    return redirect(Drawing.objects.get(item=item))


def marker(request: HttpRequest, number: int) -> HttpResponse:
    from pipelines.measure.markers import marker_sheet

    if number >= _MARKERS:
        raise Http404
    sheet = marker_sheet(number, _MARKER_MM).encode()
    return downloads.download_bytes(sheet, f"marker-{number}.svg")


def _rows(run: Run, kind: str, taped: dict[str, float]) -> list[dict[str, Any]]:
    unit, power = run.result["unit"], 1 + (kind == "areas")
    return [
        {
            "name": name,
            "text": format_length(own["value"], unit, (own["high"] - own["low"]) / 2, power),
            "taped": format_length(taped[name], unit) if name in taped else "",
            "error": f"{own['value'] / taped[name] - 1:+.1%}" if name in taped else "",
        }
        for name, own in sorted(run.result[kind].items(), key=lambda pair: (len(pair[0]), pair[0]))
    ]
