"""One's own account, and the operator's page of all accounts."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.projects import activity, invitations, people
from webapp.projects.access import get_operator, signed_in
from webapp.projects.account_forms import MailForm, PasswordForm, TokenForm
from webapp.projects.models import User

PAGE_LENGTH = 50
LATEST_ENTRIES = 8


def account(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    if form.is_valid():
        user = signed_in(request)
        secret = people.issue_token(user, user, form.cleaned_data["name"])
        return _account_page(request, secret=secret)
    return _account_page(request, form=form)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    people.revoke_token(get_object_or_404(signed_in(request).tokens, pk=token_id))
    messages.success(request, "The token no longer works.")
    return redirect("account")


@require_POST
def change_password(request: HttpRequest) -> HttpResponse:
    form = PasswordForm(signed_in(request), request.POST)
    if not form.is_valid():
        return _account_page(request, password_form=form)
    people.note_new_credentials(user := form.save(), "changed their password")
    update_session_auth_hash(request, user)
    messages.success(request, "Your password is changed, and your other browsers are signed out.")
    return redirect("account")


@require_POST
def change_mail(request: HttpRequest) -> HttpResponse:
    form = MailForm(user := signed_in(request), request.POST)
    if not form.is_valid():
        return _account_page(request, mail_form=form)
    user.email = form.cleaned_data["email"]
    user.save(update_fields=["email"])
    people.note_new_credentials(user, "changed their mail address")
    messages.success(request, "Your mail address is saved.")
    return redirect("account")


def _account_page(request: HttpRequest, **given: Any) -> HttpResponse:
    user = signed_in(request)
    context = {
        "form": TokenForm(),
        "password_form": PasswordForm(user, None),
        "mail_form": MailForm(user, None) if settings.EMAIL_HOST else None,
        "entries": activity.entries(None, user.username)[:LATEST_ENTRIES],
    }
    return render(request, "projects/account.html", context | given)


def accounts(request: HttpRequest) -> HttpResponse:
    operator = get_operator(request)
    if request.method == "POST":
        return _show_link(request, people.add_user(request.POST.get("username", ""), operator))
    found = people.accounts().filter(username__icontains=request.GET.get("search", "").strip())
    page = Paginator(found, PAGE_LENGTH).get_page(request.GET.get("page"))
    return render(request, "projects/accounts.html", {"page": page})


@require_POST
def change_account(request: HttpRequest, user_id: int) -> HttpResponse:
    operator, user = get_operator(request), get_object_or_404(people.accounts(), pk=user_id)
    if "reset" in request.POST:
        return _show_link(request, user)
    switches = {name: request.POST[name] == "1" for name in people.SWITCHES if name in request.POST}
    people.change_account(operator, user, **switches)
    return redirect("accounts")


def _show_link(request: HttpRequest, user: User) -> HttpResponse:
    link = invitations.address(request, people.reset_path(signed_in(request), user))
    return render(request, "projects/reset_link.html", {"account": user, "link": link})
