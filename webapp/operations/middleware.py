"""Counts every request, and gives it a line in the log."""

import logging
import time

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from webapp.middleware import View
from webapp.operations import metrics

logger = logging.getLogger("webapp.requests")


def observe(view: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        if settings.BEHIND_PROXY and (forwarded := request.headers.get("X-Forwarded-For")):
            # Only the last address is the proxy's own word.
            request.META["REMOTE_ADDR"] = forwarded.rpartition(",")[2].strip()
        began = time.perf_counter()
        response = view(request)
        seconds = time.perf_counter() - began
        match = request.resolver_match
        # Not the path, which may hold an invitation's secret.
        route = f"/{match.route}" if match else "other"
        metrics.count_request(route, response.status_code, seconds)
        if logger.isEnabledFor(logging.INFO) and route != "/healthz":
            named = match.kwargs if match else {}
            facts = {
                "method": request.method,
                "route": route,
                "ids": {name: value for name, value in named.items() if name.endswith("_id")},
                "status": response.status_code,
                "seconds": round(seconds, 4),
                "user": _user_id(request),
                "address": request.META.get("REMOTE_ADDR"),
            }
            logger.info("%s %s %s", request.method, route, response.status_code, extra=facts)
        return response

    return respond


def _user_id(request: HttpRequest) -> int | None:
    """Only where it is known already: the database may be the very thing that failed."""
    user = getattr(request, "_cached_user", None) or getattr(request, "auth", None)
    return getattr(user, "pk", None)
