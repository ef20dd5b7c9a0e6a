from django.http import HttpRequest, HttpResponse
from ninja import Router
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from webapp.operations import metrics, status
from webapp.projects.access import get_operator

router = Router(tags=["Operations"])

_TEXT = {"responses": {200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}}


@router.get("/operations", response=status.Status)
def read_operations(request: HttpRequest) -> status.Status:
    """The workers with their devices, the depth of each queue, and the latest failures.

    For operators.
    """
    get_operator(request)
    return status.current()


@router.get("/metrics", openapi_extra=_TEXT)
def read_metrics(request: HttpRequest) -> HttpResponse:
    """Queues, workers, disk and requests in Prometheus's text format. For operators."""
    get_operator(request)
    return HttpResponse(metrics.exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)
