"""How the published method is trained. The defaults are the paper's."""

from pipelines.core.job import Trainer
from pipelines.networks.mask_rcnn.spec import SMALL, MaskRcnnTraining

MASKRCNN_ONECUT = Trainer(
    method="maskrcnn-onecut",
    title="Mask R-CNN + One Cut",
    settings=MaskRcnnTraining,
    recipe="pipelines.isolate.maskrcnn_onecut.recipe:ObjectFinder",
    # One large object in a photo wants few pixels and regions, and a fine mask.
    small=SMALL | {"picture_size": 256, "mask_size": 56, "regions": 64, "masked_regions": 3},
)
