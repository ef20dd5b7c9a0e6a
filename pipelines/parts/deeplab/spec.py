"""How the part network is trained. The paper's own values are in docs/deeplab-crf.md."""

from pydantic import Field

from pipelines.core.job import Trainer, TrainingSettings


class DeeplabTraining(TrainingSettings):
    picture_size: int = Field(
        768,
        ge=32,
        le=4096,
        title="Picture size",
        description="The longer side, in pixels, at which the network sees photos.",
    )
    batch_size: int = Field(8, ge=2, le=256, title="Batch size", description="Crops in a step.")
    crop_size: int = Field(
        128,
        ge=32,
        le=1024,
        multiple_of=16,
        title="Crop size",
        description="The side, in pixels, of the squares that the network learns from and looks "
        "at. Larger ones show more of the object, and suit a GPU.",
    )
    border_share: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Border share",
        description="The share of the crops that are taken where two classes meet.",
    )
    two_looks: bool = Field(
        True,
        title="Two looks",
        description="Look at a photo at three quarters of the picture size, and then at four "
        "thirds of it where the classes are in doubt.",
    )
    decoder_channels: int = Field(
        96,
        ge=8,
        le=512,
        title="Decoder width",
        description="Channels in the pyramid pooling and the decoder.",
    )
    frozen_share: float = Field(
        0.03,
        ge=0,
        le=1,
        title="Frozen share",
        description="The first part of the training, in which the backbone stands still.",
    )
    frozen_learning_rate: float = Field(
        2e-3, gt=0, le=1, title="Learning rate while frozen", description="Adam's."
    )
    learning_rate: float = Field(
        1e-3,
        gt=0,
        le=1,
        title="Learning rate",
        description="Adam's, once the whole network learns. It falls to zero by the end.",
    )


DEEPLAB = Trainer(
    method="deeplab-crf",
    title="DeepLabv3+ on MobileNetV2",
    settings=DeeplabTraining,
    recipe="pipelines.parts.deeplab.recipe:Deeplab",
)
