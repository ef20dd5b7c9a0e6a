"""The bins, and the pages of exporting and importing a project."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from webapp.datasets import editing
from webapp.datasets.models import Dataset
from webapp.keeping import binning, moving
from webapp.projects import activity, people
from webapp.projects.access import get_project, signed_in
from webapp.projects.forms import ProjectForm
from webapp.projects.models import Project, Right

PAGE_LENGTH = 100
CONFIRMING_WORD = "erase"


def projects_in_bin(request: HttpRequest) -> HttpResponse:
    projects = binning.binned_projects(signed_in(request))
    return render(request, "keeping/projects.html", {"projects": projects})


@require_POST
def discard(request: HttpRequest, project_id: int) -> HttpResponse:
    project = binning.set_in_bin(request, project_id, True)
    messages.success(request, f"{project} is in the bin, where its owners can restore it.")
    return redirect("projects-in-bin")


@require_POST
def restore(request: HttpRequest, project_id: int) -> HttpResponse:
    return redirect(binning.set_in_bin(request, project_id, False))


@require_POST
def erase(request: HttpRequest, project_id: int) -> HttpResponse:
    project = binning.erase_project(request, project_id, request.POST.get("name", ""))
    messages.success(request, f"{project} is erased.")
    return redirect("projects-in-bin")


def bin_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    binned = project.datasets.filter(in_bin=True).annotate(run_count=Count("runs"))
    page = Paginator(binned.order_by("name"), PAGE_LENGTH).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "word": CONFIRMING_WORD}
    return render(request, "keeping/bin.html", context)


@require_POST
def restore_datasets(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.UPLOAD)
    editing.set_in_bin(chosen := _ticked(request, project), False)
    activity.record(request, f"restored {(names := some([each.name for each in chosen]))}")
    messages.success(request, f"Restored {names}.")
    return redirect("bin", project.pk)


@require_POST
def erase_datasets(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.ADMINISTER)
    chosen = _ticked(request, project)
    binning.confirm(request.POST.get("word", "").lower(), CONFIRMING_WORD)
    binning.erase_datasets(request, project, chosen)
    messages.success(request, f"Erased {some([each.name for each in chosen])}.")
    return redirect("bin", project.pk)


def _ticked(request: HttpRequest, project: Project) -> list[Dataset]:
    """Never "all": what was binned since the page was drawn has not been seen."""
    ticked = set(request.POST.getlist("capture"))
    if chosen := [each for each in project.datasets.filter(in_bin=True) if str(each.pk) in ticked]:
        return chosen
    raise InputError("Nothing in the bin is selected.")


@require_POST
def export_project(request: HttpRequest, project_id: int) -> HttpResponse:
    return redirect(moving.start_export(request, project_id))


def export_page(request: HttpRequest, export_id: int) -> HttpResponse:
    export = moving.get_export(request, export_id)
    return render(request, "keeping/export.html", {"project": export.project, "export": export})


def new_import(request: HttpRequest) -> HttpResponse:
    """An upload needs a project to go into."""
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        project = people.create_project(signed_in(request), form.cleaned_data["name"])
        return redirect("import-project", project.pk)
    return render(request, "projects/new.html", {"form": form})


def upload_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.ADMINISTER)
    context = {"project": project, "is_empty": moving.is_empty(project)}
    return render(request, "keeping/upload.html", context)


def import_page(request: HttpRequest, import_id: int) -> HttpResponse:
    order = moving.get_import(request, import_id)
    return render(request, "keeping/import.html", {"project": order.project, "order": order})
