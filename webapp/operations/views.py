import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from webapp.operations import status
from webapp.projects.access import get_operator
from webapp.tasks.attempt import BUG
from webapp.tasks.troubles import OUTAGES, Trouble, diagnose

RETRY_AFTER_SECONDS = 2


@require_safe
def operations(request: HttpRequest) -> HttpResponse:
    get_operator(request)
    return render(request, "operations/status.html", {"status": status.current()})


def server_fault(request: HttpRequest) -> HttpResponse:
    """Django's handler500. An outage is told apart, since clients then try again by themselves."""
    error = sys.exception()
    trouble = diagnose(error) if error else None
    code, detail, headers = 500, BUG, {"Cache-Control": "no-store"}
    if trouble in OUTAGES:
        code, detail = 503, f"{trouble} Try again in a moment."
        headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
    elif trouble == Trouble.DISK_FULL:
        code, detail = 507, trouble
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=code, headers=headers)
    # Without the request, whose user would have to come from the database.
    page = render_to_string("500.html", {"detail": detail, "is_bug": code == 500})
    return HttpResponse(page, status=code, headers=headers)
