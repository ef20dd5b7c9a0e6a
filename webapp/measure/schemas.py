"""Marks and their readings, as the API takes and gives them."""

from typing import Annotated, Any, Self

from ninja import Field, Schema
from pydantic import BeforeValidator, ConfigDict, model_validator

from pipelines.core.units import Unit
from pipelines.measure.markup import MOST_MARKS, MOST_POINTS, Point
from webapp.measure.models import LONGEST_KEY, LONGEST_NAME, LONGEST_SIZE, USUAL_CLICK, Mark
from webapp.projects.api import Body

SIZES = ("length", "width", "height", "tolerance", "taped")
CONTENT = ("kind", "name", "points", "plane", *SIZES, "removed")
# The fewest and the most, where that is not two.
_POINTS = {
    "segment": (2, MOST_POINTS),
    "area": (3, MOST_POINTS),
    "rectangle": (4, 4),
    "marker": (4, 4),
}
_PRINTABLE = r"^[^\x00-\x1f]*$"

Key = Annotated[str, Field(max_length=LONGEST_KEY, pattern=r"^[A-Za-z0-9_-]*$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Size = Annotated[
    str,
    Field(max_length=LONGEST_SIZE, pattern=_PRINTABLE),
    BeforeValidator(lambda v: str(v) if isinstance(v, int | float) else v, str | float),
]


class SetupIn(Body):
    """What holds for all of a photo's marks."""

    model_config = ConfigDict(from_attributes=True, allow_inf_nan=False)

    unit: Unit = Field("m", description="Of the readings, and of a size that is a bare number.")
    focal_px: float | None = Field(None, ge=10, le=1e7)
    focal_35mm: float | None = Field(None, ge=4, le=5000)
    principal_point: Point | None = None
    cropped: bool | None = Field(None, description="By default this is worked out.")
    right_angle: bool = Field(True, description="Whether level and upright lines are square.")
    click_px: float = Field(USUAL_CLICK, ge=0.01, le=100, description="A standard deviation.")
    relief: Size = Field("", description="How far points may lie off their plane.")


class MarkIn(Body):
    model_config = ConfigDict(from_attributes=True, allow_inf_nan=False)

    key: Key = Field(min_length=1, description="Your own name for it, by which it is changed.")
    kind: Mark.Kind
    name: str = Field("", max_length=LONGEST_NAME, pattern=_PRINTABLE)
    points: list[Point] = Field(max_length=MOST_POINTS, description="In the upright photo.")
    plane: Key = Field("", description="The key of the plane that it lies on or joins.")
    length: Size = Field("", description="Of a known length, or of a marker's side.")
    width: Size = ""
    height: Size = ""
    tolerance: Size = ""
    taped: Size = Field("", description="A segment's true length, for reports.")
    removed: bool = False
    version: Count | None = Field(
        None, description="The one that you changed. If it is no longer the latest, both are kept."
    )
    editor: Key = Field("", description="With `step`, makes it safe to send an edit again.")
    step: Count = 0

    @model_validator(mode="after")
    def _has_its_points(self) -> Self:
        fewest, most = _POINTS.get(self.kind, (2, 2))
        if not fewest <= len(self.points) <= most:
            raise ValueError(f"A {self.kind} cannot have {len(self.points)} points")
        return self

    def content(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(CONTENT))


class DrawingIn(Body):
    setup: SetupIn = Field(default_factory=lambda: SetupIn.model_validate({}))
    marks: list[MarkIn] = Field([], max_length=MOST_MARKS)


class DrawingOut(Schema):
    setup: SetupIn
    marks: list[MarkIn]
    stale: list[str] = Field(description="Keys of marks that were drawn on an earlier file.")
    notes: list[str] = Field([], description="What became of edits that met someone else's.")


class ReadingOut(Schema):
    value: float
    low: float
    high: float
    text: str
    error: float | None = Field(description="Against the taped length, as a share of it.")


class PlaneOut(Schema):
    origin: list[float]
    axes: list[list[float]] = Field(description="Two in the plane, and its normal.")
    grid: list[list[Point]]
    grid_step: float


class ReadingsOut(Schema):
    unit: Unit
    problem: str = Field("", description="Why nothing can be measured yet.")
    warnings: list[str] = []
    faults: dict[str, str] = Field({}, description="Key -> what is wrong with that mark.")
    readings: dict[str, ReadingOut] = Field({}, description="By key.")
    plane_source: str = ""
    camera: dict[str, Any] | None = None
    lens: dict[str, Any] | None = Field(None, description="With `planes`, places any pixel.")
    planes: dict[str, PlaneOut] = Field({}, description="By key, which is blank for the wall.")


class OfferOut(Schema):
    """Something that was found, ready to be saved as a mark. It has the size that the project
    last gave one of its name."""

    kind: Mark.Kind
    name: str
    points: list[Point]
    length: str = ""
    width: str = ""
    height: str = ""


class HintsOut(Schema):
    corners: list[Point] = Field([], description="For clicks to snap to.")
    offers: list[OfferOut]
