"""What a user would script: SAM in float32 on every photo, prompted mid-frame, then a vote.

python -m benchmarks.isolate_baseline CAPTURE OUT
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import open_capture
from pipelines.core.progress import Progress
from pipelines.files.geometry_io import write_geometry
from pipelines.files.masks import mask_names, write_mask
from pipelines.networks.device import choose_device
from pipelines.networks.loading import SAM
from pipelines.networks.prompts import Prompt
from pipelines.networks.sam import Sam
from pipelines.networks.weights import find_weights
from pipelines.projection.visibility import NOTHING, Scene

_TRAINED_SIDE = 1024


def main(source: Path, out: Path) -> None:
    capture = open_capture(source, CaptureChoice(), Progress())
    sam = Sam(find_weights(SAM, Progress()), choose_device(), torch.float32)
    scene, names = Scene(capture.geometry), mask_names(photo.name for photo in capture.photos)
    votes = np.zeros(capture.geometry.element_count)
    for view in capture.views:
        pixels = view.photo.read()
        (embedding,) = sam.encode([cv2.resize(pixels, (_TRAINED_SIDE, _TRAINED_SIDE))])
        proposals = sam.propose(embedding, [Prompt(np.array([[0.5, 0.5]]))])
        logits = proposals.logits[0, proposals.quality[0].argmax()]
        mask = cv2.resize(logits, pixels.shape[1::-1]) > 0
        write_mask(out / "masks" / names[view.photo.name], mask)
        elements = scene.look(view.camera).elements
        seen = elements != NOTHING
        votes += np.bincount(elements[seen], np.where(mask[seen], 1, -1), len(votes))
    np.save(out / "labels.npy", (votes > 0).astype(np.uint8))
    write_geometry(out / f"object{capture.geometry_suffix}", capture.geometry.select(votes > 0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
