"""A project's labelling at a glance, and a person's own work."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.annotations import assignments
from webapp.projects.access import get_project, signed_in
from webapp.projects.models import Right

PAGE_LENGTH = 50
QUEUE_LENGTH = 12


def labelling(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    captures = project.datasets.filter(in_bin=False).select_related("current").order_by("name")
    pages = Paginator(captures.defer("current__findings"), PAGE_LENGTH)
    page = pages.get_page(request.GET.get("page"))
    context = {
        "project": project,
        "page": page,
        "standings": assignments.standings(page),
        "classes": project.label_classes.filter(retired=False),
    }
    if Right.REVIEW in project.rights:
        waiting = assignments.awaiting_review(project, signed_in(request))
        context |= {"waiting": waiting[:QUEUE_LENGTH], "waiting_count": waiting.count()}
    return render(request, "annotations/labelling.html", context)


def my_work(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    context = {
        "page": Paginator(assignments.work_of(user), PAGE_LENGTH).get_page(request.GET.get("page")),
        "sent_back": assignments.sent_back_to(user)[:PAGE_LENGTH],
    }
    return render(request, "annotations/work.html", context)
