"""The page that starts the labelling of parts, and its result's."""

from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from pipelines.parts.spec import PARTS
from webapp.datasets.models import Dataset, Item
from webapp.parts import starting
from webapp.parts.forms import StartForm
from webapp.projects import classes
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Right
from webapp.runs import viewing
from webapp.runs.models import Run, open_to

_LISTED_RUNS = 20


def parts_page(request: HttpRequest, capture_id: int) -> HttpResponse:
    is_posted, user = request.method == "POST", signed_in(request)
    capture = get_record(request, Dataset, capture_id, Right.RUN if is_posted else Right.VIEW)
    form = StartForm(capture.version, request.POST if is_posted else None)
    if form.is_valid():
        method, model = form.cleaned_data.get("method", "auto"), form.cleaned_data.get("model")
        items = [int(pk) for pk in request.POST.getlist("item") if pk.isdecimal()]
        return redirect(starting.start(capture, user, method, model, items))
    offered = starting.labelled(capture, user)
    runs = capture.runs.filter(open_to(user), job=PARTS.name)
    context = {
        "project": capture.project,
        "capture": capture,
        "version": capture.version,
        "form": form,
        "offered": offered,
        "chosen": {entry.item.pk for entry in starting.usual_choice(offered)},
        "runs": runs.select_related("task", "author", "model").defer("model__card")[:_LISTED_RUNS],
    }
    return render(request, "part_labels/start.html", context)


def result_page(request: HttpRequest, run_id: int) -> HttpResponse:
    runs = Run.objects.filter(job=PARTS.name).select_related("task", "dataset", "version")
    run = get_record(request, runs, run_id)
    if not (run.task.has_succeeded and run.preview):
        return redirect(run)
    colours = viewing.class_colours(run.project_id, run.result["classes"])
    parts = _parts(run, colours)
    context = {
        "project": run.project,
        "capture": run.dataset,
        "run": run,
        "legend": _legend(run, colours),
        "parts": parts,
        "next_photos": _next_photos(run),
        "shown": viewing.for_viewer(run) | {"parts": parts},
    }
    return render(request, "part_labels/result.html", context)


def _parts(run: Run, colours: dict[int, str]) -> list[dict[str, Any]]:
    """Each with a title, which is numbered where its class has several."""
    pieces = Counter(part["class"] for part in run.result["parts"])
    factor = run.preview.scale.factor if run.preview and run.preview.scale else 1
    return [
        part
        | {
            "title": part["name"] + f" {part['piece']}" * (pieces[part["class"]] > 1),
            "colour": colours[part["class"]],
            "size_text": " \N{MULTIPLICATION SIGN} ".join(_lengths(part, "size", factor)),
            "centre_text": ", ".join(_lengths(part, "centre", factor)),
        }
        for part in run.result["parts"]
    ]


def _lengths(part: dict[str, Any], key: str, factor: float) -> list[str]:
    """To the place of the third digit of its longest side, however far from the origin it is."""
    decimals = max(0, 2 - int(f"{factor * part['size'][0]:e}".partition("e")[2]))
    return [f"{factor * value:z.{decimals}f}" for value in part[key]]


def _legend(run: Run, colours: dict[int, str]) -> list[dict[str, Any]]:
    """The classes that are on the model, and last the background."""
    counts: Counter[int] = Counter()
    for part in run.result["parts"]:
        counts[part["class"]] += part["elements"]
    counts[0] = run.result["elements"] - counts.total()
    names, colours = run.result["classes"], classes.colours(run.project) | colours
    return [
        {"value": value, "name": names[value], "colour": colours[value], "count": count}
        for value, count in counts.items()
        if count
    ]


def _next_photos(run: Run) -> list[dict[str, Any]]:
    paths = {photo["name"]: path for path, photo in run.version.photos.items()}
    wanted = {paths[entry["photo"]]: entry for entry in run.result["next_photos"][:3]}
    items = Item.objects.filter(dataset=run.dataset_id, path__in=wanted).values_list("path", "pk")
    ids = dict(items)
    return [entry | {"path": path, "item": ids[path]} for path, entry in wanted.items()]
