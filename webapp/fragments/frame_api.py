from datetime import UTC, datetime, timedelta
from typing import Annotated

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError
from ninja.pagination import paginate
from pydantic import AfterValidator

from pipelines.fragments.records import Lump, Sizes
from webapp.datasets import downloads
from webapp.datasets.models import Dataset
from webapp.fragments import cameras, frames, history, results
from webapp.fragments.models import Alarm, Camera, Frame
from webapp.projects import activity
from webapp.projects.access import get_record
from webapp.projects.models import Right

router = Router(tags=["Cameras"])

_PICTURE = {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}


def _plausible(time: datetime) -> datetime:
    """One that names no zone is in UTC."""
    time = time if time.tzinfo else time.replace(tzinfo=UTC)
    if time.year < 1970 or time > timezone.now() + timedelta(days=1):
        raise ValueError("No frame was taken then. Check the clock")
    return time


Time = Annotated[datetime, AfterValidator(_plausible)]


class AlarmOut(Schema):
    state: Alarm.State
    tries: int
    outcome: str


class FrameOut(Schema):
    id: int
    camera_id: int
    taken: datetime
    width: int
    height: int
    method: str
    model_id: int | None
    oversize: int = Field(description="How many lumps are longer than the camera's limit.")
    sizes: Sizes
    alarm: AlarmOut | None = Field(None, description="How the webhook's message fared.")
    page: str = Field(alias="get_absolute_url")


class WholeFrameOut(FrameOut):
    lumps: list[Lump] = Field(description="The longest first. They expire with the pictures.")


class KeptOut(Schema):
    capture_id: int = Field(alias="pk", description="The camera's photo set.")


@router.post(
    "/cameras/{int:camera_id}/frames",
    response={201: WholeFrameOut},
    openapi_extra={"requestBody": _PICTURE | {"required": True}},
)
def post_frame(request: HttpRequest, camera_id: int, taken: Time | None = None) -> Status:
    """Size the picture whose bytes are the body, ahead of any run. `taken` is now by default.

    The answer is 429 while four of the camera's frames are waiting.
    """
    camera = get_record(request, Camera, camera_id, Right.UPLOAD)
    if frames.is_backed_up(camera):
        raise HttpError(429, "This camera posts faster than its frames are sized. Slow it down.")
    activity.skip(request)  # Frames would drown all else in the log.
    content = request.read(cameras.MOST_PICTURE_BYTES + 1)
    return Status(201, frames.post(camera, content, taken or timezone.now()))


@router.get("/cameras/{int:camera_id}/frames", response=list[FrameOut])
@paginate
def list_frames(
    request: HttpRequest, camera_id: int, since: Time | None = None, only_oversize: bool = False
) -> QuerySet[Frame]:
    """The latest first."""
    listed = _frames(request, camera_id, since).select_related("alarm").defer("lumps")
    return listed.filter(oversize__gt=0) if only_oversize else listed


@router.get("/cameras/{int:camera_id}/frames.csv")
def frames_csv(request: HttpRequest, camera_id: int, since: Time | None = None) -> HttpResponseBase:
    """A row of figures for each frame, the oldest first."""
    lines = history.csv_lines(_frames(request, camera_id, since))
    headers = {"Content-Disposition": 'attachment; filename="frames.csv"'}
    return StreamingHttpResponse(lines, content_type="text/csv", headers=headers)


@router.get("/frames/{int:frame_id}", response=WholeFrameOut)
def read_frame(request: HttpRequest, frame_id: int) -> Frame:
    return get_record(request, Frame, frame_id)


@router.get("/frames/{int:frame_id}/photo")
def frame_photo(request: HttpRequest, frame_id: int) -> HttpResponseBase:
    """Exactly as it was posted."""
    return downloads.download(*frames.photo_of(get_record(request, Frame, frame_id)))


@router.get("/frames/{int:frame_id}/overlay")
def frame_overlay(request: HttpRequest, frame_id: int) -> HttpResponseBase:
    """A JPEG with the lumps in their grades' colours."""
    if (overlay := get_record(request, Frame, frame_id).overlay) is None:
        raise Http404
    return downloads.show(overlay, "image/jpeg")


@router.get("/frames/{int:frame_id}/oversize/{int:rank}")
def frame_close_up(request: HttpRequest, frame_id: int, rank: int) -> HttpResponseBase:
    """A JPEG of one oversize lump. The longest has rank 0."""
    frame = get_record(request, Frame, frame_id)
    if frame.overlay is None or rank >= frame.oversize:
        raise Http404
    return results.close_up(frame.overlay, (frame.width, frame.height), frame.lumps[rank]["box"])


@router.post("/frames/{int:frame_id}/keep", response=KeptOut)
def keep_frame(request: HttpRequest, frame_id: int) -> Dataset:
    """Add the frame to the camera's own photo set, where it stays and can be labelled."""
    return frames.keep(get_record(request, Frame, frame_id, Right.UPLOAD))


def _frames(request: HttpRequest, camera_id: int, since: datetime | None) -> QuerySet[Frame]:
    own = get_record(request, Camera, camera_id).frames.all()
    return own.filter(taken__gte=since) if since else own
