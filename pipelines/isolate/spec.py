"""The isolation job's declaration. Keep it light: `facetry --help` imports it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from pipelines.capture.choice import CaptureChoice
from pipelines.core.job import Job

Spot = Annotated[list[float], Field(min_length=3, max_length=3)]
BaseChoice = Literal["auto", "with", "without"]

_MOST_SPOTS = 200


class IsolateSettings(CaptureChoice):
    method: Literal["auto"] = Field(
        "auto",
        title="Method",
        description="The automatic method needs no training and no clicks.",
        json_schema_extra={"labels": {"auto": "Automatic"}},
    )
    refine_masks: bool = Field(
        False,
        title="Refine the photo masks",
        description="Trace the object's outline in every photo, where otherwise it is drawn from "
        "the model. Better where the model has holes; takes a second or two for each photo.",
    )
    masks: Path | None = Field(
        None,
        title="Your own masks",
        description="A folder of masks that you already have, for some or all photos, named after "
        "them. White is the object.",
    )
    base: BaseChoice = Field(
        "auto",
        title="Base",
        description="Whether the block or stand right under the object is kept. Left to decide, "
        "Facetry keeps a base that looks like part of the object, and removes plinths and mounts.",
        json_schema_extra={
            "labels": {
                "auto": "Let Facetry decide",
                "with": "With its base",
                "without": "Without its base",
            }
        },
    )
    subject: Spot | None = Field(
        None,
        title="The object is this one",
        description="A spot on the object, as X Y Z in the model's coordinates, for when "
        "something else was taken for it.",
    )
    keep: list[Spot] = Field(
        [],
        max_length=_MOST_SPOTS,
        title="Keep this",
        description="Spots on pieces that belong to the object, as X Y Z in the model's "
        "coordinates. Each keeps the whole piece under it.",
    )
    remove: list[Spot] = Field(
        [],
        max_length=_MOST_SPOTS,
        title="Remove this",
        description="Spots on pieces that are not part of the object, as X Y Z in the model's "
        "coordinates. Each removes the whole piece under it.",
    )


ISOLATE = Job(
    name="isolate",
    title="Isolate the object",
    summary="Cut the background off a capture's mesh or point cloud.",
    settings=IsolateSettings,
    input_kind="capture",
    output_kind="surface_labels",
    run="pipelines.isolate.run:run",
    parent="isolate",
    scoring="pipelines.reporting.schemes:ISOLATION",
)
