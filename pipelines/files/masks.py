"""Photo masks as files: 0 for background and 255 for the object, in the photo's stored frame."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import cv2
import numpy as np
from PIL import Image


def mask_names(photo_names: Iterable[str]) -> dict[str, str]:
    """Photo name -> mask name: `.png` replaces the extension, or is added where stems clash."""
    replaced = {name: str(PurePosixPath(name).with_suffix(".png")) for name in photo_names}
    uses = Counter(mask.casefold() for mask in replaced.values())
    return {
        name: mask if uses[mask.casefold()] == 1 else f"{name}.png"
        for name, mask in replaced.items()
    }


def read_mask(path: Path) -> np.ndarray:
    """(H, W) bool."""
    with Image.open(path) as image:
        return np.asarray(image.convert("L")) > 127


def write_mask(path: Path, mask: np.ndarray) -> None:
    """Write (H, W) bool."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", mask.astype(np.uint8) * np.uint8(255))[1].tobytes())
