from django.http import HttpRequest, HttpResponse
from ninja import Field, Router, Schema

from pipelines.preview.findings import Findings
from webapp.comparisons import comparing, drawing
from webapp.comparisons.access import get_comparison, get_run, get_sibling
from webapp.comparisons.models import Comparison
from webapp.datasets import downloads, pictures
from webapp.projects.api import Body
from webapp.tasks.schemas import TaskOut

router = Router(tags=["Comparisons"])


class ComparisonIn(Body):
    against: int | None = Field(
        None, description="Another run of the same job and capture. Without one, the ground truth."
    )


class ComparisonOut(Schema):
    id: int
    run_id: int
    against_id: int | None
    task: TaskOut
    findings: Findings | None = Field(description="Null until the task has succeeded.")
    page: str = Field(alias="get_absolute_url")


@router.post("/runs/{int:run_id}/comparisons", response=ComparisonOut)
def compare_run(request: HttpRequest, run_id: int, asked: ComparisonIn) -> Comparison:
    """Starts a comparison, or gives the one that has been made of the same labels."""
    run = get_run(request, run_id)
    return comparing.ask_for(run, get_sibling(request, run, asked.against), retry=True)


@router.get("/comparisons/{int:comparison_id}", response=ComparisonOut)
def read_comparison(request: HttpRequest, comparison_id: int) -> Comparison:
    return get_comparison(request, comparison_id)


@router.get("/comparisons/{int:comparison_id}/{side}/pictures/{look}/{size}/{path:path}")
def comparison_picture(
    request: HttpRequest,
    comparison_id: int,
    side: drawing.Side,
    look: drawing.Look,
    size: pictures.Size,
    path: str,
) -> HttpResponse:
    """A reduced JPEG of a photo, with errors in the default or published colours, or classes."""
    return drawing.picture(get_comparison(request, comparison_id), side, look, size, path)


@router.get("/comparisons/{int:comparison_id}/{side}/preview-labels", include_in_schema=False)
def comparison_labels(request: HttpRequest, comparison_id: int, side: drawing.Side) -> HttpResponse:
    labels = drawing.preview_labels(get_comparison(request, comparison_id), side)
    headers = {"Cache-Control": downloads.KEEP_PRIVATELY}
    return HttpResponse(labels, content_type="application/octet-stream", headers=headers)
