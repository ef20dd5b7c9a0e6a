"""What holds for every request."""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from pipelines.core.errors import InputError
from webapp.api_input import LARGEST_INTEGER
from webapp.projects import activity

View = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def safe_headers(view: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        response = view(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        # Otherwise "Back" shows stale verdicts, or a polled fragment in place of its page.
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return respond


def api_refusals_are_json(view: View) -> View:
    """Also those that come from outside the API's own code, as for a route that does not exist."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = view(request)
        is_json = response.get("Content-Type", "").startswith("application/json")
        if _is_for_api(request) and response.status_code >= 400 and not is_json:
            response.content = json.dumps({"detail": response.reason_phrase})
            response["Content-Type"] = "application/json"
            response["Content-Length"] = len(response.content)
        return response

    return respond


class UnstorableInputIsRefused(MiddlewareMixin):
    """No name holds a NUL and no number is that large, and a database would raise on either."""

    def process_view(self, request: HttpRequest, view: View, _: Any, path: dict[str, Any]) -> None:
        if "\0" in request.path or any(_is_vast(value) for value in path.values()):
            raise Http404
        given = [request.GET] if _is_for_api(request) else [request.GET, request.POST]
        if any("\0" in text for each in given for _, texts in each.lists() for text in texts):
            raise BadRequest("Text cannot hold a NUL.")


def _is_for_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _is_vast(value: object) -> bool:
    return isinstance(value, int) and value > LARGEST_INTEGER


def log_activity(view: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        response = view(request)
        activity.record_change(request, response)
        return response

    return respond


class PagesNeedLogin(LoginRequiredMiddleware):
    """Pages are closed unless marked open. The API authenticates by itself, with tokens too."""

    def process_view(self, request: HttpRequest, *args: Any) -> HttpResponseBase | None:
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None
        return super().process_view(request, *args)

    def handle_no_permission(self, request: HttpRequest, view: Any) -> Any:
        if "HX-Request" in request.headers:
            # A part of a page cannot show the login form; reloading the whole page leads to it.
            return HttpResponse(status=401, headers={"HX-Refresh": "true"})
        return super().handle_no_permission(request, view)


class InputErrorsBecomeMessages(MiddlewareMixin):
    """An action that is refused leads back to its page, which says why."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, InputError) or request.method != "POST":
            return None
        activity.skip(request)
        messages.error(request, str(error))
        page = request.headers.get("Referer", "")
        if not url_has_allowed_host_and_scheme(page, request.get_host()):
            return redirect("home")
        return redirect(urlsplit(page)._replace(fragment="").geturl())
