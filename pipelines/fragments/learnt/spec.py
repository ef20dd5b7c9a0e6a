"""How the lump networks are trained. Keep it light: `facetry --help` imports it."""

from typing import Literal

from pydantic import Field

from pipelines.core.job import Trainer, TrainingSettings


class LumpTraining(TrainingSettings):
    minutes: float = Field(
        20,
        gt=0,
        le=7 * 24 * 60,
        title="Time budget in minutes",
        description="How long to train for, with the checks on the way.",
    )
    picture_size: int = Field(
        4096,
        ge=32,
        le=4096,
        title="Largest picture size",
        description="Photos with a longer side are first reduced to this many pixels.",
    )
    batch_size: int = Field(4, ge=2, le=256, title="Batch size", description="Crops in a step.")
    validation_share: float = Field(
        0.1,
        ge=0,
        le=0.5,
        title="Validation share",
        description="The share of each photo set, from its end, that is held back to score the "
        "model. It is rounded down to whole photos.",
    )
    crop_size: int = Field(
        160,
        ge=64,
        le=1024,
        multiple_of=32,
        title="Crop size",
        description="The side, in pixels, of the squares that the network learns from.",
    )
    zoom: float | None = Field(
        None,
        ge=0.05,
        le=4,
        title="Zoom",
        description="The factor on photos before the network sees them. By default the labels "
        "decide: photos are reduced as far as their small lumps allow.",
    )
    learning_rate: float = Field(
        3e-3,
        gt=0,
        le=1,
        title="Learning rate",
        description="AdamW's. It falls to zero by the end.",
    )


class UnetTraining(LumpTraining):
    backbone: Literal["convnext_atto", "mobilenetv2_100", "mobilenetv3_large_100", "resnet18"] = (
        Field("convnext_atto", title="Backbone", description="The pretrained encoder.")
    )


class ReunetTraining(LumpTraining):
    channels: int = Field(
        16,
        ge=8,
        le=128,
        multiple_of=8,
        title="Width",
        description="Channels in the first layer. Each halving of the picture doubles them.",
    )
    first_stage: float = Field(
        0.7,
        ge=0,
        le=1,
        title="First stage",
        description="The share of the training with the Lovász loss alone. At 1, the "
        "discriminators are not used.",
    )


UNET = Trainer(
    method="unet",
    title="U-Net on a pretrained encoder",
    settings=UnetTraining,
    recipe="pipelines.fragments.learnt.unet:Unet",
)
REUNET = Trainer(
    method="reunet",
    title="ReUnet (published)",
    settings=ReunetTraining,
    recipe="pipelines.fragments.learnt.reunet:Reunet",
)
