from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from ninja import Router
from ninja.security import HttpBearer
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from webapp.operations import metrics, status
from webapp.projects.access import get_operator
from webapp.projects.api import PageAuth, TokenAuth

router = Router(tags=["Operations"])

_SCRAPER = object()
_TEXT = {"responses": {200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}}


class ScraperAuth(HttpBearer):
    """A monitoring system should not hold an operator's token, which opens every account."""

    def authenticate(self, request: HttpRequest, token: str) -> object | None:
        is_right = settings.METRICS_TOKEN and constant_time_compare(token, settings.METRICS_TOKEN)
        return _SCRAPER if is_right else None


@router.get("/operations", response=status.Status)
def read_operations(request: HttpRequest) -> status.Status:
    """The workers with their devices, the depth of each queue, and the latest failures.

    For operators.
    """
    get_operator(request)
    return status.current()


@router.get("/metrics", auth=[ScraperAuth(), TokenAuth(), PageAuth()], openapi_extra=_TEXT)
def read_metrics(request: HttpRequest) -> HttpResponse:
    """Queues, workers, disk and requests in Prometheus's text format.

    For operators, and for FACETRY_METRICS_TOKEN.
    """
    if request.auth is not _SCRAPER:  # type: ignore[attr-defined]
        get_operator(request)
    return HttpResponse(metrics.exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)
