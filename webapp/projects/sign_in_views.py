"""The ways in: a password, a one-time link, and asking for such a link by mail."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.core.mail import send_mail
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from webapp.projects import activity, invitations, people, throttle
from webapp.projects.account_forms import ForgottenForm, SignInForm, welcome_form
from webapp.projects.models import User, WelcomeLink

MAILED_LINK_LIFETIME = timedelta(hours=1)
# In one window of the throttle.
MOST_MAILS_TO_ONE = 3
MOST_MAILS_FROM_AN_ADDRESS = 10

logger = logging.getLogger(__name__)


def enter(request: HttpRequest, user: User, onward: Any) -> HttpResponse:
    login(request, user)
    activity.write(user, f"signed in from {throttle.network(request)}")
    response = redirect(onward)
    throttle.remember_browser(response, user)
    return response


class SignIn(LoginView):
    template_name = "projects/login.html"
    form_class = SignInForm
    redirect_authenticated_user = True

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        has_operator = User.objects.filter(is_operator=True).exists()
        return super().get_context_data(has_operator=has_operator, **context)

    def form_valid(self, form: Any) -> HttpResponse:
        return enter(self.request, form.get_user(), self.get_success_url())

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "throttled"):
            response.status_code = 429
        elif form.has_error(NON_FIELD_ERRORS):
            for user in people.accounts().filter(username=form.cleaned_data["username"]):
                activity.write(user, f"failed to sign in from {throttle.network(self.request)}")
        return response


@login_not_required
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    link = WelcomeLink.matching(secret).first()
    if link is None:
        return render(request, "projects/welcome.html", status=404)
    form: Any = welcome_form(link.user, request.POST or None)
    if not form.is_valid():
        return render(request, "projects/welcome.html", {"form": form, "link": link})
    with transaction.atomic():
        used_now, _ = WelcomeLink.matching(secret).delete()
        if not used_now:
            return redirect("home")
        people.note_new_credentials(user := form.save(), "set their password by a link")
    return enter(request, user, "home")


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    """The answer is the same whether or not an account has the address."""
    form = ForgottenForm(request.POST or None) if settings.EMAIL_HOST else None
    if form and form.is_valid():
        address = form.cleaned_data["email"]
        limits = {
            f"mail to {address.casefold()}": MOST_MAILS_TO_ONE,
            f"mail from {throttle.network(request)}": MOST_MAILS_FROM_AN_ADDRESS,
        }
        try:
            throttle.spend(limits)
        except ValidationError as error:
            form.add_error(None, error)
            return render(request, "projects/forgotten.html", {"form": form}, status=429)
        for user in User.objects.filter(email__iexact=address, is_active=True):
            _mail_link(request, user)
        return render(request, "projects/forgotten.html", {"sent_to": address})
    return render(request, "projects/forgotten.html", {"form": form})


def _mail_link(request: HttpRequest, user: User) -> None:
    link = invitations.address(request, people.welcome_path(user, MAILED_LINK_LIFETIME))
    text = render_to_string("projects/reset_mail.txt", {"user": user, "link": link})
    try:
        send_mail("Choose a new password for Facetry", text, None, [user.email])
    except OSError:
        logger.exception("The mail to %s was not sent", user)
        activity.write(user, "asked for a link by mail, but the mail server did not take it")
    else:
        activity.write(user, "was sent a link by mail, to set their password")
