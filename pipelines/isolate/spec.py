"""The isolation job's declaration. Keep it light: `facetry --help` imports it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from pipelines.capture.choice import CaptureChoice
from pipelines.core.job import Job
from pipelines.isolate.maskrcnn_onecut.spec import MASKRCNN_ONECUT

Spot = Annotated[list[float], Field(min_length=3, max_length=3)]
BaseChoice = Literal["auto", "with", "without"]

NOT_MENDABLE = "Only a result of the automatic method can be mended. Correct its labels instead."

_MOST_SPOTS = 200
_HINTS = ("masks", "base", "subject", "keep", "remove")
_NOT_TOGETHER = {"labels": ("model", *_HINTS), "model": ("refine_masks", *_HINTS)}


class IsolateSettings(CaptureChoice):
    method: Literal["auto", "maskrcnn-onecut"] = Field(
        "auto",
        title="Method",
        description="The automatic method needs no training and no clicks. The published one, "
        "maskrcnn-onecut, needs a model, and is taken where one is given.",
        json_schema_extra={"follows_model": True},
    )
    model: Path | None = Field(
        None,
        title="Trained model",
        description="Isolate by Mask R-CNN and One Cut with this model, in place of the automatic "
        "method.",
    )
    guards: bool = Field(
        False,
        title="Guard a trained model's masks",
        description="Average the network over four flips of each photo, and keep One Cut within "
        "the object's box. The published method does neither.",
        json_schema_extra={"needs_model": True},
    )
    labels: Path | None = Field(
        None,
        title="Your own labels",
        description="Make the result from these labels of the faces or points. Every class is "
        "object, and what is unsure takes the label nearest to it.",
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

    @property
    def wants_gpu(self) -> bool:
        return self.refine_masks or not (self.masks or self.labels)

    @model_validator(mode="before")
    @classmethod
    def _take_the_method_of_the_model(cls, values: Any) -> Any:
        has_model = isinstance(values, dict) and values.get("model")
        return {"method": MASKRCNN_ONECUT.method} | values if has_model else values

    @model_validator(mode="after")
    def _refuse_what_would_be_ignored(self) -> Self:
        if self.method != "auto" and not self.model:
            raise ValueError(f"The method {self.method} needs a model. Train one, and give it.")
        for source, apart in _NOT_TOGETHER.items():
            if getattr(self, source) and (idle := self._changed(apart)):
                raise ValueError(f"“{idle[0]}” cannot be used with “{source}”. Leave one out.")
        if self.method == "auto" and self.model:
            raise ValueError("The automatic method takes no model. Leave one of the two out.")
        return self

    def _changed(self, names: Iterable[str]) -> list[str]:
        """Those of `names` that do not have their default."""
        fields = type(self).model_fields
        return [name for name in names if getattr(self, name) != fields[name].default]


ISOLATE = Job(
    name="isolate",
    title="Isolate the object",
    summary="Cut the background off a capture's mesh or point cloud.",
    settings=IsolateSettings,
    input_kind="capture",
    output_kind="surface_labels",
    run="pipelines.isolate.run:run",
    parent="isolate",
    trainers=(MASKRCNN_ONECUT,),
    scoring="pipelines.reporting.schemes:ISOLATION",
)
