"""Sizing a photo set, and reading the result."""

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from pipelines.fragments.methods import Method
from pipelines.fragments.records import Lump, PhotoSizes
from pipelines.fragments.spec import Rate, Sizing
from webapp.datasets import downloads, pictures
from webapp.datasets.api import file_at
from webapp.datasets.models import Dataset
from webapp.fragments import camera_api, frame_api, results, sampling, starting
from webapp.fragments.models import Sampling
from webapp.projects.access import get_record, signed_in
from webapp.projects.api import Body
from webapp.projects.models import Right
from webapp.runs.api import RunOut
from webapp.tasks.schemas import TaskOut

router = Router(tags=["Fragments"])
router.add_router("", camera_api.router)
router.add_router("", frame_api.router)


class FragmentsIn(Body):
    camera: int | None = Field(None, description="The id of a camera whose settings are used.")
    settings: Sizing = Field(Sizing(), description="They replace the camera's of the same name.")
    model: int | None = Field(None, description="By default the camera's, or else the newest.")
    method: Method = "auto"
    rate: Rate = 1
    use_corrections: bool = Field(False, description="Size labelled photos by their labels.")


class OversizeOut(Schema):
    photo: str
    place: int = Field(description="The photo's, in the list of the run's photos.")
    rank: int = Field(description="The lump's, among its photo's oversize lumps.")
    lump: Lump


class SamplingIn(Body):
    rate: Rate = 1


class SamplingOut(Schema):
    id: int
    capture_id: int = Field(alias="dataset_id")
    rate: float
    warnings: list[str]
    task: TaskOut


@router.post("/captures/{int:capture_id}/fragments", response={202: RunOut})
def size_fragments(request: HttpRequest, capture_id: int, body: FragmentsIn) -> Status:
    """Size a photo set, as one of the project's cameras saw it."""
    photo_set = get_record(request, Dataset, capture_id, Right.RUN)
    project = photo_set.project
    camera = None if body.camera is None else get_object_or_404(project.cameras, pk=body.camera)
    values = body.settings.model_dump(mode="json", exclude_unset=True)
    values |= body.model_dump(include={"method", "rate"}, exclude_defaults=True)
    if body.model is not None:
        values["model"] = get_object_or_404(project.models, pk=body.model)
    run = starting.start(photo_set, signed_in(request), camera, values, body.use_corrections)
    return Status(202, run)


@router.post("/captures/{int:capture_id}/samplings", response={202: SamplingOut})
def sample_videos(request: HttpRequest, capture_id: int, body: SamplingIn) -> Status:
    """Add frames of a photo set's videos to it as photos, which can be labelled."""
    photo_set = get_record(request, Dataset, capture_id, Right.UPLOAD)
    return Status(202, sampling.start(photo_set, body.rate))


@router.get("/samplings/{int:sampling_id}", response=SamplingOut)
def read_sampling(request: HttpRequest, sampling_id: int) -> Sampling:
    return get_record(request, Sampling.objects.select_related("task"), sampling_id)


@router.get("/runs/{int:run_id}/fragments", response=list[PhotoSizes])
@paginate
def list_photo_sizes(request: HttpRequest, run_id: int) -> list[PhotoSizes]:
    """Each photo's sizes. Those of all together are in the run's `result`."""
    return results.photos_of(results.get_run(request, run_id))


@router.get("/runs/{int:run_id}/oversize", response=list[OversizeOut])
@paginate
def list_oversize(request: HttpRequest, run_id: int) -> list[dict]:
    """The longest first."""
    return results.oversize_of(results.get_run(request, run_id))


@router.get("/runs/{int:run_id}/fragments/{int:place}/overlay")
def run_overlay(
    request: HttpRequest, run_id: int, place: int, small: bool = False
) -> HttpResponseBase:
    """A JPEG of one photo, with its lumps in their grades' colours."""
    run = results.get_run(request, run_id)
    overlay = file_at(run.files.all(), results.photo_at(run, place).overlay)
    if small:
        return pictures.picture(overlay, pictures.Size.THUMBNAIL)
    return downloads.show(overlay, "image/jpeg")


@router.get("/runs/{int:run_id}/fragments/{int:place}/oversize/{int:rank}")
def run_close_up(request: HttpRequest, run_id: int, place: int, rank: int) -> HttpResponseBase:
    """A JPEG of one oversize lump."""
    run = results.get_run(request, run_id)
    photo = results.photo_at(run, place)
    if rank >= len(photo.oversize):
        raise Http404
    overlay = file_at(run.files.all(), photo.overlay)
    return results.close_up(overlay, (photo.width, photo.height), photo.oversize[rank].box)
