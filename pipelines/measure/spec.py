"""The measuring job's declaration. Keep it light: `facetry --help` imports it."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from pipelines.core.job import Job, Settings, Trainer
from pipelines.networks.mask_rcnn.spec import SMALL, MaskRcnnTraining

Method = Literal["auto", "depth-reference"]
DepthModel = Literal["depth-anything", "midas"]


class DepthSettings(Settings):
    depth: Path | None = Field(
        None,
        title="Depth map",
        description="Use this .npy, PNG or TIFF in place of a depth network. It may be of any "
        "size, but has the upright photo's shape.",
    )
    depth_kind: Literal["depth", "inverse"] = Field(
        "depth",
        title="The map holds",
        description="Depth along the camera's axis, or relative inverse depth, in which near "
        "things are bright, as depth networks give it.",
        json_schema_extra={"labels": {"depth": "Depth", "inverse": "Inverse depth"}},
    )
    depth_model: DepthModel = Field(
        "depth-anything",
        title="Depth network",
        description="It is downloaded on first use.",
        json_schema_extra={
            "labels": {"depth-anything": "Depth Anything V2 Small", "midas": "MiDaS"}
        },
    )
    depth_weights: Path | None = Field(
        None,
        title="Depth network's folder",
        description="Load the network from this folder, as transformers saves it.",
    )
    depth_error: float | None = Field(
        None,
        gt=0,
        le=1,
        title="Error of depth",
        description="The standard deviation of a point's depth, as a share of it, for the "
        "intervals. By default 0.005 for a depth map and 0.03 for a network.",
    )
    window: int = Field(
        3,
        ge=0,
        le=50,
        title="Window radius",
        description="An end point is the mean over this many pixels to each side.",
    )
    z_limit: float = Field(
        2,
        ge=1,
        le=100,
        title="Z-score limit",
        description="Pixels of the window beyond it are left out, with their mirror images.",
    )
    k: float | None = Field(
        None,
        ge=1e-12,
        le=1e12,
        title="Factor k",
        description="Reuse this k, from another photo by the same camera, in place of a "
        "reference. With 1, the depth is taken as metres.",
    )


class MeasureSettings(DepthSettings):
    spec: Path = Field(
        title="Spec",
        description="A JSON file with what is known, and the segments to measure.",
    )
    photo: Path | None = Field(
        None, title="Photo", description="Which photo of a folder, where it holds several."
    )
    method: Method = Field(
        "auto",
        title="Method",
        description="The default works from the wall's geometry; the published method from "
        "estimated depth, and is taken when a depth map is given.",
        json_schema_extra={
            "labels": {"auto": "Default", "depth-reference": "Published (depth-reference)"}
        },
    )
    model: Path | None = Field(
        None,
        title="Trained model",
        description="Have this network find the references that the spec names with “find”.",
    )

    @property
    def uses_depth(self) -> bool:
        return self.method == "depth-reference" or bool(self.depth or self.depth_weights)

    @model_validator(mode="after")
    def _take_one_depth(self) -> Self:
        if self.depth and self.depth_weights:
            raise ValueError("Give a “depth” map or “depth_weights”, not both.")
        if self.k and not self.uses_depth:
            raise ValueError("“k” belongs to the method depth-reference. Choose that method.")
        return self


REFERENCE_FINDER = Trainer(
    method="reference-finder",
    title="Mask R-CNN that finds references",
    settings=MaskRcnnTraining,
    recipe="pipelines.networks.mask_rcnn.recipe:InstanceFinder",
    small=SMALL | {"smallest_anchor": 0.03},
)

MEASURE = Job(
    name="measure",
    title="Measure",
    summary="Measure real lengths in one photo, from something in it whose size is known.",
    settings=MeasureSettings,
    input_kind="photo",
    output_kind="lengths",
    run="pipelines.measure.run:run",
    scoring="pipelines.reporting.schemes:MEASURE",
    trainers=(REFERENCE_FINDER,),
)
