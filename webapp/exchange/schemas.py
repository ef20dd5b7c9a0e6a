"""What is asked of an import or an export, and what an import reports."""

from ninja import Field

from pipelines.exchange.offered import FormatName, Frame
from webapp.exchange.models import Stage
from webapp.projects.api import Body


class ImportOptions(Body):
    frame: Frame | None = Field(
        None,
        description="How the labels lie on photos with an EXIF rotation. By default, as is usual "
        "for their format.",
    )
    replace: bool = Field(
        False,
        description="Also follow labels that people made or approved here. Theirs stay in the "
        "history, and work saved after this request is never followed.",
    )
    keep_blank: bool = Field(
        False,
        description="Count photos with nothing marked as empty. COCO, YOLO and CVAT's masks list "
        "photos that nobody has labelled yet in just the same way.",
    )


class ImportSummary(Body):
    """Photos and models go by their names in the capture."""

    format: str
    frame: Frame | None = Field(description="Null where no photo has an EXIF rotation.")
    imported: list[str] = []
    unchanged: list[str] = Field([], description="Their ground truth was the same already.")
    kept: list[str] = Field([], description="People have worked on these; see `replace`.")
    blank: list[str] = Field([], description="Nothing is marked in these; see `keep_blank`.")
    failed: list[str] = Field([], description="Why each could not be imported.")
    unmatched: list[str] = Field([], description="Labels that are named after no photo.")
    unlabelled: list[str] = Field([], description="Photos that the files say nothing of.")
    matched_classes: list[str] = []
    added_classes: list[str] = []
    notes: list[str] = []


class ExportOptions(Body):
    capture: int | None = Field(None, description="Without one, a folder for each capture.")
    format: FormatName = "indexed"
    labels: Stage = Stage.APPROVED
    with_photos: bool = Field(False, description="Add the labelled photos.")
