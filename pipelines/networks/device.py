"""Where networks run, and at what precision."""

import os

import torch

from pipelines.core.errors import InputError


def choose_device() -> torch.device:
    """The device that FACETRY_DEVICE names, else a GPU where there is one."""
    named = os.environ.get("FACETRY_DEVICE")
    if not named:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.empty(1, device=named).device
    # A build of torch without the device's backend fails on an assertion.
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"FACETRY_DEVICE is {named!r}, which this computer cannot use.",
            mend="Set it to cpu, cuda, cuda:1 or mps, or leave it unset.",
        ) from error


def choose_precision(device: torch.device) -> torch.dtype:
    """Half precision on a GPU. Most CPUs only emulate it, which is slower than float32."""
    return torch.float32 if device.type == "cpu" else torch.float16


def describe_device() -> str:
    """For an operator: what networks would run on, or why they cannot."""
    try:
        device = choose_device()
    except InputError as error:
        return str(error)
    if device.type != "cuda":
        return device.type.upper()
    card = torch.cuda.get_device_properties(device)
    return f"{card.name}, {card.total_memory / 2**30:.0f} GB ({device})"


if __name__ == "__main__":
    print(describe_device())
