"""Monocular depth, through transformers."""

import os
from pathlib import Path

import torch
from transformers import AutoImageProcessor, AutoModelForDepthEstimation

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import file_sha256
from pipelines.measure.depth.maps import DepthMap
from pipelines.measure.spec import DepthModel
from pipelines.measure.upright import Upright
from pipelines.networks.device import choose_device
from pipelines.networks.weights import find_weights

NAMES: dict[DepthModel, str] = {
    "depth-anything": "depth-anything/Depth-Anything-V2-Small-hf",
    "midas": "Intel/dpt-hybrid-midas",
}
_FILES = "config.json, preprocessor_config.json and model.safetensors"
# An assumption: no such network's error has been measured here.
_NETWORK_ERROR = 0.03


def estimate_depth(
    photo: Upright, model: DepthModel, folder: Path | None, progress: Progress
) -> DepthMap:
    name = folder.name if folder else NAMES[model]
    if not folder and os.environ.get("FACETRY_WEIGHTS"):
        folder = find_weights(name, progress).folder
    with progress.stage("Loading the depth network"):
        processor, network = _load(name, folder)
    with progress.stage("Estimating depth"), torch.inference_mode():
        pixels = processor(images=photo.picture.copy(), return_tensors="pt")["pixel_values"]
        values = network(pixel_values=pixels.to(network.device)).predicted_depth[0]
    is_metric = getattr(network.config, "depth_estimation_type", None) == "metric"
    revision = (
        f"sha256:{file_sha256(min(folder.glob('*.safetensors')))}"
        if folder
        else str(getattr(network.config, "_commit_hash", ""))
    )
    return DepthMap(values.float().cpu().numpy(), not is_metric, _NETWORK_ERROR, {name: revision})


def _load(name: str, folder: Path | None) -> tuple:
    # A user's folder is only ever read as safetensors and settings, never as a pickle or as code.
    options = {"trust_remote_code": False, "local_files_only": bool(folder)}
    source = str(folder.resolve()) if folder else name
    try:
        processor = AutoImageProcessor.from_pretrained(source, **options)
        network, report = AutoModelForDepthEstimation.from_pretrained(
            source, use_safetensors=bool(folder) or None, output_loading_info=True, **options
        )
    except Exception as error:  # Each library that it passes through has errors of its own.
        raise _unloadable(name, folder, type(error).__name__) from error
    # transformers would fill a backbone's missing head with random numbers.
    if any(key.startswith("head.") for key in report["missing_keys"]):
        raise _unloadable(name, folder, "weights are missing")
    return processor, network.to(choose_device()).eval()


def _unloadable(name: str, folder: Path | None, detail: str) -> InputError:
    if folder:
        cause = f"This is not a depth network that can be loaded ({detail})."
        return InputError(cause, file=folder, mend=f"Give a folder with its {_FILES}.")
    return InputError(
        f"The depth network could not be downloaded ({detail}).",
        mend=f"Connect to the internet once, or put {_FILES} of https://huggingface.co/{name} in "
        "a folder for --depth-weights, or give a depth map with --depth.",
    )
