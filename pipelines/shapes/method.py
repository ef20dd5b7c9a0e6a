"""The default method: the nearest parts, by distances that the library has calibrated."""

import numpy as np

from pipelines.scoring.retrieval import NO_CLASS
from pipelines.shapes.calibration import (
    Calibration,
    calibrate,
    choose_sample,
    distances_between,
    noisy_root,
)
from pipelines.shapes.duplicates import SAME_SHAPE
from pipelines.shapes.layout import FINGERPRINT, SIZE
from pipelines.shapes.library import Answer, Library, places_in

# Fingerprints that are nearer than about this may be of one part, meshed in two ways.
_COPY_REACH = 0.15
# Between parts of the very same shape, this is enough to put the one of the same size first.
_SIZE_WEIGHT = 3e-4
# A part of a class that is ruled out counts as e to this power as far away.
_WRONG_CLASS = 3
# Of a large class, only this many of the parts nearest the query are looked at for its spacing.
_MOST_KIN = 500
# The distance that scores a half.
_HALF_SCORE = 2


class Searcher:
    """Give it the `earlier` one of a library that has changed, and it works out only the rest."""

    calibration: Calibration

    def __init__(self, library: Library, earlier: "Searcher | None" = None) -> None:
        self.library = library
        sample = choose_sample(library)
        self._lesson = (
            library.classes,
            library.keys[sample].tobytes(),
            library.labels[sample].tobytes(),
        )
        if earlier and earlier._lesson == self._lesson:
            self.calibration = earlier.calibration
            before, is_placed = places_in(earlier.library.keys, library.keys)
            self.places: np.ndarray = earlier.places[before]
            self.places[~is_placed] = self.calibration.place(library.rows[~is_placed])
        else:
            self.calibration = calibrate(library, sample)
            self.places = self.calibration.place(library.rows)
        self._squares = np.einsum("ij,ij->i", self.places, self.places)

    def answer(self, row: np.ndarray) -> Answer:
        labels, classes = self.library.labels, self.library.classes
        [place] = self.calibration.place(row[None])
        distances = noisy_root(self._squares - 2 * (self.places @ place) + place @ place)
        # By class, and last for the parts that have none, which is where NO_CLASS points.
        nearest = np.full(len(classes) + 1, np.inf, np.float32)
        np.minimum.at(nearest, labels, distances)
        guess = int(nearest[:-1].argmin()) if classes else NO_CLASS
        is_unknown = self._is_too_far(distances, guess)

        # Views and histograms cannot tell a part from the next size up; its fingerprint can.
        gaps = self._fingerprint_gaps(row)
        otherness = np.sqrt(-np.expm1(-np.square(gaps / _COPY_REACH)))
        costs = distances * otherness
        if not is_unknown:
            theirs = np.where(labels == NO_CLASS, distances, nearest[labels])
            odds = np.minimum(nearest[guess] / theirs, 1) ** self.calibration.sharpness
            costs *= np.exp(_WRONG_CLASS * (1 - odds) * otherness)
        if gaps[best := costs.argmin()] < SAME_SHAPE and (labels[best] != NO_CLASS or not classes):
            guess, is_unknown = labels[best], False
        scores = 1 / (1 + costs.astype(float) / _HALF_SCORE)
        return Answer(classes[guess] if classes else None, is_unknown, scores)

    def _is_too_far(self, distances: np.ndarray, label: int) -> bool:
        """From the class's nearest part, considering how closely its others stand round that."""
        kin = np.flatnonzero(self.library.labels == label)
        kin = kin[np.argsort(distances[kin])[:_MOST_KIN]]
        fingerprints = self.library.fingerprints[kin]
        others = kin[np.linalg.norm(fingerprints - fingerprints[0], axis=1) > SAME_SHAPE]
        [gaps] = distances_between(self.places[kin[:1]], self.places[others])
        return bool(distances[kin[0]] > self.calibration.limit_near(gaps))

    def _fingerprint_gaps(self, row: np.ndarray) -> np.ndarray:
        offsets = self.library.fingerprints - row[FINGERPRINT]
        resized = np.abs(np.log(self.library.sizes[:, 0] / row[SIZE][0]))
        return np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) + _SIZE_WEIGHT * resized.clip(max=1)
