"""What is known about a photo and what is wanted from it: the file that `--spec` names.

Points are pixels of the photo as people see it, after EXIF rotation. Keep this module light.
"""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from pipelines.core.arithmetic import is_convex
from pipelines.core.errors import InputError
from pipelines.core.units import Unit, parse_length
from pipelines.files.faults import reading

WALL = "wall"
MOST_MARKS, MOST_POINTS, MOST_REFERENCES, MOST_PLANES, MOST_LINES = 1000, 200, 20, 8, 20
_MOST_BYTES = 16 << 20
_SHORTEST_PIXELS = 3
LENGTHS = ("length", "width", "height", "marker", "tolerance", "relief")

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate]
Line = tuple[Point, Point]
Length = Annotated[float, Field(ge=1e-6, le=1e9)]
Name = Annotated[str, Field(min_length=1, max_length=120, pattern=r"^[^\x00-\x1f]*$")]
Parallels = Annotated[list[Line], Field(min_length=2, max_length=MOST_LINES)]


class _Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Reference(_Part):
    """Two points with a length, or four with a width and a height. `marker` and `find` have the
    points looked for."""

    name: Name | None = None
    points: list[Point] = Field([], max_length=4)
    length: Length | None = None
    width: Length | None = Field(None, description="From the first corner to the second.")
    height: Length | None = None
    marker: Length | None = Field(None, description="The side of an ArUco marker's black square.")
    id: int | None = Field(None, description="Which marker, where not all are meant.")
    find: Name | None = Field(None, description="A class of the trained model.")
    tolerance: Length | None = Field(None, description="How far the stated size may be off.")
    plane: Name = WALL

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        sizes = {name for name in ("length", "width", "height", "marker") if getattr(self, name)}
        corners = 0 if self.find else 2 * len(sizes)
        is_marker = sizes == {"marker"} and not self.find and len(self.points) in (0, 4)
        is_shape = sizes in ({"length"}, {"width", "height"}) and len(self.points) == corners
        if not (is_marker or is_shape):
            raise ValueError(
                "Give two points and a “length”, four corners with a “width” and a “height”, or a "
                "“marker”"
            )
        if len(self.points) == 2 and math.dist(*self.points) < _SHORTEST_PIXELS:
            raise ValueError("The ends of a known length lie too close together")
        if len(self.points) == 4 and not is_convex([complex(*point) for point in self.points]):
            raise ValueError("These corners show no rectangle. Give them in order around it")
        return self

    @property
    def sides(self) -> tuple[float, ...]:
        """The length alone, or the width and the height."""
        sizes = (self.length, self.width or self.marker, self.height or self.marker)
        return tuple(size for size in sizes if size)


class Segment(_Part):
    """With more than two points, a polyline."""

    name: Name
    points: list[Point] = Field(min_length=2, max_length=MOST_POINTS)
    plane: Name = WALL

    is_area: ClassVar[bool] = False


class Area(Segment):
    points: list[Point] = Field(min_length=3, max_length=MOST_POINTS)

    is_area: ClassVar[bool] = True


class Adjoining(_Part):
    """Another wall, or the ground, which meets an earlier plane along `edge`."""

    name: Name
    kind: Literal["wall", "ground"] = "wall"
    edge: Line
    joins: Name = WALL


class Markup(_Part):
    unit: Unit = "m"
    focal_px: float | None = Field(None, ge=10, le=1e7)
    focal_35mm: float | None = Field(None, ge=4, le=5000, description="Of the uncropped photo.")
    principal_point: Point | None = None
    cropped: bool | None = Field(None, description="By default this is worked out.")
    references: list[Reference] = Field([], max_length=MOST_REFERENCES)
    parallels: tuple[Parallels, Parallels] | None = Field(
        None, description="Two sets of parallel lines on the wall, in place of the photo's own."
    )
    right_angle: bool = Field(True, description="Whether the two sets are square to each other.")
    planes: list[Adjoining] = Field([], max_length=MOST_PLANES)
    segments: list[Segment] = Field([], max_length=MOST_MARKS)
    areas: list[Area] = Field([], max_length=MOST_MARKS)
    click_px: float = Field(0.6, ge=0.01, le=100, description="A click's standard deviation.")
    relief: Length | None = Field(None, description="How far points may lie off their plane.")

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        known = [WALL]
        for plane in self.planes:
            if plane.joins not in known:
                raise ValueError(f"“{plane.name}” joins “{plane.joins}”, which is no earlier plane")
            known.append(plane.name)
        for names in (known, [mark.name for mark in self.wanted]):
            if twice := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"The name “{twice[0]}” is used twice")
        if strays := [mark.plane for mark in self.marks if mark.plane not in known]:
            raise ValueError(f"There is no plane “{strays[0]}”")
        return self

    @property
    def wanted(self) -> list[Segment]:
        return [*self.segments, *self.areas]

    @property
    def marks(self) -> list[Reference | Segment]:
        return [*self.references, *self.wanted]

    @property
    def titles(self) -> list[str]:
        """How a message names each of `marks`."""
        return [f"“{m.name}”" if m.name else f"reference {n}" for n, m in enumerate(self.marks, 1)]

    @classmethod
    def parse(cls, values: Any) -> Self:
        """From what a user wrote, which may have a lone `reference`, and lengths as text."""
        if not isinstance(values, dict):
            raise InputError("This is not a JSON object.")
        values = dict(values)
        if lone := values.pop("reference", None):
            values["references"] = [lone, *(values.get("references") or [])]
        try:
            unit = cls(unit=values.get("unit", "m")).unit
            if isinstance(references := values.get("references"), list):
                values["references"] = [_with_numbers(each, unit) for each in references]
            return cls.model_validate(_with_numbers(values, unit))
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(f"{place}: {cause_of(error)}" if place else cause_of(error)) from error

    def check_within(self, width: int, height: int) -> None:
        drawn = [mark.points for mark in self.marks] + [list(p.edge) for p in self.planes]
        for x, y in (point for points in drawn for point in points):
            if not (-1 <= x <= width + 1 and -1 <= y <= height + 1):
                raise InputError(
                    f"The point ({x:g}, {y:g}) lies outside the photo, which is {width} pixels "
                    f"wide and {height} high.",
                    mend="Give pixels from the top left corner of the photo as it is shown.",
                )


def read_markup(path: Path) -> Markup:
    with reading(path, "JSON file", _MOST_BYTES):
        try:
            return Markup.parse(json.loads(path.read_bytes()))
        except InputError as error:
            error.mend = error.mend or "Correct it there."
            raise


def width_first(corners: list, width: float, height: float) -> list:
    """A rectangle's corners, which start along a long side, in the order that these sizes need."""
    return [*corners[1:], corners[0]] if width < height else corners


def cause_of(error: ValidationError) -> str:
    return error.errors()[0]["msg"].removeprefix("Value error, ") + "."


def _with_numbers(values: Any, unit: Unit) -> Any:
    if not isinstance(values, dict):
        return values
    return {
        name: parse_length(value, unit) if name in LENGTHS and isinstance(value, str) else value
        for name, value in values.items()
    }
