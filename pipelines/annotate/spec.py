"""The spreading job's declaration. Keep it light: `facetry --help` imports it."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from pipelines.capture.choice import CaptureChoice
from pipelines.core.job import Job


class SpreadSettings(CaptureChoice):
    labels: Path = Field(
        title="Labels",
        description="Labels for some photos, for the surface, or for both, in any format that "
        "Facetry reads.",
    )
    classes: Path | None = Field(
        None,
        title="Class list",
        description="The classes' names, one on each line, where none lies with the labels.",
    )
    refine_masks: bool = Field(
        True,
        title="Refine the photo masks",
        description="Trace the outlines in every photo, which takes a second or so for each. "
        "Otherwise they are drawn from the model, holes and all.",
    )
    format: Literal["indexed", "binary", "facetry"] = Field(
        "indexed",
        title="Format",
        description="How the labels are written. By default, as PNG masks of class numbers.",
    )

    @property
    def wants_gpu(self) -> bool:
        return self.refine_masks


SPREAD = Job(
    name="spread",
    title="Spread to all views",
    summary="Carry labels from some photos, or from the surface, to every other photo.",
    settings=SpreadSettings,
    input_kind="capture",
    output_kind="files",
    run="pipelines.annotate.run:run",
    is_slow=True,
)
