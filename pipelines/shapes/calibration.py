"""What a library teaches about itself: which differences matter, and how far off is unknown.

Every choice is made by cross-validation, with parts and then whole classes left out in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_softmax

from pipelines.scoring.retrieval import NO_CLASS
from pipelines.shapes.duplicates import near_duplicates
from pipelines.shapes.library import FEATURES, Library

# Each descriptor's length, its weight, and its usual spread over a library of mixed parts.
_DESCRIPTORS = {
    "proportions": (5, 1, 1.6),
    "distances": (48, 1, 0.22),
    "angles": (21, 0.7, 0.65),
    "waves": (84, 1, 0.65),
    "symmetries": (21, 1, 1.3),
    "outlines": (18, 1, 0.7),
    "views": (384, 2, 0.46),
}
# Sampling alone puts a part this far from itself, so no distance counts as less.
_NOISE = 0.15

_MOST_SAMPLED, _FEWEST_OF_A_CLASS, _FEWEST_TO_LEARN_FROM, _FOLDS = 1500, 5, 10, 12
# A direction that holds this share of all variation within classes is damped by a factor of 0.7.
_TOLERANCES = (np.inf, 0.03, 0.003)
# Powers of a ratio of distances that give the odds between two classes.
_SHARPNESSES = (0, 1, 2, 4, 6, 8)
# Folders that predict no better than chance by this much, in log-probability, are not followed.
_LEAST_GAIN = 0.1
_USUAL_SHARPNESS, _USUAL_LIMIT = 6, 2.5
# A class whose parts lie twice as far apart gets a limit that is 2 to this power as wide.
_SPREAD_POWER = 0.75
# Shares of known parts that may be called unknown, and of unknown ones that may be missed.
_FALSE_ALARMS, _MISSES = 0.025, 0.1


@dataclass(frozen=True, eq=False)
class Calibration:
    middle: np.ndarray  # (D,)
    transform: np.ndarray  # (D, D)
    sharpness: float
    # By class, and last for parts without one: a query that is further off than this is unknown.
    limits: np.ndarray

    def place(self, rows: np.ndarray) -> np.ndarray:
        """(N, D) float32, between which plain distances are what the library has taught."""
        return (rows[:, FEATURES] - self.middle) @ self.transform


def choose_sample(library: Library) -> np.ndarray:
    """The parts to learn from. Their keys decide, so most additions leave the choice as it is."""
    groups = library.labels + 1
    order = np.lexsort((library.keys, groups))
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    chosen = order[np.lexsort((groups[order], ranks // _FEWEST_OF_A_CLASS))[:_MOST_SAMPLED]]
    return chosen[np.lexsort((library.keys[chosen], groups[chosen]))]


def calibrate(library: Library, sample: np.ndarray) -> Calibration:
    # A part that is left out must not be found through its copy.
    copies = [at for group in near_duplicates(library.fingerprints[sample]) for at in group[1:]]
    sample = np.delete(sample, copies)
    features, labels = library.rows[sample, FEATURES].astype(float), library.labels[sample]
    middle, weights = features.mean(axis=0), _weights(features)
    features = (features - middle) * weights
    limits = np.full(len(library.classes) + 1, _USUAL_LIMIT)
    plain = Calibration(_single(middle), _single(np.diag(weights)), _USUAL_SHARPNESS, limits)

    has_company = (labels != NO_CLASS) & (np.bincount(labels + 1)[labels + 1] > 1)
    if has_company.sum() >= _FEWEST_TO_LEARN_FROM and len(set(labels) - {NO_CLASS}) > 1:
        return _learn(plain, features[labels != NO_CLASS], labels[labels != NO_CLASS])
    if len(features) >= _FEWEST_TO_LEARN_FROM:
        gaps = distances_between(features, features) + np.diag(np.full(len(features), np.inf))
        limits[:] = np.quantile(gaps.min(axis=1), 1 - _FALSE_ALARMS)
    return plain


def distances_between(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """(M, N), for rows (M, D) and (N, D)."""
    return noisy_root(
        (these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1) - 2 * these @ those.T
    )


def noisy_root(squares: np.ndarray) -> np.ndarray:
    return np.sqrt(squares + _NOISE**2)


def _weights(features: np.ndarray) -> np.ndarray:
    """(D,) so that each descriptor has its say. The usual spreads steady a library of one kind."""
    lengths, weights, usual = np.array(list(_DESCRIPTORS.values())).T
    starts = (np.cumsum(lengths) - lengths).astype(int)
    spreads = np.sqrt((np.add.reduceat(features.var(axis=0), starts) + usual**2) / 2)
    return np.repeat(weights / spreads, lengths.astype(int))


def _learn(plain: Calibration, features: np.ndarray, labels: np.ndarray) -> Calibration:
    """`features` (N, D) are weighted, and sorted by their `labels` (N,)."""
    present, groups, counts = np.unique(labels, return_inverse=True, return_counts=True)
    # A small library spans few dimensions, and is tried out much faster in those.
    compact = features @ np.linalg.svd(features, full_matrices=False)[2].T
    tested = counts[groups] > 1
    trials = _held_out(compact, groups, np.arange(len(groups)) % _FOLDS, _TOLERANCES)[:, tested]
    fits = [[_fit(one, groups[tested], power) for power in _SHARPNESSES] for one in trials]
    fits[0][0] += _LEAST_GAIN
    best, power = np.unravel_index(np.argmax(fits), np.shape(fits))
    tolerance = [_TOLERANCES[best]]
    [strangers] = _held_out(compact, groups, groups % _FOLDS, tolerance)
    limits = _limits(trials[best], groups[tested], strangers)
    by_class = np.full(len(plain.limits), np.median(limits))
    by_class[present] = limits
    transform = _single(plain.transform @ _dampings(features, groups, tolerance)[0])
    return replace(plain, transform=transform, sharpness=_SHARPNESSES[power], limits=by_class)


def _dampings(
    features: np.ndarray, groups: np.ndarray, tolerances: Sequence[float]
) -> list[np.ndarray]:
    """For each tolerance, a matrix (D, D) that shrinks the ways in which one class's parts vary."""
    _, starts, counts = np.unique(groups, return_index=True, return_counts=True)
    means = np.add.reduceat(features, starts) / counts[:, None]
    offsets = features - means.repeat(counts, axis=0)
    variances, axes = np.linalg.eigh(offsets.T @ offsets)
    shares = variances.clip(0) / (variances.sum() + 1e-9)
    return [(axes / np.sqrt(1 + shares / tolerance)) @ axes.T for tolerance in tolerances]


