"""The published method, on a capture in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

import cv2
import numpy as np

from pipelines.capture.capture import Capture
from pipelines.capture.wording import counted, some
from pipelines.core.errors import InputError
from pipelines.core.job import Order, Outcome
from pipelines.files.masks import mask_names, write_mask
from pipelines.files.photos import Photo, turn_back, turn_upright
from pipelines.isolate.confidence import assess_vote
from pipelines.isolate.maskrcnn_onecut.one_cut import find_seeds, grown_box, one_cut
from pipelines.isolate.maskrcnn_onecut.vertex_vote import VertexVote
from pipelines.isolate.nearest import fill_from_nearest
from pipelines.isolate.outputs import facts, write_object
from pipelines.isolate.spec import ISOLATE
from pipelines.projection.framing import up_direction
from pipelines.projection.threads import in_threads

if TYPE_CHECKING:
    from pipelines.isolate.maskrcnn_onecut.recipe import ObjectFinder

# Photos are cut at this size, so that a large one takes no longer than a small one.
CUT_SIDE = 640
_FLIPS = ((), (0,), (1,), (0, 1))


@dataclass(frozen=True, eq=False)
class PhotoMasks:
    """(H, W) bool, in the photo's stored frame and reduced."""

    photo: Photo
    network: np.ndarray
    cut: np.ndarray

    @property
    def union(self) -> np.ndarray:
        return self.network | self.cut


def isolate_by_model(
    capture: Capture, order: Order, model: Path, guarded: bool, pose_doubt: float
) -> Outcome:
    progress = order.progress
    with progress.stage("Loading the network"):
        finder = load_finder(model)
    with progress.stage("Masking the photos"):
        vote, voters = _mask_and_vote(finder, guarded, capture, order)
    with progress.stage("Saving the object"):
        shares = vote.shares()
        labels = _decide(vote, model)
        uncertainty = 1 - np.abs(2 * shares - 1)
        write_object(order.out, capture, labels, uncertainty)
    assessment = assess_vote(voters, vote.agreements(labels), uncertainty, pose_doubt)
    told = facts(labels, assessment, up_direction(capture.views), mendable=False)
    return Outcome([*capture.files, model], told)


def load_finder(model: Path) -> "ObjectFinder":
    from pipelines.networks.training.saving import load_model

    return cast("ObjectFinder", load_model(model, ISOLATE))


def mask_photos(
    finder: "ObjectFinder", photos: Iterable[Photo], guarded: bool
) -> Iterator[PhotoMasks]:
    """When `guarded`, the network sees each photo in four flips, and the cut stays in its box."""
    flips = _FLIPS if guarded else _FLIPS[:1]

    def read(photo: Photo) -> tuple[Photo, np.ndarray]:
        return photo, photo.read(CUT_SIDE)

    def find(photo: Photo, picture: np.ndarray) -> tuple[Photo, np.ndarray, np.ndarray]:
        upright = turn_upright(picture, photo.orientation)
        chances = [np.flip(finder.chances(np.flip(upright, axes).copy()), axes) for axes in flips]
        mask = turn_back(np.mean(chances, axis=0) > 0.5, photo.orientation)
        return photo, picture, np.ascontiguousarray(mask, bool)

    def cut(found: tuple[Photo, np.ndarray, np.ndarray]) -> PhotoMasks:
        photo, picture, mask = found
        if not mask.any():
            return PhotoMasks(photo, mask, mask)
        cut = one_cut(picture, find_seeds(mask, np.random.default_rng(0)))
        # The seeds take all outside the box for background, but are too sparse to hold it there.
        return PhotoMasks(photo, mask, cut & grown_box(mask) if guarded else cut)

    return in_threads(cut, (find(*pair) for pair in in_threads(read, photos)))


def full_size(mask: np.ndarray, photo: Photo) -> np.ndarray:
    return cv2.resize(mask.view(np.uint8) * np.uint8(255), (photo.width, photo.height)) > 127


def _mask_and_vote(
    finder: "ObjectFinder", guarded: bool, capture: Capture, order: Order
) -> tuple[VertexVote, list[str]]:
    """Write every photo's mask. Returns the vote, and the photos that had a say in it."""
    names = mask_names(photo.name for photo in capture.photos)
    cameras = {view.photo: view.camera for view in capture.views}
    vote, voters, blank = VertexVote(capture.geometry), [], []
    masked = mask_photos(finder, capture.photos, guarded)
    for photo, masks in zip(order.progress.each(capture.photos), masked, strict=True):
        write_mask(order.out / "masks" / names[photo.name], full_size(masks.union, photo))
        if not masks.network.any():
            blank.append(photo.name)
        elif photo in cameras:
            vote.add(cameras[photo], masks.union)
            voters.append(photo.name)
    if blank:
        order.progress.warn(
            f"No object was found in {counted(len(blank), 'photo')}: {some(blank)}."
        )
    return vote, voters


def _decide(vote: VertexVote, model: Path) -> np.ndarray:
    """The paper leaves open what no photo sees. Here it goes with the nearest seen element."""
    seen = vote.seen > 0
    kept = seen & (vote.shares() >= 0.5)
    if not kept.any():
        raise InputError(
            "This model finds no object in the capture.",
            file=model,
            mend="Train it for longer, and on captures like this one.",
        )
    return fill_from_nearest(vote.surface.centres, kept, seen)
