"""The part labelling job's declaration. Keep it light: `facetry --help` imports it."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from pipelines.capture.choice import CaptureChoice
from pipelines.core.job import Job
from pipelines.parts.deeplab.spec import DEEPLAB


class PartsSettings(CaptureChoice):
    masks: Path | None = Field(
        None,
        title="Labelled photos",
        description="Labels for some or all photos, in any format that Facetry reads. Four photos "
        "from different sides are usually enough.",
    )
    classes: Path | None = Field(
        None,
        title="Class list",
        description="The masks' classes, one name on each line, with the background first.",
    )
    model: Path | None = Field(
        None,
        title="Trained model",
        description="Have this network label every photo, in place of your own labels.",
    )
    method: Literal["auto", "deeplab-crf"] = Field(
        "auto",
        title="Method",
        description="How the photos' labels reach the 3D model. The default allows for what hides "
        "what; the published method does not.",
        json_schema_extra={"labels": {"auto": "Default", "deeplab-crf": "Published (deeplab-crf)"}},
    )

    @property
    def wants_gpu(self) -> bool:
        return bool(self.model)

    @model_validator(mode="after")
    def _take_one_source(self) -> Self:
        if not (self.masks or self.model):
            raise ValueError("Give “masks” for some photos, or a trained “model”.")
        if self.model and (self.masks or self.classes):
            raise ValueError("A “model” brings its own classes and masks. Give one or the other.")
        return self


PARTS = Job(
    name="parts",
    title="Label the parts",
    summary="Label every point or face of a capture, from a few labelled photos or a network.",
    settings=PartsSettings,
    input_kind="capture",
    output_kind="surface_labels",
    run="pipelines.parts.run:run",
    scoring="pipelines.reporting.schemes:PARTS",
    trainers=(DEEPLAB,),
)
