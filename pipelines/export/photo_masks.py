"""Masks under the names that photogrammetry tools look for, and photos as cut-outs."""

import shutil
from pathlib import Path

import cv2
import numpy as np

from pipelines.core.progress import Progress
from pipelines.export.spec import MaskStyle
from pipelines.files.masks import mask_names, read_mask, write_mask
from pipelines.files.photos import Photo, turn_upright
from pipelines.projection.threads import in_threads

# {name} is a photo's path with its extension, and {stem} is without it where that is unambiguous.
_NAMES: dict[MaskStyle, str] = {
    "colmap": "{name}.png",
    "metashape": "{stem}_mask.png",
    "realityscan": "{name}.mask.png",
    "cutouts": "{stem}.png",
}


def write_photo_masks(
    folder: Path, masks: dict[Photo, Path], style: MaskStyle, inverted: bool, progress: Progress
) -> None:
    plain_names = mask_names(photo.name for photo in masks)

    def write(photo: Photo) -> None:
        stem = plain_names[photo.name].removesuffix(".png")
        path = folder / _NAMES[style].format(name=photo.name, stem=stem)
        path.parent.mkdir(parents=True, exist_ok=True)
        if style == "cutouts":
            _write_cut_out(path, photo, read_mask(masks[photo], photo) ^ inverted)
        elif inverted:
            write_mask(path, ~read_mask(masks[photo], photo))
        else:
            shutil.copyfile(masks[photo], path)

    for done, _ in enumerate(in_threads(write, masks), start=1):
        progress.advance(done, len(masks))


def _write_cut_out(path: Path, photo: Photo, mask: np.ndarray) -> None:
    """Upright, since few programs honour EXIF in a PNG. What is transparent is also erased."""
    pixels = cv2.copyTo(cv2.cvtColor(photo.read(), cv2.COLOR_RGB2BGRA), mask.view(np.uint8))
    upright = np.ascontiguousarray(turn_upright(pixels, photo.orientation))
    path.write_bytes(cv2.imencode(".png", upright)[1])
