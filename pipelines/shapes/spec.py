"""The part search's declaration. Keep it light: `facetry --help` imports it."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from pipelines.core.job import Job, Settings

Method = Literal["auto", "moments-hmm", "hu-eccentricity-hmm", "moments-euclidean"]
METHOD_LABELS = {
    "auto": "Default",
    "moments-hmm": "Published (moments-hmm)",
    "hu-eccentricity-hmm": "Published comparison (hu-eccentricity-hmm)",
    "moments-euclidean": "Published comparison (moments-euclidean)",
}


class SearchSettings(Settings):
    """Which of the ranked parts are listed."""

    top: int = Field(
        10, ge=1, le=200_000, title="Matches", description="How many to list for each query."
    )
    size_within: float | None = Field(
        None,
        gt=0,
        title="Same size within, %",
        description="List only parts whose three sides are each within this many percent of the "
        "query's.",
    )
    min_size: float | None = Field(
        None,
        ge=0,
        title="Shortest, in mm",
        description="List only parts whose longest side is at least this many millimetres.",
    )
    max_size: float | None = Field(
        None,
        gt=0,
        title="Longest, in mm",
        description="List only parts whose longest side is at most this many millimetres.",
    )

    @model_validator(mode="after")
    def _keep_sizes_in_order(self) -> Self:
        if self.min_size and self.max_size and self.min_size > self.max_size:
            raise ValueError("The least size is above the greatest. Swap them.")
        return self


class ShapesSettings(SearchSettings):
    queries: Path = Field(
        title="Queries", description="The part to look for, or a folder of such parts."
    )
    method: Method = Field(
        "auto",
        title="Method",
        description="The default looks at several views and at the geometry. The published method "
        "and its two comparisons look at the outline of one view.",
        json_schema_extra={"labels": dict(METHOD_LABELS)},
    )
    index: Path | None = Field(
        None,
        title="Index",
        description="A file in which to keep what was worked out for each part, so that later "
        "searches encode only new ones. It is made if it is not there.",
    )
    classes: Path | None = Field(
        None,
        title="Classes",
        description="A JSON object that gives parts of the library, by path, another class than "
        "their folder's, or null for none.",
    )
    restarts: int = Field(
        5,
        ge=1,
        le=100,
        title="Restarts",
        description="How often each class's HMM is trained from other random parameters.",
    )
    seed: int = Field(0, ge=0, lt=2**32, title="Seed", description="Decides those parameters.")


SHAPES = Job(
    name="shapes",
    title="Find similar parts",
    summary="Classify parts, and find those in a library that are most like them.",
    settings=ShapesSettings,
    input_kind="library",
    output_kind="matches",
    run="pipelines.shapes.run:run",
    is_slow=True,
    positional=("queries",),
    scoring="pipelines.reporting.schemes:SHAPES",
)
