from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from webapp.tasks.models import Worker


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    """A recent heartbeat has passed through the queue, a worker and the database."""
    try:
        status = "ok" if Worker.answering().exists() else "no worker answers through the queue"
    except DatabaseError:
        status = "the database does not answer"
    return JsonResponse({"status": status}, status=200 if status == "ok" else 503)
