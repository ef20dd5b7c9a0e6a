"""Signing up, the account page, and a project's settings."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.projects import invitations, people
from webapp.projects.access import get_project, signed_in
from webapp.projects.forms import InvitationForm, MemberForm, ProjectForm, TokenForm, welcome_form
from webapp.projects.models import Right, Role, Token, User, WelcomeLink


class SignIn(LoginView):
    template_name = "projects/login.html"
    redirect_authenticated_user = True

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        has_owner = User.objects.filter(is_operator=True).exists()
        return super().get_context_data(has_owner=has_owner, **context)


@login_not_required
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    link = WelcomeLink.matching(secret).first()
    if link is None:
        return render(request, "projects/welcome.html", status=404)
    form: Any = welcome_form(link.user, request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            used_now, _ = WelcomeLink.matching(secret).delete()
            if used_now:
                login(request, form.save())
        return redirect("home")
    return render(request, "projects/welcome.html", {"form": form, "link": link})


def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form, secret = TokenForm(request.POST or None, instance=Token(user=user)), None
    if form.is_valid():
        secret, form = form.instance.issue(), TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.tokens.order_by("-created")}
    return render(request, "projects/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(Token, pk=token_id, user=request.user).delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")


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
        people.set_role(project, form.cleaned_data["username"], role)
    if project.memberships.filter(user=signed_in(request), role=Role.OWNER).exists():
        return redirect("project-settings", project.pk)
    return redirect("home")
