from datetime import datetime

from ninja import Field, Schema

from pipelines.shapes.spec import Method, SearchSettings
from webapp.datasets.tus import Sha256
from webapp.projects.api import Body
from webapp.shapes.models import Part, Query

MOST_MATCHES = 500


class ShapedOut(Schema):
    id: int
    capture_id: int = Field(alias="dataset_id")
    path: str
    class_name: str = Field(description="Empty for none.")
    shape_id: int | None = Field(description="Names its picture and its mesh, once it is indexed.")
    size: list[float] | None = Field(description="Its box in millimetres, the longest side first.")
    page: str = Field(alias="get_absolute_url")

    @staticmethod
    def resolve_size(record: Part | Query) -> list[float] | None:
        return record.shape.size if record.shape else None


class PartOut(ShapedOut):
    problem: str = Field(description="Why it could not be read.")


class QueryOut(ShapedOut):
    is_confirmed: bool = Field(description="Whether `class_name` is truth. It is empty until then.")
    created: datetime


class DuplicatesOut(PartOut):
    duplicates: list[PartOut]


class PartClassOut(Schema):
    class_name: str
    count: int


class MatchOut(Schema):
    part: PartOut
    score: float = Field(description="1 for the same shape, falling towards 0.")


class FoundOut(Schema):
    class_name: str | None = Field(description="The best guess, even where it is unknown.")
    unknown: bool
    matches: list[MatchOut]


class AskedOut(Schema):
    query_id: int | None = Field(description="For one part.")
    run_id: int | None = Field(description="For several.")
    page: str


class QueriesIn(Body):
    capture: int = Field(description="The library.")
    files: dict[str, Sha256] = Field(
        description="Path -> SHA-256 of uploaded parts. A truth.json confirms their classes."
    )


class ObjectIn(Body):
    capture: int = Field(description="The library.")


class SearchIn(SearchSettings):
    top: int = Field(
        24, ge=1, le=MOST_MATCHES, title="Matches", description="How many parts to list."
    )


class PartClassIn(Body):
    class_name: str = Field(description="Empty for none.")


class RenamingIn(Body):
    old: str
    new: str


class ConfirmationIn(Body):
    class_name: str | None = Field(
        description="Empty for no known class. Null takes the confirmation back."
    )


class ScoringIn(Body):
    method: Method = "auto"
