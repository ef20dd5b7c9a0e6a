"""The fragment job's declaration. Keep it light: `facetry --help` imports it."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pipelines.core.arithmetic import is_convex, sides_of
from pipelines.core.job import Job, Settings
from pipelines.fragments.methods import METHOD_LABELS, TRAINERS, Method
from pipelines.fragments.sieves import SERIES_LABELS, Series

Unit = Literal["mm", "px"]
Weighting = Literal["area", "volume", "count"]
Length = Annotated[float, Field(ge=1e-4, le=1e6)]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Rate = Annotated[float, Field(ge=1e-4, le=120)]
Side = Annotated[int, Field(ge=1, le=10**6)]

# The top grade's limit where none is given. A number of pixels says nothing of what stops a belt.
_USUAL_TOP: dict[Unit, float] = {"mm": 300, "px": 128}
# In pixels. Between closer points, one pixel's error would spoil every size.
_SHORTEST_SPAN = 5


class Sizing(Settings):
    """What is saved with a camera. Points are x and y in the pixels of the upright photo."""

    mm_per_px: Length | None = Field(
        None,
        title="Millimetres per pixel",
        description="The scale, for a camera that looks straight down. Without any scale, sizes "
        "are in pixels.",
    )
    line: tuple[Coordinate, ...] | None = Field(
        None,
        min_length=4,
        max_length=4,
        title="Line",
        description="The scale from a known length among the lumps: x and y of both its ends.",
    )
    line_mm: Length | None = Field(
        None, title="Length of the line", description="The line's true length in millimetres."
    )
    corners: tuple[Coordinate, ...] | None = Field(
        None,
        min_length=8,
        max_length=8,
        title="Four points",
        description="The scale for a tilted camera: x and y of the corners of a known rectangle "
        "that lies level with the lumps, in order around it.",
    )
    corners_mm: tuple[Length, ...] | None = Field(
        None,
        min_length=2,
        max_length=2,
        title="Sides of the rectangle",
        description="In millimetres: from the first corner to the second, and from the second to "
        "the third.",
    )
    region: tuple[Coordinate, ...] | None = Field(
        None,
        min_length=6,
        max_length=400,
        title="Region of interest",
        description="x and y of a polygon's corners. What lies outside it is not sized.",
    )
    photo_size: tuple[Side, ...] | None = Field(
        None,
        min_length=2,
        max_length=2,
        title="Photo size",
        description="Width and height of the photo on which scale and region were set. They are "
        "then fitted to larger and smaller copies.",
    )
    oversize: Length | None = Field(
        None,
        title="Oversize limit",
        description="A longer lump is flagged. By default the top grade's limit, or 300 mm. "
        "Without a scale it is in pixels, and has no default.",
    )
    grades: tuple[Length, ...] | None = Field(
        None,
        min_length=4,
        max_length=4,
        title="Grade limits",
        description="Four rising lengths between the five grades. By default an eighth, a quarter, "
        "half and all of the oversize limit.",
    )
    series: Series = Field(
        "iso",
        title="Sieve series",
        description="The sizes at which the passing curve is read.",
        json_schema_extra={"labels": {**SERIES_LABELS}},
    )
    sieves: tuple[Length, ...] | None = Field(
        None,
        min_length=1,
        max_length=50,
        title="Your own sieves",
        description="Rising sizes, in place of a series.",
    )
    weighting: Weighting = Field(
        "area",
        title="Weighting",
        description="What a lump counts for in the passing curve. On a heap, area is closest to a "
        "sieved mass; for lumps that lie apart in one layer, volume is.",
        json_schema_extra={"labels": {"area": "Area", "volume": "Volume", "count": "Count"}},
    )

    @property
    def unit(self) -> Unit:
        return "mm" if self.mm_per_px or self.line or self.corners else "px"

    @property
    def grade_limits(self) -> tuple[float, ...]:
        top = self.oversize or _USUAL_TOP[self.unit]
        return self.grades or (top / 8, top / 4, top / 2, top)

    @property
    def oversize_limit(self) -> float | None:
        has_meaning = self.grades or self.unit == "mm"
        return self.oversize or (self.grade_limits[-1] if has_meaning else None)

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if sum(map(bool, (self.mm_per_px, self.line, self.corners))) > 1:
            raise ValueError("Give one scale: “mm_per_px”, “line” or “corners”.")
        for name in ("line", "corners"):
            if bool(getattr(self, name)) != bool(getattr(self, f"{name}_mm")):
                raise ValueError(f"“{name}” and “{name}_mm” go together. Give both.")
        points = _points(self.line or self.corners or ())
        if points and min(map(abs, sides_of(points))) < _SHORTEST_SPAN:
            raise ValueError("The scale's points lie too close together. Mark something longer.")
        if self.corners and not is_convex(points):
            raise ValueError("The four points show no rectangle. Give them in order around it.")
        return self

    @model_validator(mode="after")
    def _check_lists(self) -> Self:
        if len(self.region or ()) % 2:
            raise ValueError("Each corner of the “region” needs an x and a y.")
        for name in ("grades", "sieves"):
            if any(lower >= upper for lower, upper in pairwise(getattr(self, name) or ())):
                raise ValueError(f"Give the {name} from the smallest to the largest, each once.")
        return self


def _points(flat: tuple[float, ...]) -> list[complex]:
    """From x, y, x, y."""
    return list(map(complex, flat[::2], flat[1::2]))


class FragmentsSettings(Sizing):
    method: Method = Field(
        "auto",
        title="Method",
        description="How lumps are found.",
        json_schema_extra={"labels": {str(name): label for name, label in METHOD_LABELS.items()}},
    )
    model: Path | None = Field(
        None,
        title="Trained model",
        description="Find the lumps with this network, which is far quicker than SAM.",
    )
    labels: Path | None = Field(
        None,
        title="Corrected outlines",
        description="Labels in any format that Facetry reads, such as an earlier instances.json. "
        "The photos that they cover are sized by them.",
    )
    rate: Rate = Field(
        1,
        title="Frames a second",
        description="How often a video is sampled. At best, each lump is in one frame only.",
    )
    report: bool = Field(
        False, title="Report", description="Also write report.pdf and report.xlsx."
    )

    @property
    def wants_gpu(self) -> bool:
        return self.method != "otsu"

    @property
    def sizing(self) -> Sizing:
        return Sizing(**self.model_dump(include=set(Sizing.model_fields)))


FRAGMENTS = Job(
    name="fragments",
    title="Size the fragments",
    summary="Outline and size each lump in photos or a video, and flag those that are oversize.",
    settings=FragmentsSettings,
    input_kind="photos",
    output_kind="instances",
    run="pipelines.fragments.run:run",
    is_slow=True,
    scoring="pipelines.reporting.schemes:FRAGMENTS",
    trainers=TRAINERS,
    prefers_model=True,
)
