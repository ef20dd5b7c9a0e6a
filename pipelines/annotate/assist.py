"""A mask from a few clicks or a box, quickly enough to follow the hand. Free of torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from pipelines.annotate.enlarging import enlarged_runs
from pipelines.annotate.preparing import Preparer
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.labels import Runs
from pipelines.files.photos import Photo, open_photo, turn_back, turn_upright
from pipelines.networks.loading import Network
from pipelines.networks.prompts import Prompt, Segmenter, upright_positions

# The network's training size. Its sides are multiples of the step.
_LONGEST_SIDE = 1024
_SIDE_STEP = 32
# The area decides how long a click takes.
_MOST_PIXELS = 700_000
# Each takes about 5 MB.
_KEPT_PHOTOS = 12


@dataclass(frozen=True, eq=False)
class _Prepared:
    photo: Photo
    segmenter: Segmenter
    embedding: Any


def prepare(photos: Sequence[Path]) -> list[bool]:
    """Say at once which photos are ready, and prepare the others in this order, before any other.

    What went wrong with a photo is raised when that photo is given first.
    """
    return _prepared.want(photos)


def outline(
    photo: Path, inside: ArrayLike, outside: ArrayLike = (), box: ArrayLike | None = None
) -> Runs:
    """The mask, as class 1, that points (N, 2) and two opposite corners (2, 2) ask for.

    Positions and mask are in the stored frame. Waits until the photo is prepared.
    """
    if box is None and not np.size(inside):
        raise InputError("Nothing is marked yet.", mend="Click on the object, or draw a box.")
    prepared = _prepared.get(photo)
    stored = prepared.photo

    def place(pixels: ArrayLike) -> np.ndarray:
        shares = np.reshape(pixels, (-1, 2)) / (stored.width, stored.height)
        return upright_positions(shares.clip(0, 1), stored.orientation)

    corners = None if box is None else np.sort(place(box), axis=0)
    logits = _trace(prepared, Prompt(place(inside), place(outside), corners))
    return enlarged_runs(turn_back(logits, stored.orientation), stored.width, stored.height)


def _trace(prepared: _Prepared, prompt: Prompt) -> np.ndarray:
    proposals = prepared.segmenter.propose(prepared.embedding, [prompt])
    logits = proposals.logits[0, proposals.quality.argmax()]
    if len(prompt.inside) + len(prompt.outside) < 2:
        return logits
    # Several clicks leave a ragged mask, which the network tidies when it is shown it.
    return prepared.segmenter.settle(prepared.embedding, prompt, logits)


def _embed(path: Path) -> _Prepared:
    photo = open_photo(path, path.name)
    upright = turn_upright(photo.read(_LONGEST_SIDE), photo.orientation)
    size = np.array(upright.shape[1::-1])
    scale = min(_LONGEST_SIDE / size.max(), np.sqrt(_MOST_PIXELS / size.prod()))
    steps = np.ceil(size * scale / _SIDE_STEP - 0.5).clip(min=1)
    picture = cv2.resize(upright, (steps * _SIDE_STEP).astype(int).tolist())
    segmenter = Network(Progress()).segmenter()
    return _Prepared(photo, segmenter, next(segmenter.embed([picture])))


_prepared = Preparer(_embed, _KEPT_PHOTOS)
