"""The methods that find lumps, and how those that learn are trained. Keep it light."""

from typing import Literal

from pipelines.core.job import Trainer
from pipelines.fragments.learnt.spec import REUNET, UNET

Method = Literal["auto", "sam", "unet", "reunet", "sam-grid", "otsu"]
METHOD_LABELS: dict[Method, str] = {
    "auto": "Default (the trained model, or else SAM)",
    "sam": "SAM, with no training",
    "unet": "Trained U-Net",
    "reunet": "Published (reunet)",
    "sam-grid": "Baseline: SAM on a 20 x 20 grid",
    "otsu": "Baseline: two-dimensional Otsu",
}

TRAINERS: tuple[Trainer, ...] = (UNET, REUNET)
