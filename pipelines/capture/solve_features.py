"""Features of photos, and which photos are worth matching."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.cluster.vq import kmeans2, vq

from pipelines.files.photos import Photo

# Poses are solved on copies with this longer side.
WORKING_SIDE = 1200
_MOST_FEATURES = 3500
# Well under OpenCV's 0.04, which finds little on marble or plaster.
_LEAST_CONTRAST = 0.012
# Lowe's test: the best match must be this much nearer than the next.
_DISTINCT = 0.85
_ADJACENT = 2
_WORDS = 48
# The deviation of a Gaussian that stands for the middle of the frame, in its sides.
_MIDDLE = 0.12

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Features:
    size: tuple[int, int]  # the width and height of the working copy
    pixels: np.ndarray  # (N, 2) float32
    colours: np.ndarray  # (N, 3) uint8
    descriptors: np.ndarray  # (N, 128) uint8: RootSIFT, 512 long

    def select(self, keep: np.ndarray) -> "Features":
        return Features(self.size, self.pixels[keep], self.colours[keep], self.descriptors[keep])

    def centrality(self, chosen: np.ndarray) -> float:
        """How much the `chosen` features (M,) keep to the middle of the frame, where the object
        is: 1 if as much as all of them do, and near 0 if they are of the surroundings."""
        nearness = np.exp(-np.square((self.pixels / self.size - 0.5) / _MIDDLE).sum(axis=1) / 2)
        return float(nearness[chosen].mean() / nearness.mean())

    def unit_descriptors(self) -> np.ndarray:
        return self.descriptors * np.float32(1 / 512)


def detect(photo: Photo) -> Features:
    picture = photo.read(WORKING_SIDE)
    size = picture.shape[1], picture.shape[0]
    sift = cv2.SIFT_create(
        _MOST_FEATURES, contrastThreshold=_LEAST_CONTRAST, enable_precise_upscale=True
    )
    keypoints, found = sift.detectAndCompute(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), None)
    pixels = np.array([point.pt for point in keypoints], np.float32).reshape(-1, 2) + 0.5
    histograms = np.empty((0, 128)) if found is None else found
    roots = np.sqrt(histograms / histograms.sum(axis=1, keepdims=True).clip(1))
    x, y = pixels.astype(int).T
    return Features(size, pixels, picture[y, x], np.rint(512 * roots).clip(0, 255).astype(np.uint8))


def match(first: Features, second: Features) -> np.ndarray:
    """(M, 2) uint32: the indices of features that are each other's best match, by a clear lead."""
    if min(len(first.pixels), len(second.pixels)) < 2:
        return np.empty((0, 2), np.uint32)
    likeness = first.unit_descriptors() @ second.unit_descriptors().T
    ours, theirs = np.arange(len(likeness)), likeness.argmax(axis=1)
    best = likeness[ours, theirs]
    mutual = best >= likeness.max(axis=0)[theirs]
    likeness[ours, theirs] = -1
    # For unit vectors the squared distance is 2 - 2 * likeness.
    distinct = 1 - best < _DISTINCT**2 * (1 - likeness.max(axis=1))
    return np.column_stack([ours, theirs])[mutual & distinct].astype(np.uint32)


def promising_pairs(features: list[Features], photos: Iterable[int], alike: int) -> set[Pair]:
    """Each of `photos` with those taken just before and after it, and `alike` that look like it.

    Matching so grows no faster than the number of photos.
    """
    summaries = _summaries(features)
    pairs = set()
    for photo in photos:
        likeness = summaries @ summaries[photo]
        likeness[max(photo - _ADJACENT, 0) : photo + _ADJACENT + 1] = np.inf
        others = np.argsort(-likeness)[: 1 + 2 * _ADJACENT + alike].tolist()
        pairs |= {(min(photo, other), max(photo, other)) for other in others if other != photo}
    return pairs


def _summaries(features: list[Features]) -> np.ndarray:
    """(photos, D) unit vectors, alike for photos of the same things: VLAD, on words of our own."""
    rng = np.random.default_rng(0)
    pool = np.vstack([each.descriptors for each in features])
    if len(pool) < _WORDS:
        return np.zeros((len(features), 1))
    sample = rng.choice(pool, min(len(pool), 200 * _WORDS), replace=False) * np.float32(1 / 512)
    words, _ = kmeans2(sample, _WORDS, minit="points", rng=rng)
    sums = np.zeros((len(features), *words.shape), np.float32)
    for total, each in zip(sums, features, strict=True):
        if len(descriptors := each.unit_descriptors()):
            nearest, _ = vq(descriptors, words)
            total += np.eye(_WORDS, dtype=np.float32)[nearest].T @ (descriptors - words[nearest])
    by_word = _unit(sums).reshape(len(features), -1)
    return _unit(by_word - by_word.mean(axis=0))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
