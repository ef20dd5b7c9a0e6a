"""The HTTP API. Programs send a token; the site's own pages use their session."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from ninja import Swagger
from ninja.errors import ValidationError

from pipelines import __version__
from pipelines.core.errors import InputError
from webapp.api_input import StorableJson, typed_strictly
from webapp.api_schema import DocumentedApi
from webapp.projects.api import PageAuth, TokenAuth

api = DocumentedApi(
    title="Facetry",
    version=__version__,
    description="Upload captures, run jobs on them and download the results. Send a token from "
    "your account page as `Authorization: Bearer TOKEN`. A refusal's `detail` says why.",
    auth=[TokenAuth(), PageAuth()],
    # Drawing every shape at once takes the page seconds.
    docs=Swagger({"docExpansion": "none", "defaultModelsExpandDepth": -1, "filter": True}),
    parser=StorableJson(),
    urls_namespace="api",
)
api.add_decorator(typed_strictly)
for module in (
    "projects.api",
    "projects.account_api",
    "projects.labelling_api",
    "datasets.tus",
    "datasets.api",
    "captures.api",
    "runs.api",
    "annotations.api",
    "exchange.api",
    "parts.api",
    "training.api",
    "reports.api",
    "comparisons.api",
    "audits.api",
    "fragments.api",
    "measure.api",
    "shapes.api",
    "keeping.api",
    "operations.api",
):
    api.add_router("", f"webapp.{module}.router")


def _refuse(request: HttpRequest, status: int, detail: object) -> HttpResponse:
    return api.create_response(request, {"detail": str(detail)}, status=status)


@api.exception_handler(InputError)
def bad_input(request: HttpRequest, error: InputError) -> HttpResponse:
    return _refuse(request, 422, error)


@api.exception_handler(ValidationError)
def invalid_request(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors)
    return _refuse(request, 422, "; ".join(faults))


@api.exception_handler(PermissionDenied)
def forbidden(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return _refuse(request, 403, error)
