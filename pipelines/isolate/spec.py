"""The isolation job's declaration. Keep it light: `facetry --help` imports it."""

from typing import Literal

from pydantic import Field

from pipelines.capture.choice import CaptureChoice
from pipelines.core.job import Job


class IsolateSettings(CaptureChoice):
    method: Literal["auto"] = Field(
        "auto", title="Method", description="auto needs no training and no prompt."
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
)
