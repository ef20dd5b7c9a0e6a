from pathlib import PurePosixPath
from typing import Literal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Status

from pipelines.measure.spec import MEASURE, DepthModel, Method
from webapp.annotations.schemas import Id
from webapp.datasets import deliveries, downloads
from webapp.datasets.tus import Sha256
from webapp.measure import drawings, offers, starting
from webapp.measure.drafting import draft_of
from webapp.measure.schemas import DrawingIn, DrawingOut, HintsOut, Key, ReadingsOut
from webapp.names import safe_name
from webapp.projects.access import signed_in
from webapp.projects.api import Body
from webapp.projects.models import Right
from webapp.runs.api import RunOut

router = Router(tags=["Measuring"])

Export = Literal["measured.png", "rectified.jpg", "lengths.csv", "spec.json"]


class FinderIn(Body):
    model: Id = Field(description="One of the project's reference finders.")


class MeasureIn(Body):
    method: Method = "auto"
    depth: Sha256 | None = Field(None, description="An uploaded depth map.")
    depth_kind: Literal["depth", "inverse"] = "depth"
    depth_model: DepthModel = "depth-anything"
    k: float | None = Field(None, description="From another photo, in place of the references.")


@router.get("/items/{int:item_id}/marks", response=DrawingOut)
def read_marks(request: HttpRequest, item_id: int) -> dict:
    """What is drawn on one photo of a photo set."""
    return drawings.described(drawings.get_photo(request, item_id))


@router.patch("/items/{int:item_id}/marks", response=DrawingOut)
def save_marks(request: HttpRequest, item_id: int, changes: DrawingIn) -> dict:
    """Add, change or remove marks by their keys. What is not named stays as it is."""
    item = drawings.get_photo(request, item_id, Right.ANNOTATE)
    notes = drawings.save(item, signed_in(request), changes)
    return drawings.described(item) | {"notes": notes}


@router.get("/items/{int:item_id}/readings", response=ReadingsOut)
def read_readings(request: HttpRequest, item_id: int) -> dict:
    """The lengths and areas of the saved marks, with their 95% intervals."""
    return try_marks(request, item_id, drawings.saved(drawings.get_photo(request, item_id)))


@router.post("/items/{int:item_id}/readings", response=ReadingsOut)
def try_marks(request: HttpRequest, item_id: int, drawing: DrawingIn) -> dict:
    """The same for these marks alone. Nothing is saved."""
    from webapp.measure import solving

    return solving.readings_of(drawings.file_of(drawings.get_photo(request, item_id)), drawing)


@router.get("/items/{int:item_id}/readings/{export}")
def export_readings(
    request: HttpRequest, item_id: int, export: Export, plane: Key = ""
) -> HttpResponse:
    """Of the saved marks. `plane` is the key of the one that is to be rectified."""
    from webapp.measure import solving

    item = drawings.get_photo(request, item_id)
    draft = draft_of(drawings.saved(item))
    if export == "spec.json":
        content = starting.spec_file(draft.markup)
    elif export == "rectified.jpg":
        content = solving.solved(drawings.file_of(item), draft).rectified(plane)
    else:
        solved = solving.solved(drawings.file_of(item), draft)
        content = solved.picture() if export == "measured.png" else solved.table()
    name = f"{safe_name(PurePosixPath(item.path).stem)}-{export}"
    return downloads.download_bytes(content, name)


@router.get("/items/{int:item_id}/hints", response=HintsOut)
def read_hints(request: HttpRequest, item_id: int) -> dict:
    """The photo's corners, and its ArUco markers."""
    return offers.hints(drawings.get_photo(request, item_id))


@router.post("/items/{int:item_id}/find-references", response=HintsOut)
def find_references(request: HttpRequest, item_id: int, finder: FinderIn) -> dict:
    """What a trained model takes for references, the surest first. Nothing is saved."""
    item = drawings.get_photo(request, item_id, Right.ANNOTATE)
    model = get_object_or_404(item.project.models, pk=finder.model, job=MEASURE.name)
    return {"offers": offers.from_model(item, model)}


@router.post("/items/{int:item_id}/measure", response={202: RunOut})
def measure_photo(request: HttpRequest, item_id: int, body: MeasureIn) -> Status:
    """Make a run of the saved marks, by either method, for reports to score."""
    item = drawings.get_photo(request, item_id, Right.RUN)
    depth = (
        deliveries.stored(item.project_id, {"depth": body.depth})["depth"] if body.depth else None
    )
    values = body.model_dump(exclude={"depth"})
    return Status(202, starting.start(item, signed_in(request), values, depth))


@router.post("/runs/{int:run_id}/marks", response=DrawingOut)
def adopt_marks(request: HttpRequest, run_id: int) -> dict:
    """Add the marks of a run's spec to its photo, where they can be changed and taped."""
    run = starting.get_run(request, run_id, Right.ANNOTATE)
    return drawings.described(starting.adopt(run, signed_in(request)))
