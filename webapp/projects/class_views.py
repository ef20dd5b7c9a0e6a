"""Where managers set a project's classes and its labelling guidelines."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.projects import classes
from webapp.projects.access import get_project
from webapp.projects.forms import GuidelinesForm
from webapp.projects.models import Right


def classes_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.REVIEW)
    form = GuidelinesForm(request.POST or None, instance=project)
    if form.is_valid():
        form.save()
        messages.success(request, "The guidelines are saved.")
        return redirect("classes", project.pk)
    return render(request, "projects/classes.html", {"project": project, "form": form})


@require_POST
def add_class(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.REVIEW)
    classes.add(project, request.POST.get("name", ""))
    return redirect("classes", project.pk)


@require_POST
def change_class(request: HttpRequest, project_id: int, value: int) -> HttpResponse:
    project, asked = get_project(request, project_id, Right.REVIEW), request.POST
    label_class = get_object_or_404(project.label_classes, value=value)
    classes.change(label_class, asked.get("name"), asked.get("colour"), "remove" in asked)
    return redirect("classes", project.pk)
