"""Labels and their revisions, as the API takes and gives them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from ninja import Field, Schema

from pipelines.core.errors import InputError
from webapp.annotations.models import LabelState
from webapp.projects.api import Body

if TYPE_CHECKING:
    from pipelines.files.labels import Runs

Id = Annotated[int, Field(ge=1, lt=2**63)]
Coordinate = Annotated[float, Field(allow_inf_nan=False)]
Spot = Annotated[list[Coordinate], Field(min_length=2, max_length=3)]


class LabelRuns(Body):
    """Labels as runs of one class and instance: a photo's row by row as it is stored, whatever
    its EXIF rotation; a surface's in the file order of its faces or points."""

    shape: list[int] = Field(description="[height, width], or [faces or points].", max_length=2)
    lengths: list[Annotated[int, Field(ge=1, lt=2**32)]]
    classes: list[Annotated[int, Field(ge=0, le=255)]] = Field(
        description="The project's class values. 0 is background, and 255 is unsure."
    )
    instances: list[Annotated[int, Field(ge=0, lt=2**16)]] | None = Field(
        None, description="0 is no instance. An instance has one class."
    )

    @staticmethod
    def plain(runs: "Runs") -> dict[str, Any]:
        instances = None if runs.instances is None else runs.instances.tolist()
        arrays = {"lengths": runs.lengths.tolist(), "classes": runs.classes.tolist()}
        return {"shape": list(runs.shape), **arrays, "instances": instances}

    def to_runs(self) -> "Runs":
        from pipelines.files.labels import Runs

        try:
            return Runs.joined(tuple(self.shape), self.lengths, self.classes, self.instances)
        except ValueError as error:
            raise InputError(str(error)) from error


class RevisionOut(Schema):
    id: int
    item_id: int
    parent_id: int | None
    author: str = Field(alias="author.username")
    created: datetime
    classes: dict[str, str] = Field(description="Value -> name of the classes in it, at the time.")
    source_run_id: int | None = Field(description="The run whose proposal it began as.")
    assisted: bool = Field(description="Whether SAM drew any of it.")
    state: LabelState
    reviewer: str | None = Field(None, alias="reviewer.username")
    reviewed: datetime | None
    is_truth: bool
