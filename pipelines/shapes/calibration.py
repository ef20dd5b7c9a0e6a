"""What a library teaches about itself: which differences matter, and how far off is unknown.

Every choice is made by cross-validation, with parts and then whole classes left out in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_softmax

from pipelines.scoring.retrieval import NO_CLASS
from pipelines.shapes.duplicates import near_duplicates
from pipelines.shapes.layout import FEATURES
from pipelines.shapes.library import Library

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
# Where a class's parts lie twice as far apart, a query may lie 2 to this power as far off.
_SPACING_POWER, _SPACING_NEIGHBOURS = 0.75, 5
# Shares of known parts that may be called unknown, and of unknown ones that may be missed.
_FALSE_ALARMS, _MISSES = 0.035, 0.14


@dataclass(frozen=True, eq=False)
class Calibration:
    middle: np.ndarray  # (D,)
    transform: np.ndarray  # (D, D)
    sharpness: float
    # A query that is further off than this is unknown.
    limit: float
    # Of the parts of a class, where the library has taught that. The limit then varies with it.
    usual_spacing: float | None = None

    def limit_near(self, gaps: np.ndarray) -> float:
        """Beside a part that lies `gaps` (K,) from the others of its class."""
        if self.usual_spacing is None:
            return self.limit
        spacing = _spacings(gaps[None])[0] if len(gaps) else self.usual_spacing
        return self.limit * spacing**_SPACING_POWER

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
    plain = Calibration(_single(middle), _single(np.diag(weights)), _USUAL_SHARPNESS, _USUAL_LIMIT)

    has_company = (labels != NO_CLASS) & (np.bincount(labels + 1)[labels + 1] > 1)
    if has_company.sum() >= _FEWEST_TO_LEARN_FROM and len(set(labels) - {NO_CLASS}) > 1:
        return _learn(plain, features[labels != NO_CLASS], labels[labels != NO_CLASS])
    if len(features) >= _FEWEST_TO_LEARN_FROM:
        gaps = distances_between(features, features) + np.diag(np.full(len(features), np.inf))
        return replace(plain, limit=np.quantile(gaps.min(axis=1), 1 - _FALSE_ALARMS))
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
    _, groups, counts = np.unique(labels, return_inverse=True, return_counts=True)
    # A small library spans few dimensions, and is tried out much faster in those.
    compact = features @ np.linalg.svd(features, full_matrices=False)[2].T
    tested, folds = counts[groups] > 1, np.arange(len(groups)) % _FOLDS
    distances, spacings = (one[:, tested] for one in _held_out(compact, groups, folds, _TOLERANCES))
    fits = [[_fit(one, groups[tested], power) for power in _SHARPNESSES] for one in distances]
    fits[0][0] += _LEAST_GAIN
    best, power = np.unravel_index(np.argmax(fits), np.shape(fits))
    tolerance, usual = [_TOLERANCES[best]], float(np.nanmedian(spacings[best]))

    def strangeness(distances: np.ndarray, spacings: np.ndarray) -> np.ndarray:
        return np.log(distances.min(axis=1) / np.nan_to_num(spacings, nan=usual) ** _SPACING_POWER)

    strangers = (one[0] for one in _held_out(compact, groups, groups % _FOLDS, tolerance))
    limit = _limit(strangeness(distances[best], spacings[best]), strangeness(*strangers))
    transform = _single(plain.transform @ _dampings(features, groups, tolerance)[0])
    return Calibration(plain.middle, transform, _SHARPNESSES[power], np.exp(limit), usual)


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
) -> tuple[np.ndarray, np.ndarray]:
    """For each tolerance and each part, while its fold is not there.

    Gives its distance (T, N, C) to each class, and the spacing (T, N) round the nearest part.
    """
    distances = np.full((len(tolerances), len(groups), groups.max() + 1), np.inf)
    spacings = np.empty(distances.shape[:2])
    for fold in np.unique(folds):
        out = folds == fold
        kept = groups[~out]
        present, starts = np.unique(kept, return_index=True)
        for trial, damping in enumerate(_dampings(features[~out], kept, tolerances)):
            asked, known = features[out] @ damping, features[~out] @ damping
            found = distances_between(asked, known)
            distances[trial][np.ix_(out, present)] = np.minimum.reduceat(found, starts, axis=1)
            nearest = found.argmin(axis=1)[:, None]
            are_kin = (kept[nearest] == kept) & (nearest != np.arange(len(kept)))
            gaps = np.where(are_kin, distances_between(known[nearest[:, 0]], known), np.nan)
            spacings[trial, out] = _spacings(gaps)
    return distances, spacings


def _spacings(gaps: np.ndarray) -> np.ndarray:
    """(N,) the geometric mean of the least few of `gaps` (N, K). NaN stands for none in both."""
    logs = np.ma.masked_invalid(np.log(np.sort(gaps)[:, :_SPACING_NEIGHBOURS]))
    return np.exp(np.ma.filled(logs.mean(axis=1), np.nan))


def _fit(distances: np.ndarray, groups: np.ndarray, sharpness: float) -> float:
    """The mean log-probability of the right class. One misfiled part must not decide it."""
    odds = np.where(np.isfinite(distances), distances, np.nan)
    chances = log_softmax(np.nan_to_num(-sharpness * np.log(odds), nan=-np.inf), axis=1)
    right = np.exp(chances[np.arange(len(groups)), groups])
    return np.log(0.98 * right + 0.02 / distances.shape[1]).mean()


def _limit(familiar: np.ndarray, strange: np.ndarray) -> float:
    """False alarms come first. Where strangers lie further out still, the limit goes between."""
    trials = np.quantile(familiar, 1 - _FALSE_ALARMS) + np.linspace(0, 2, 101)[:, None]
    alarms = expit(10 * (familiar - trials)).mean(axis=1) / _FALSE_ALARMS
    misses = expit(10 * (trials - strange)).mean(axis=1) / _MISSES
    return trials[np.argmin(np.maximum(alarms, misses)), 0]


def _single(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32)
