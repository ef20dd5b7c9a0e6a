"""Sizes as result.json, photos.json and the API state them. Keep this module light."""

import math
from datetime import datetime
from pathlib import PurePath
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter

from pipelines.capture.wording import counted
from pipelines.fragments.spec import Sizing, Unit, Weighting

PHOTOS_FILE = "photos.json"
# From the finest grade to the coarsest. People who are colour-blind can tell them apart.
GRADE_COLOURS = ("#56b4e9", "#009e73", "#f0e442", "#e69f00", "#d6282b")

Rounded = Annotated[float, AfterValidator(lambda value: float(f"{value:.6g}"))]


class Size(BaseModel):
    value: Rounded
    low: Rounded | None = Field(description="Of the 95% interval. Null with fewer than ten lumps.")
    high: Rounded | None


class Fit(BaseModel):
    """The share that passes a size d is 1 - exp(-(d / size) ^ uniformity)."""

    size: Rounded
    uniformity: Rounded
    r_squared: Rounded

    def share(self, diameter: float) -> float:
        # Past a power of e to the fifth everything passes, and a steep law would overflow.
        power = min(self.uniformity * math.log(diameter / self.size), 5)
        return -math.expm1(-math.exp(power))


class Passing(BaseModel):
    sieve: float
    share: Rounded


class Lump(BaseModel):
    box: tuple[int, int, int, int] = Field(description="x, y, width and height, in pixels.")
    length: Rounded
    width: Rounded
    area: Rounded
    diameter: Rounded = Field(description="Of a circle with the same area.")
    grade: int = Field(description="From 1 to 5, by length.")
    cut: bool = Field(description="By the frame or the region, so that it is at least this large.")
    oversize: bool


class Sizes(BaseModel):
    """Of one photo, or of many together. The curve and its sizes are of equivalent diameters."""

    unit: Unit
    weighting: Weighting
    lumps: int
    cut: int
    oversize: int
    oversize_limit: float | None
    grades: list[int] = Field(description="How many lumps are in each of the five.")
    grade_limits: tuple[float, ...]
    d10: Size | None = Field(description="Null without a whole lump.")
    d50: Size | None
    d80: Size | None
    top_size: Size | None = Field(description="The largest lump, even if it is cut.")
    longest: Rounded | None = Field(description="The length of the longest lump.")
    smallest_resolved: Rounded | None = Field(description="The smallest whole lump.")
    unresolved_share: Rounded = Field(description="Of the area: fines, gaps and bare belt.")
    rosin_rammler: Fit | None
    passing: list[Passing]

    @property
    def headlines(self) -> dict[str, Size | None]:
        return {"D10": self.d10, "D50": self.d50, "D80": self.d80, "Top size": self.top_size}

    @property
    def grade_names(self) -> list[str]:
        return grade_names(self.grade_limits, self.unit)

    @property
    def verdict(self) -> str:
        if self.oversize_limit is None:
            return "No oversize limit is set"
        limit = f"longer than {self.oversize_limit:g} {self.unit}"
        subject = {0: "No lump is", 1: "1 lump is"}.get(self.oversize)
        return f"{subject or f'{self.oversize:,} lumps are'} {limit}"

    @property
    def facts(self) -> dict[str, str]:
        facts = {"Lumps": f"{self.lumps:,}, of which {self.cut:,} cut"}
        facts["Unresolved"] = f"{self.unresolved_share:.0%} of the area"
        if self.smallest_resolved:
            facts["Smallest resolved"] = f"{size_text(self.smallest_resolved)} {self.unit}"
        if fit := self.rosin_rammler:
            law = f"Xc {size_text(fit.size)} {self.unit}, n {fit.uniformity:.2f}"
            facts["Rosin-Rammler"] = f"{law}, R² {fit.r_squared:.2f}"
        return facts

    @property
    def basis(self) -> str:
        return (
            f"Sizes are equivalent diameters, weighted by {self.weighting}, with 95% intervals. "
            "The curve is of the whole lumps, corrected for the large ones being cut more often. "
            "Fines are not in it."
        )

    def in_words(self) -> str:
        stated = {name: size.value for name, size in self.headlines.items() if size}
        sizes = "".join(f" {name}: {size_text(v)} {self.unit}." for name, v in stated.items())
        return f"{counted(self.lumps, 'lump')}.{sizes}"

    def columns(self, suffix: str) -> dict[str, float | None]:
        """As one row of a table, without the curve. `suffix` ends the name of each length."""
        fit = self.rosin_rammler
        row: dict[str, float | None] = {"lumps": self.lumps, "cut": self.cut}
        row |= {"oversize": self.oversize}
        row |= {f"grade_{grade}": count for grade, count in enumerate(self.grades, 1)}
        for name in ("d10", "d50", "d80", "top_size"):
            size = getattr(self, name)
            for part, end in (("value", ""), ("low", "_low"), ("high", "_high")):
                row[f"{name}{end}{suffix}"] = size and getattr(size, part)
        return row | {
            f"longest{suffix}": self.longest,
            f"smallest_resolved{suffix}": self.smallest_resolved,
            "unresolved_share": self.unresolved_share,
            f"rosin_rammler_size{suffix}": fit.size if fit else None,
            "rosin_rammler_uniformity": fit.uniformity if fit else None,
        }


def _inside(path: str) -> str:
    """An imported project brings its own records, which must not lead to the server's files."""
    if PurePath(path).anchor or ".." in PurePath(path).parts:
        raise ValueError("This path leads outside the result.")
    return path


class PhotoSizes(BaseModel):
    photo: str
    width: int = Field(description="Of the upright photo, in which boxes and outlines lie.")
    height: int
    taken: datetime | None = Field(description="By the camera's own clock, from EXIF.")
    seconds: float | None = Field(description="For a frame: its time in the video.")
    overlay: Annotated[str, AfterValidator(_inside)] = Field(description="A file of the result.")
    sizes: Sizes
    oversize: list[Lump] = Field(description="The longest first.")


PHOTO_LIST = TypeAdapter(list[PhotoSizes])


def oversize_lumps(photos: list[PhotoSizes]) -> list[tuple[int, int]]:
    """The place of each one's photo, and its own place there. The longest come first."""
    places = [(n, rank) for n, photo in enumerate(photos) for rank in range(len(photo.oversize))]
    return sorted(places, key=lambda place: -photos[place[0]].oversize[place[1]].length)


def grade_names(limits: tuple[float, ...], unit: Unit) -> list[str]:
    return [*(f"to {limit:.5g} {unit}" for limit in limits), f"over {limits[-1]:.5g} {unit}"]


def size_text(value: float) -> str:
    """To three digits, or else to the unit."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value or 1)))}f}"


def scale_text(sizing: Sizing) -> str:
    if sizing.corners_mm:
        return "Scale from a rectangle of {:g} by {:g} mm".format(*sizing.corners_mm)
    if sizing.line_mm:
        return f"Scale from a line of {sizing.line_mm:g} mm"
    return f"{sizing.mm_per_px:g} mm per pixel" if sizing.mm_per_px else "No scale: sizes in pixels"
