"""torchvision's Mask R-CNN on a timm backbone, at any size."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import Any

import timm
import torch
from safetensors.torch import load_file
from torch import nn
from torchvision.models.detection import MaskRCNN, MaskRCNN_ResNet50_FPN_Weights
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.mask_rcnn import MaskRCNNHeads, MaskRCNNPredictor
from torchvision.models.detection.roi_heads import fastrcnn_loss, maskrcnn_loss
from torchvision.ops import FeaturePyramidNetwork, MultiScaleRoIAlign
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.networks.mask_rcnn.spec import MaskRcnnTraining
from pipelines.networks.weights import find_weights

# A ResNet-50 with all its heads. Any other backbone is a timm name, and its heads start at random.
COCO = "coco"

_LEVELS = ["0", "1", "2", "3"]
_ANCHOR_SHAPES = (0.5, 1.0, 2.0)
_BOX_CELLS = 7
# These have one output for each of COCO's classes.
_PREDICTORS = ("roi_heads.box_predictor.", "roi_heads.mask_predictor.mask_fcn_logits.")


class Pyramid(nn.Module):
    """Its parts are named as torchvision names them, so that the COCO weights fit."""

    def __init__(self, backbone: str, width: int, norm: Callable[[int], nn.Module] | None) -> None:
        super().__init__()
        name = "resnet50" if backbone == COCO else backbone
        self.body = timm.create_model(name, features_only=True, out_indices=(1, 2, 3, 4))
        levels: Any = self.body.feature_info
        self.fpn = FeaturePyramidNetwork(levels.channels(), width, LastLevelMaxPool(), norm)
        self.out_channels = width
        self._first_stage = levels.module_name(0)

    def forward(self, pictures: torch.Tensor) -> dict[str, torch.Tensor]:
        maps = self.body(pictures.contiguous(memory_format=torch.channels_last))
        return self.fpn(dict(zip(_LEVELS, maps, strict=True)))

    def settled(self) -> list[nn.Module]:
        """What fine-tuning leaves alone: the first stage, and every batch normalisation."""
        modules = dict(self.body.named_modules())
        before = takewhile(lambda name: name != self._first_stage, modules)
        early = [modules[name] for name in before if not any(modules[name].children())]
        norms = [module for module in modules.values() if isinstance(module, nn.BatchNorm2d)]
        return [*early, modules[self._first_stage], *norms]


def build_mask_rcnn(settings: MaskRcnnTraining, classes: int, most: int) -> MaskRCNN:
    """For square pictures, in which it finds up to `most` instances."""
    backbone, side = settings.backbone, settings.picture_size
    width, regions = settings.head_width, settings.regions
    # Each level of the pyramid, and the pooled one above them, has twice the size of the last.
    anchors = [(round(settings.smallest_anchor * side * 2**level) or 1,) for level in range(5)]
    # Heads that start at random learn much faster with normalisation. COCO's have none.
    norm = None if backbone == COCO else partial(nn.GroupNorm, 8)
    return MaskRCNN(
        Pyramid(backbone, width, norm),
        min_size=side,
        max_size=side,
        rpn_anchor_generator=AnchorGenerator(anchors, [_ANCHOR_SHAPES] * len(anchors)),
        rpn_pre_nms_top_n_train=4 * regions,
        rpn_post_nms_top_n_train=4 * regions,
        rpn_pre_nms_top_n_test=2 * regions,
        rpn_post_nms_top_n_test=2 * regions,
        rpn_batch_size_per_image=regions // 2,
        box_head=TwoMLPHead(width * _BOX_CELLS**2, 4 * width),
        box_predictor=FastRCNNPredictor(4 * width, classes),
        box_batch_size_per_image=regions,
        box_detections_per_img=most,
        mask_roi_pool=MultiScaleRoIAlign(_LEVELS, settings.mask_size // 2, sampling_ratio=2),
        mask_head=MaskRCNNHeads(width, [width] * 4, 1, norm),
        mask_predictor=MaskRCNNPredictor(width, width, classes),
    ).to(memory_format=torch.channels_last)


def losses_of(
    network: MaskRCNN, pictures: list[torch.Tensor], targets: list[dict], masked_regions: int
) -> dict[str, torch.Tensor]:
    """The network's own losses, with masks for at most `masked_regions` boxes in each picture.

    A box costs the mask head a hundred times what it costs the box head, which needs many.
    The pictures are at the network's size, and a target's `masks` (S, S) number its boxes from 0.
    """
    batch, _ = network.transform(pictures)
    maps, heads, sizes = network.backbone(batch.tensors), network.roi_heads, batch.image_sizes
    proposals, proposal_losses = network.rpn(batch, maps, targets)
    boxes, matches, labels, offsets = heads.select_training_samples(proposals, targets)
    outputs = heads.box_predictor(heads.box_head(heads.box_roi_pool(maps, boxes, sizes)))
    on_objects = [label.nonzero()[:, 0] for label in labels]
    chosen = [found[torch.randperm(len(found))[:masked_regions]] for found in on_objects]
    boxes, matches = (
        [a[c] for a, c in zip(arrays, chosen, strict=True)] for arrays in (boxes, matches)
    )
    logits = heads.mask_predictor(heads.mask_head(heads.mask_roi_pool(maps, boxes, sizes)))
    pairs = list(zip(targets, matches, strict=True))
    masks = [target["masks"] == match[:, None, None] for target, match in pairs]
    classes = [target["labels"][match] for target, match in pairs]
    in_order = [torch.arange(len(match), device=match.device) for match in matches]
    return {
        "Proposals": sum(proposal_losses.values()),
        "Boxes": sum(fastrcnn_loss(*outputs, labels, offsets)),
        "Masks": maskrcnn_loss(logits, boxes, masks, classes, in_order),
    }


def load_pretrained(network: MaskRCNN, backbone: str, progress: Progress) -> dict[str, str]:
    """Return the weights' name and revision."""
    if backbone == COCO:
        return _load_coco(network, progress)
    weights = find_weights(f"timm/{backbone}", progress)
    tensors, body = load_file(weights.folder / "model.safetensors"), network.backbone.body
    body.load_state_dict({name: tensors[name] for name in body.state_dict()})
    return {weights.name: weights.revision}


def _load_coco(network: MaskRCNN, progress: Progress) -> dict[str, str]:
    weights = MaskRCNN_ResNet50_FPN_Weights.COCO_V1
    try:
        with progress.stage("Getting the COCO weights"):
            tensors = weights.get_state_dict(progress=False, check_hash=True, weights_only=True)
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"The COCO weights could not be downloaded ({type(error).__name__}).",
            mend="Connect to the internet once, or start from another backbone, as --small does.",
        ) from error
    for name in [name for name in tensors if name.startswith(_PREDICTORS)]:
        del tensors[name]
    network.load_state_dict(tensors, strict=False)
    return {"torchvision/maskrcnn_resnet50_fpn": weights.name}
