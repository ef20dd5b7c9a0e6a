"""Rank codes, one hidden Markov model for each class, and a search within the likeliest."""

import logging
from typing import Any

import numpy as np

from pipelines.core.progress import Progress
from pipelines.shapes.layout import FEATURES
from pipelines.shapes.library import Answer, Library
from pipelines.shapes.moments_hmm.moments import AFFINE, ECCENTRICITY, HU
from pipelines.shapes.spec import ShapesSettings

SYMBOLS = 5
START = np.array([0.6, 0.1, 0.1, 0.1, 0.1])
_ITERATIONS, _MOST_SEQUENCES = 30, 100
# A hundredth of a count for everything, so that one unseen symbol does not rule a class out.
_PRIOR = 1.01


class MomentSearcher:
    def __init__(self, library: Library, settings: ShapesSettings, progress: Progress) -> None:
        self.library = library
        self.columns = HU + (ECCENTRICITY if settings.method == "hu-eccentricity-hmm" else AFFINE)
        self.features = library.rows[:, FEATURES][:, self.columns].astype(float)
        self.edges = np.quantile(self.features, np.arange(1, SYMBOLS) / SYMBOLS, axis=0)
        self.models = []
        if settings.method != "moments-euclidean":
            codes, draw = self.code(self.features), np.random.default_rng(settings.seed)
            for label in progress.each(range(len(library.classes))):
                sequences = draw.permutation(codes[library.labels == label])[:_MOST_SEQUENCES]
                self.models.append(train(sequences, settings.restarts, draw))

    def code(self, features: np.ndarray) -> np.ndarray:
        """(N, K) symbols: the fifth of the library that each of `features` (N, K) ranks in."""
        return (features[:, None] > self.edges).sum(axis=1)

    def answer(self, row: np.ndarray) -> Answer:
        """Classes by their likelihood, and the parts within each by Euclidean distance."""
        labels, classes = self.library.labels, self.library.classes
        features = row[FEATURES][self.columns]
        distances = np.linalg.norm(self.features - features, axis=1)
        scores = 1 / (1 + distances)
        if not classes:
            return Answer(None, False, scores)
        if not self.models:
            return Answer(classes[labels[np.where(labels < 0, 0, scores).argmax()]], False, scores)
        sequence = self.code(features[None]).T
        likelihoods = np.array([*(model.score(sequence) for model in self.models), -np.inf])
        standings = likelihoods.argsort().argsort()
        scores = (standings[labels] + scores) / len(standings)
        return Answer(classes[likelihoods.argmax()], False, scores)


def train(sequences: np.ndarray, restarts: int, draw: np.random.Generator) -> Any:
    """Scaled Baum-Welch on `sequences` (N, K). The likeliest of several random starts is kept."""
    from hmmlearn.hmm import CategoricalHMM  # It brings scikit-learn, which takes a second.

    # It would warn of every small class, and of each dip in likelihood that the prior causes.
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    symbols, lengths = sequences.reshape(-1, 1), [sequences.shape[1]] * len(sequences)
    models = []
    for _ in range(restarts):
        priors = dict.fromkeys(("startprob_prior", "transmat_prior", "emissionprob_prior"), _PRIOR)
        model = CategoricalHMM(
            len(START),
            n_features=SYMBOLS,
            n_iter=_ITERATIONS,
            init_params="",
            implementation="scaling",
            **priors,
        )
        model.startprob_ = START
        model.transmat_ = draw.dirichlet(np.ones(len(START)), len(START))
        model.emissionprob_ = draw.dirichlet(np.ones(SYMBOLS), len(START))
        models.append(model.fit(symbols, lengths))
    return max(models, key=lambda model: model.score(symbols, lengths))
