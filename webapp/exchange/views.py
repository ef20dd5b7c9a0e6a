from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from pipelines.core.errors import InputError
from webapp.datasets.models import Dataset
from webapp.exchange import exports, imports
from webapp.exchange.forms import AgainForm, ExportForm
from webapp.exchange.models import LabelImport
from webapp.exchange.schemas import ExportOptions, ImportOptions
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.models import Right


def import_page(request: HttpRequest, import_id: int) -> HttpResponse:
    order = imports.get_import(request, import_id)
    context = {"project": order.project, "capture": order.dataset, "order": order}
    return render(request, "exchange/import_page.html", context | {"summary": order.summary})


@require_POST
def import_again(request: HttpRequest, import_id: int) -> HttpResponse:
    order = get_record(request, LabelImport, import_id, Right.REVIEW)
    if not (form := AgainForm(request.POST)).is_valid():
        raise BadRequest
    changes = {name: value for name, value in form.cleaned_data.items() if value}
    # Leave to replace people's work is given for one import, and is never handed on.
    options = ImportOptions(**order.options | {"replace": False} | changes)
    return redirect(imports.start(order.dataset, signed_in(request), order.files, options))


@require_POST
def import_own(request: HttpRequest, capture_id: int) -> HttpResponse:
    capture = get_record(request, Dataset, capture_id, Right.REVIEW)
    try:
        files = imports.own_labels(capture)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("labels", capture.pk)
    return redirect(imports.start(capture, signed_in(request), files, ImportOptions()))


@require_POST
def export_labels(request: HttpRequest, project_id: int) -> HttpResponse:
    get_project(request, project_id, Right.RUN)
    if not (form := ExportForm(request.POST)).is_valid():
        raise BadRequest
    options = ExportOptions(**form.cleaned_data)
    try:
        return redirect(exports.start(request, project_id, options))
    except InputError as error:
        messages.error(request, str(error))
    if options.capture:
        return redirect("labels", options.capture)
    return redirect("labelling", project_id)


def export_page(request: HttpRequest, export_id: int) -> HttpResponse:
    export = exports.get_export(request, export_id)
    context = {"project": export.project, "capture": export.dataset, "export": export}
    return render(request, "exchange/export_page.html", context)
