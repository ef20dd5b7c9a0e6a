from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from pipelines.capture.choice import CaptureChoice
from webapp.annotations.access import runs_hidden_from
from webapp.captures import sample, states
from webapp.captures.states import CaptureState
from webapp.datasets import editing, versions
from webapp.datasets.api import DeliveryOut
from webapp.datasets.models import Dataset
from webapp.projects import activity
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.api import Body, Name
from webapp.projects.models import Right
from webapp.runs import outputs
from webapp.tasks.schemas import TaskOut

router = Router(tags=["Captures"])


class VersionOut(Schema):
    id: int
    number: int
    choice: dict[str, Any]
    task: TaskOut = Field(description="The reading of its files.")
    summary: dict[str, Any] = Field(description="What `facetry inspect --json` gives, once read.")
    preview_id: int | None = Field(description="Its model in the viewer, which may have a scale.")
    problem: str = Field(description="Why no job can run on it.")


class CaptureOut(Schema):
    id: int
    project_id: int
    kind: Dataset.Kind
    name: str
    tags: list[str]
    state: CaptureState
    result_id: int | None = Field(description="The accepted run, or else the latest finished one.")
    version: VersionOut
    created: datetime

    @staticmethod
    def resolve_tags(capture: Dataset) -> list[str]:
        return [tag.name for tag in capture.tags.all()]


class CaptureDetail(CaptureOut):
    findings: dict[str, Any] = Field(
        alias="version.findings",
        description="Its photos, the solves and geometries to choose from, and ignored files.",
    )


class CaptureChange(Body):
    name: Name | None = None
    tags: list[str] | None = None
    in_bin: bool | None = None
    choice: CaptureChoice | None = Field(None, description="Replaces the whole choice.")


@router.get("/projects/{int:project_id}/captures", response=list[CaptureOut])
@paginate
def list_captures(
    request: HttpRequest,
    project_id: int,
    kind: Dataset.Kind | None = None,
    search: str = "",
    state: CaptureState | None = None,
    tag: str = "",
) -> QuerySet[Dataset]:
    return states.search(get_project(request, project_id), kind or "", search, state or "", tag)


@router.get("/projects/{int:project_id}/accepted")
def download_accepted(request: HttpRequest, project_id: int) -> HttpResponseBase:
    """A ZIP of every accepted object, named after its capture, with a SHA256SUMS list."""
    project = get_project(request, project_id)
    hidden = runs_hidden_from(signed_in(request))
    accepted = states.accepted_results(project).exclude(pk__in=hidden)
    return outputs.download_objects(accepted, f"{project.name}-accepted")


@router.get("/captures/{int:capture_id}", response=CaptureDetail)
def read_capture(request: HttpRequest, capture_id: int) -> Dataset:
    return get_record(request, states.captures(), capture_id)


@router.patch("/captures/{int:capture_id}", response=CaptureDetail)
def change_capture(request: HttpRequest, capture_id: int, change: CaptureChange) -> Dataset:
    """Rename, tag or bin a capture, or choose another solve, geometry or transform."""
    capture = get_record(request, Dataset, capture_id, Right.UPLOAD)
    with transaction.atomic():
        if change.name is not None:
            editing.rename(capture, change.name)
        if change.tags is not None:
            editing.set_tags(capture, change.tags)
        if change.in_bin is not None:
            editing.set_in_bin([capture], change.in_bin)
            activity.record(
                request, f"moved {capture} {'to' if change.in_bin else 'out of'} the bin"
            )
        if change.choice is not None:
            versions.choose(capture.pk, change.choice)
    return states.captures().get(pk=capture.pk)


@router.post("/sample", response={202: DeliveryOut})
def try_sample(request: HttpRequest) -> Status:
    """Make a project with a generated capture, and isolate it."""
    return Status(202, sample.order_sample(signed_in(request)))
