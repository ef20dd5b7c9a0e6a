"""The page of a capture or a photo set, and what can be done there."""

from django import forms
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from pipelines.capture.choice import CaptureChoice
from pipelines.core.errors import InputError
from pipelines.isolate.spec import ISOLATE
from webapp.captures import states
from webapp.captures.forms import ChoiceForm, DetailsForm
from webapp.datasets import editing, versions
from webapp.datasets.models import Dataset
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Right
from webapp.runs import running
from webapp.runs.forms import SettingsForm
from webapp.runs.models import open_to

PHOTOS_A_PAGE = 120


def capture_page(request: HttpRequest, capture_id: int) -> HttpResponse:
    """A POST chooses the solve, the geometry or the transform."""
    right = Right.UPLOAD if request.method == "POST" else Right.VIEW
    capture = get_record(request, states.captures(), capture_id, right)
    version = capture.version
    if capture.kind == Dataset.Kind.LIBRARY:
        return redirect("library", capture.pk)
    if "HX-Request" in request.headers and not version.task.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    photos = Paginator(version.findings.get("photos", []), PHOTOS_A_PAGE)
    runs = capture.runs.select_related("task", "author", "version")
    context = {
        "project": capture.project,
        "capture": capture,
        "version": version,
        "page": photos.get_page(request.GET.get("page")),
        "runs": runs.filter(open_to(signed_in(request))).defer("version__findings"),
    }
    if capture.kind == Dataset.Kind.PHOTOS:
        return render(request, "captures/photo_set.html", context)
    choice_form = ChoiceForm(version, request.POST or None)
    if choice_form.is_bound and not choice_form.has_changed():
        return redirect(capture)
    if choice_form.is_valid():
        return redirect(versions.choose(capture.pk, CaptureChoice(**choice_form.cleaned_data)))
    context |= {
        "runs": runs.filter(job=ISOLATE.name).defer("version__findings"),
        "choice_form": choice_form,
        "settings_form": SettingsForm(ISOLATE, version),
    }
    return render(request, "captures/capture.html", context)


@require_POST
def isolate(request: HttpRequest, capture_id: int) -> HttpResponse:
    capture = get_record(request, Dataset, capture_id, Right.RUN)
    values = _cleaned(SettingsForm(ISOLATE, capture.version, request.POST))
    return redirect(running.start(capture, signed_in(request), ISOLATE, values))


@require_POST
def edit_details(request: HttpRequest, capture_id: int) -> HttpResponse:
    capture = get_record(request, Dataset, capture_id, Right.UPLOAD)
    details = _cleaned(DetailsForm(request.POST))
    with transaction.atomic():
        editing.rename(capture, details["name"])
        editing.set_tags(capture, editing.split_tags(details["tags"]))
    return redirect(capture)


def _cleaned(form: forms.Form) -> dict:
    """For forms whose fields the browser has already checked."""
    if not form.is_valid():
        name, faults = next(iter(form.errors.items()))
        raise InputError(f"{form[name].label}: {faults[0]}")
    return form.cleaned_data
