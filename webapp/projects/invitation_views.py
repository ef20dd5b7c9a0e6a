"""Making invitations, and joining by one."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from pipelines.core.errors import InputError
from webapp.projects import activity, invitations
from webapp.projects.access import get_project, signed_in
from webapp.projects.account_forms import account_form
from webapp.projects.forms import InvitationForm
from webapp.projects.models import Invitation, Right
from webapp.projects.sign_in_views import enter


@require_POST
def invite(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Right.ADMINISTER)
    form = InvitationForm(request.POST)
    if not form.is_valid():
        raise InputError(f"Choose a role, and 1 to {Invitation.MOST_PLACES} people.")
    invitation, path = invitations.invite(project, signed_in(request), **form.cleaned_data)
    activity.record(request, invitations.in_words(invitation))
    link = invitations.address(request, path)
    context = {"project": project, "invitation": invitation, "link": link}
    return render(request, "projects/invited.html", context)


@require_POST
def revoke(request: HttpRequest, project_id: int, invitation_id: int) -> HttpResponse:
    get_project(request, project_id, Right.ADMINISTER).invitations.filter(pk=invitation_id).delete()
    messages.success(request, "The link no longer works.")
    return redirect("project-settings", project_id)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.usable().filter(digest=Invitation.digest_of(secret)).first()
    if invitation is None:
        return render(request, "projects/join.html", status=404)
    is_known = request.user.is_authenticated
    form = (
        account_form(request.POST or None) if invitation.makes_accounts and not is_known else None
    )
    if request.method != "POST" or not (form.is_valid() if form else is_known):
        return render(request, "projects/join.html", {"invitation": invitation, "form": form})
    with transaction.atomic():
        user = form.save() if form else signed_in(request)
        invitations.accept(invitation, user)
    if is_known:
        return redirect(invitation.project)
    activity.write(user, f"made their account by an invitation from {invitation.author}")
    return enter(request, user, invitation.project)
