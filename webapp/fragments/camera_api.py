from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from pipelines.fragments.methods import Method
from pipelines.fragments.spec import Sizing
from webapp.datasets import pictures
from webapp.fragments import alarms, cameras, retention
from webapp.fragments.models import MOST_KEEP_DAYS, Camera
from webapp.projects.access import get_project, get_record
from webapp.projects.api import Body, Name
from webapp.projects.models import Right

router = Router(tags=["Cameras"])


class CameraIn(Body):
    name: Name
    settings: Sizing = Sizing()
    method: Method = "auto"
    model: int | None = Field(None, description="By default the project's newest, or else SAM.")
    keep_days: int | None = Field(
        None, ge=1, le=MOST_KEEP_DAYS, description="For its frames. By default as before, or 30."
    )


class BinIn(Body):
    in_bin: bool


class CameraOut(Schema):
    id: int
    name: str
    settings: dict[str, Any] = Field(description="`facetry fragments --settings` takes these too.")
    method: str
    model_id: int | None
    keep_days: int
    in_bin: bool
    page: str = Field(alias="get_absolute_url")


class WebhookIn(Body):
    url: str | None = Field(description="Null removes it.")


class WebhookOut(Schema):
    url: str | None
    secret: str | None = Field(description="Signs each message, as Standard Webhooks has it.")


@router.get("/projects/{int:project_id}/cameras", response=list[CameraOut])
@paginate
def list_cameras(request: HttpRequest, project_id: int) -> QuerySet[Camera]:
    return get_project(request, project_id).cameras.all()


@router.post("/projects/{int:project_id}/cameras", response={201: CameraOut})
def create_camera(request: HttpRequest, project_id: int, body: CameraIn) -> Status:
    return Status(201, _save(Camera(project=get_project(request, project_id, Right.UPLOAD)), body))


@router.get("/cameras/{int:camera_id}", response=CameraOut)
def read_camera(request: HttpRequest, camera_id: int) -> Camera:
    return get_record(request, Camera, camera_id)


@router.put("/cameras/{int:camera_id}", response=CameraOut)
def change_camera(request: HttpRequest, camera_id: int, body: CameraIn) -> Camera:
    """Earlier frames and runs keep the sizes that they were given."""
    return _save(get_record(request, Camera, camera_id, Right.UPLOAD), body)


@router.put("/cameras/{int:camera_id}/bin", response=CameraOut)
def bin_camera(request: HttpRequest, camera_id: int, body: BinIn) -> Camera:
    """Put it in the bin, where it takes no frames and loses none, or take it out."""
    camera = get_record(request, Camera, camera_id, Right.ADMINISTER)
    return retention.set_in_bin(camera, body.in_bin)


@router.delete("/cameras/{int:camera_id}", response={204: None})
def erase_camera(request: HttpRequest, camera_id: int) -> Status:
    """Erase one that is in the bin, with all its frames, for good."""
    retention.erase(get_record(request, Camera, camera_id, Right.ADMINISTER))
    return Status(204, None)


@router.get("/cameras/{int:camera_id}/photo", include_in_schema=False)
def camera_photo(request: HttpRequest, camera_id: int) -> HttpResponseBase:
    if (photo := get_record(request, Camera, camera_id).photo) is None:
        raise Http404
    return pictures.picture(photo, pictures.Size.LARGE)


@router.get("/cameras/{int:camera_id}/webhook", response=WebhookOut)
def read_webhook(request: HttpRequest, camera_id: int) -> dict:
    return _webhook(get_record(request, Camera, camera_id, Right.ADMINISTER))


@router.put("/cameras/{int:camera_id}/webhook", response=WebhookOut)
def set_webhook(request: HttpRequest, camera_id: int, body: WebhookIn) -> dict:
    """Where to post on oversize: an address that the server's operator allows."""
    camera = get_record(request, Camera, camera_id, Right.ADMINISTER)
    alarms.set_webhook(camera, body.url or "")
    return _webhook(camera)


def _save(camera: Camera, body: CameraIn) -> Camera:
    camera.name, camera.method = body.name, body.method
    camera.settings = body.settings.model_dump(mode="json", exclude_defaults=True)
    models = camera.project.models
    camera.model = None if body.model is None else get_object_or_404(models, pk=body.model)
    return cameras.save(camera, body.keep_days or camera.keep_days)


def _webhook(camera: Camera) -> dict:
    return {"url": camera.webhook or None, "secret": alarms.secret_of(camera)}
