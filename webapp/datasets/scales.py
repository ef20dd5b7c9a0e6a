"""A model's real size, from one known distance on it."""

import math
from typing import Annotated

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from pydantic import FiniteFloat

from pipelines.core.errors import InputError
from pipelines.core.units import Unit, parse_length
from webapp.datasets.models import Preview, Scale
from webapp.projects.access import get_record, signed_in
from webapp.projects.api import Body
from webapp.projects.models import Right

router = Router(tags=["Captures"])

Coordinate = Annotated[FiniteFloat, Field(ge=-1e12, le=1e12)]
Spot = tuple[Coordinate, Coordinate, Coordinate]
_SHORTEST = 1e-9


class ScaleIn(Body):
    start: Spot = Field(description="In the model's own coordinates.")
    end: Spot
    length: float | str = Field(description='The real distance, such as 12.5 or "12,5 cm".')
    unit: Unit = Field("m", description="Of a bare number, and of measurements and exports.")


class ScaleOut(Schema):
    start: Spot
    end: Spot
    length: float
    unit: Unit
    factor: float = Field(description="How many of `unit` one of the model's own units is.")


@router.get("/previews/{int:preview_id}/scale", response=ScaleOut | None)
def read_scale(request: HttpRequest, preview_id: int) -> Scale | None:
    """The scale of a version's or a run's model, or null."""
    return get_record(request, Preview, preview_id).scale


@router.put("/previews/{int:preview_id}/scale", response=ScaleOut)
def set_scale(request: HttpRequest, preview_id: int, known: ScaleIn) -> Scale:
    """Give measurements and exports real units, for as long as the model's file stays the same."""
    preview = get_record(request, Preview, preview_id, Right.UPLOAD)
    if math.dist(known.start, known.end) < _SHORTEST:
        raise InputError("Both ends are at the same spot.", mend="Pick two that are far apart.")
    length = parse_length(str(known.length), known.unit)
    fields = known.model_dump() | {"length": length, "author": signed_in(request)}
    return Scale.objects.update_or_create(
        project=preview.project, geometry_id=preview.geometry_id, defaults=fields
    )[0]


@router.delete("/previews/{int:preview_id}/scale", response={204: None})
def remove_scale(request: HttpRequest, preview_id: int) -> Status:
    preview = get_record(request, Preview, preview_id, Right.UPLOAD)
    Scale.objects.filter(geometry=preview.geometry_id).delete()
    return Status(204, None)
