"""Voting with masks that the user already has."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from pipelines.capture.capture import View
from pipelines.core.progress import Progress
from pipelines.files.masks import read_mask
from pipelines.isolate.evidence import Ballot
from pipelines.projection.framing import spread_views
from pipelines.projection.site import Site
from pipelines.projection.threads import in_threads
from pipelines.projection.visibility import reduced
from pipelines.projection.voting import Observation, observe

# More masks than this add nothing but time.
_MOST_MASKS = 64
_SIDE = 768
# Beside the network's masks, which count for 1 at most.
_TRUST = 2.0


def vote_with_masks(
    site: Site, ballot: Ballot, masks: Mapping[str, Path], progress: Progress
) -> None:
    masked = [view for view in site.views if view.photo.name in masks]
    views = [masked[index] for index in spread_views(masked, np.zeros(3), _MOST_MASKS)]

    def read(view: View) -> tuple[Observation, np.ndarray]:
        camera = reduced(view.camera, _SIDE)
        mask = read_mask(masks[view.photo.name], view.photo).view(np.uint8) * np.uint8(255)
        size = (camera.lens.width, camera.lens.height)
        chances = cv2.resize(mask, size, interpolation=cv2.INTER_AREA) / np.float32(255)
        return observe(ballot.survey.surface, site.scene.look(camera)), chances

    for view, (observation, chances) in zip(
        progress.each(views), in_threads(read, views), strict=True
    ):
        ballot.add(view.photo.name, observation, chances, _TRUST, prompted=False)
