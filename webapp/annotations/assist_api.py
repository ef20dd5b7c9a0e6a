"""What models do for an annotator: outlines from clicks, a start from a run, and spreading."""

from typing import Annotated

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from pipelines.core.errors import InputError
from webapp.annotations import assisting, proposals
from webapp.annotations.models import Proposing
from webapp.annotations.run_labels import RunLabels, runs_to_start_from
from webapp.annotations.schemas import Coordinate, Id, LabelRuns
from webapp.datasets.api import file_at
from webapp.datasets.models import Dataset, Item
from webapp.projects.access import get_record, signed_in
from webapp.projects.api import Body
from webapp.projects.models import Right
from webapp.tasks.asking import ask
from webapp.tasks.schemas import TaskOut

router = Router()

Point = Annotated[list[Coordinate], Field(min_length=2, max_length=2)]


class PrepareIn(Body):
    ahead: list[Id] = Field([], max_length=4, description="Photos to prepare after this one.")


class PrepareOut(Schema):
    ready: bool


class PromptIn(Body):
    """x and y in the photo's stored pixels."""

    inside: list[Point] = Field([], max_length=100)
    outside: list[Point] = Field([], max_length=100)
    box: list[Point] | None = Field(None, min_length=2, max_length=2, description="Two corners.")


class RunIn(Body):
    run: Id


class ProposingOut(Schema):
    id: int
    run_id: int
    task: TaskOut = Field(alias="current_task", description="The run's, and then the proposing's.")


@router.post("/items/{int:item_id}/prepare", response=PrepareOut)
def prepare_photo(request: HttpRequest, item_id: int, asked: PrepareIn) -> dict:
    """Have SAM look at a photo, so that outlines come at once. Ask again until it is ready."""
    item = _get_item(request, item_id)
    later = item.dataset.items.filter(kind=Item.Kind.PHOTO).in_bulk(asked.ahead)
    photos = [item, *(later[pk] for pk in asked.ahead if pk in later)]
    return {"ready": ask(assisting.prepare, blob_ids=[_photo_blob(photo) for photo in photos])}


@router.post("/items/{int:item_id}/outline", response=LabelRuns)
def outline_object(request: HttpRequest, item_id: int, prompt: PromptIn) -> JsonResponse:
    """SAM's mask, as class 1, for clicks or a box. Nothing is saved."""
    photo = _photo_blob(_get_item(request, item_id))
    return JsonResponse(ask(assisting.outline, blob_id=photo, **prompt.model_dump()))


@router.post("/items/{int:item_id}/run-labels", response=LabelRuns)
def labels_from_run(request: HttpRequest, item_id: int, source: RunIn) -> JsonResponse:
    """A run's labels for this item, to edit and save. The project gets any class that it lacks."""
    item = _get_item(request, item_id)
    run = get_object_or_404(runs_to_start_from(item.dataset, signed_in(request)), pk=source.run)
    if (runs := RunLabels(run).of(item)) is None:
        raise InputError(f"{run} has no labels for this file as it is now.")
    return JsonResponse(LabelRuns.plain(runs))


@router.post("/captures/{int:capture_id}/labels/spread", response={202: ProposingOut})
def spread_labels(request: HttpRequest, capture_id: int) -> Status:
    """Carry people's labels to the model and to every photo that nobody has edited."""
    capture = get_record(request, Dataset, capture_id, Right.ANNOTATE)
    return Status(202, proposals.spread(capture, signed_in(request)))


@router.post("/captures/{int:capture_id}/labels/propose", response={202: ProposingOut})
def propose_labels(request: HttpRequest, capture_id: int, source: RunIn) -> Status:
    """Offer a finished run's labels on the model and on every photo that nobody has edited."""
    capture, user = get_record(request, Dataset, capture_id, Right.ANNOTATE), signed_in(request)
    run = get_object_or_404(runs_to_start_from(capture, user), pk=source.run)
    return Status(202, proposals.propose(run, user))


@router.get("/proposings/{int:proposing_id}", response=ProposingOut)
def read_proposing(request: HttpRequest, proposing_id: int) -> Proposing:
    return get_record(request, Proposing.objects.select_related("task", "run__task"), proposing_id)


def _get_item(request: HttpRequest, item_id: int) -> Item:
    items = Item.objects.select_related("dataset__current").defer("dataset__current__findings")
    return get_record(request, items, item_id, Right.ANNOTATE)


def _photo_blob(item: Item) -> int:
    if item.kind != Item.Kind.PHOTO:
        raise InputError("This is not a photo.", file=item.path)
    return file_at(item.dataset.version.files.all(), item.path).pk
