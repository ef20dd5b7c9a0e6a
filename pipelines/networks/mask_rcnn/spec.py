"""Mask R-CNN's settings. The defaults are those published for isolating relics."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pipelines.core.job import TrainingSettings

_COCO_WIDTH = 256


class MaskRcnnTraining(TrainingSettings):
    backbone: Literal["coco", "resnet50.a1_in1k", "resnet18.a1_in1k", "mobilenetv2_100.ra_in1k"] = (
        Field(
            "coco",
            title="Pretrained weights",
            description="COCO's weights have trained heads too. The others are ImageNet backbones.",
            json_schema_extra={
                "labels": {
                    "coco": "ResNet-50, trained on COCO",
                    "resnet50.a1_in1k": "ResNet-50",
                    "resnet18.a1_in1k": "ResNet-18",
                    "mobilenetv2_100.ra_in1k": "MobileNetV2",
                }
            },
        )
    )
    optimiser: Literal["sgd", "adamw"] = Field(
        "sgd",
        title="Optimiser",
        description="Heads that start at random learn faster by AdamW.",
        json_schema_extra={"labels": {"sgd": "SGD with momentum", "adamw": "AdamW"}},
    )
    learning_rate: float = Field(
        0.001,
        gt=0,
        le=1,
        title="Learning rate",
        description="With AdamW, the backbone gets a fifth of it.",
    )
    anneal: bool = Field(
        False,
        title="Anneal the learning rate",
        description="Warm it up, and let it fall to nothing by the end. Better on a short budget.",
    )
    vary_looks: bool = Field(
        False,
        title="Vary colours and textures",
        description="Beside scaling, flips and mirrors. Better where the objects are few.",
    )
    head_width: int = Field(
        _COCO_WIDTH,
        ge=8,
        le=512,
        multiple_of=8,
        title="Head width",
        description="The channels of the feature pyramid and the heads.",
    )
    mask_size: int = Field(
        28,
        ge=14,
        le=112,
        multiple_of=2,
        title="Mask size",
        description="The side, in cells, of the mask that is predicted in each box.",
    )
    smallest_anchor: float = Field(
        0.075,
        ge=0.01,
        le=0.2,
        title="Smallest anchor",
        description="About the size of the smallest things to find, as a share of the photo.",
    )
    regions: int = Field(
        512,
        ge=8,
        le=1024,
        title="Regions",
        description="The boxes in a photo that train the heads.",
    )
    masked_regions: int = Field(
        128,
        ge=1,
        le=256,
        title="Masked regions",
        description="The most of those boxes that train the mask head, which is the slow one.",
    )

    @model_validator(mode="after")
    def _fits_the_coco_weights(self) -> Self:
        if self.backbone == "coco" and self.head_width != _COCO_WIDTH:
            raise ValueError(
                f"The COCO weights need a head width of {_COCO_WIDTH}. Start from another backbone."
            )
        return self


# A network that learns on a CPU, for many things in a photo.
SMALL = {
    "backbone": "mobilenetv2_100.ra_in1k",
    "picture_size": 384,
    "head_width": 48,
    "regions": 128,
    "masked_regions": 12,
    "optimiser": "adamw",
    "learning_rate": 0.0012,
    "anneal": True,
    "vary_looks": True,
}