def _held_out(
    features: np.ndarray, groups: np.ndarray, folds: np.ndarray, tolerances: Sequence[float]
) -> np.ndarray:
    """(T, N, C): from each part to the nearest of each class, when its fold is not there."""
    found = np.full((len(tolerances), len(groups), groups.max() + 1), np.inf)
    for fold in np.unique(folds):
        out = folds == fold
        present, starts = np.unique(groups[~out], return_index=True)
        dampings = _dampings(features[~out], groups[~out], tolerances)
        for nearest, damping in zip(found, dampings, strict=True):
            placed = features @ damping
            distances = distances_between(placed[out], placed[~out])
            nearest[np.ix_(out, present)] = np.minimum.reduceat(distances, starts, axis=1)
    return found


def _fit(distances: np.ndarray, groups: np.ndarray, sharpness: float) -> float:
    """The mean log-probability of the right class. One misfiled part must not decide it."""
    odds = np.where(np.isfinite(distances), distances, np.nan)
    chances = log_softmax(np.nan_to_num(-sharpness * np.log(odds), nan=-np.inf), axis=1)
    right = np.exp(chances[np.arange(len(groups)), groups])
    return np.log(0.98 * right + 0.02 / distances.shape[1]).mean()


def _limits(known: np.ndarray, groups: np.ndarray, strangers: np.ndarray) -> np.ndarray:
    """(C,), from the distances (N, C) of parts of `groups` (N,), and of parts of no known class."""
    own = np.log(known[np.arange(len(groups)), groups])
    # Each class's usual gap is drawn towards the library's, as if by one more part.
    sums = np.bincount(groups, own, known.shape[1]) + own.mean()
    counts = np.bincount(groups, minlength=known.shape[1]) + 1
    gaps, guesses = sums / counts, known.argmin(axis=1)
    others = np.where(guesses == groups, (sums[groups] - own) / (counts[groups] - 1), gaps[guesses])
    familiar = np.log(known.min(axis=1)) - _SPREAD_POWER * others
    strange = np.log(strangers.min(axis=1)) - _SPREAD_POWER * gaps[strangers.argmin(axis=1)]
    # False alarms come first. Where strangers lie further out still, the limit goes between.
    trials = np.quantile(familiar, 1 - _FALSE_ALARMS) + np.linspace(0, 2, 101)[:, None]
    alarms, misses = (
        expit(10 * past).mean(axis=1) for past in (familiar - trials, trials - strange)
    )
    limit = trials[np.argmin(np.maximum(alarms / _FALSE_ALARMS, misses / _MISSES))]
    return np.exp(limit + _SPREAD_POWER * gaps)


def _single(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32)
