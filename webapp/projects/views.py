"""A project's settings, and the activity log."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.projects import activity, invitations, people
from webapp.projects.access import get_operator, get_project, signed_in
from webapp.projects.forms import InvitationForm, MemberForm, ProjectForm
from webapp.projects.models import Project, Right, Role, User

PAGE_LENGTH = 100


def new_project(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        return redirect(people.create_project(signed_in(request), form.cleaned_data["name"]))
    return render(request, "projects/new.html", {"form": form})


def project_settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.ADMINISTER)
    form = ProjectForm(request.POST or None, instance=project)
    if form.is_valid():
        form.save()
        activity.record(request, f"renamed the project “{project}”")
        messages.success(request, "The project has its new name.")
        return redirect("project-settings", project.pk)
    context = {
        "project": project,
        "form": form,
        "member_form": MemberForm(),
        "invitation_form": InvitationForm(auto_id="invitation_%s"),
        "invitations": invitations.usable().filter(project=project),
        "memberships": project.memberships.select_related("user").order_by("user__username"),
    }
    return render(request, "projects/settings.html", context)


@require_POST
def set_member(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.ADMINISTER)
    form = MemberForm(request.POST)
    if form.is_valid():
        role = None if "remove" in request.POST else Role(form.cleaned_data["role"])
        activity.record(request, people.set_role(project, form.cleaned_data["username"], role))
    else:
        activity.skip(request)
    if project.memberships.filter(user=signed_in(request), role=Role.OWNER).exists():
        return redirect("project-settings", project.pk)
    return redirect("home")


def project_activity(request: HttpRequest, project_id: int) -> HttpResponse:
    return _activity_page(request, get_project(request, project_id, Right.REVIEW))


def site_activity(request: HttpRequest) -> HttpResponse:
    get_operator(request)
    return _activity_page(request, None)


def _activity_page(request: HttpRequest, project: Project | None) -> HttpResponse:
    entries = activity.entries(project, request.GET.get("user", ""))
    actors = User.objects.filter(pk__in=activity.entries(project).values("user"))
    context = {
        "project": project,
        "page": Paginator(entries, PAGE_LENGTH).get_page(request.GET.get("page")),
        "names": actors.order_by("username").values_list("username", flat=True),
    }
    return render(request, "projects/activity.html", context)
